#include "grammar.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <sluice/databases.hpp>

#include "completion.hpp"
#include "program.hpp"
#include "serve.hpp"

namespace sluice::cli {
namespace {

/// An unset shell variable must not turn a filter into "everything". A misplaced URL would be quoted, or stored, with
/// its password.
CLI::Validator plain_value() {
  const auto fault = [](const std::string& value) {
    if (is_postgresql_url(value)) return "a database's URL does not belong here";
    return value.empty() ? "the value is empty" : "";
  };
  return {fault, ""};
}

/// A mistyped URL must not be taken for the name of a file.
CLI::Validator database_name() {
  const auto fault = [](const std::string& value) {
    const bool has_scheme = value.starts_with("postgresql:") || value.starts_with("postgres:");
    if (has_scheme && !is_postgresql_url(value)) return "a URL must begin with postgresql://";
    return value.empty() ? "the value is empty" : "";
  };
  return {fault, ""};
}

constexpr std::string_view example_lead = "\n  sluice ";

/// The first one takes the place of the footer that a command inherits.
void add_example(CLI::App& command, std::string_view words) {
  const std::string before = command.get_footer();
  command.footer(fmt::format("{}{}{}", before.starts_with("Examples:") ? before : "Examples:", example_lead, words));
}

std::vector<std::string> examples_of(const CLI::App& command) {
  const std::string footer = command.get_footer();
  std::vector<std::string> examples;
  for (std::size_t at = 0; (at = footer.find(example_lead, at)) != std::string::npos;) {
    at += example_lead.size();
    examples.push_back(footer.substr(at, footer.find('\n', at) - at));
  }
  return examples;
}

void add_serve(CLI::App& app, tools::ServeOptions& options) {
  CLI::App& serve = *app.add_subcommand("serve", "Serve the REST API and run jobs");
  serve.add_option("--db", options.db, "A SQLite file, created if it does not exist, or a postgresql:// URL")
      ->type_name("DB")
      ->check(database_name())
      ->required();
  serve.add_option("--host", options.host, "The address to listen on")->check(plain_value())->capture_default_str();
  serve.add_option("--port", options.port, "0 picks a free one")->check(CLI::Range(0, 65535))->capture_default_str();
  serve.add_option("--deploy", options.deploy, "A model, trigger file, archive or folder, deployed unless unchanged")
      ->type_name("PATH")
      ->check(plain_value());
  serve.add_option("--triggers", options.triggers, "A folder of trigger files, which is watched")
      ->type_name("DIR")
      ->check(plain_value());
  serve.add_option("--config", options.config, "A TOML file of handlers and settings")
      ->type_name("FILE")
      ->check(plain_value());
  serve.add_option("--public-url", options.public_url, "Where others reach this server, for callback URLs")
      ->type_name("URL")
      ->check(plain_value());
  serve.add_option("--tls-cert", options.tls_certificate, "Speak HTTPS with this PEM certificate chain")
      ->type_name("FILE")
      ->check(plain_value());
  serve.add_option("--tls-key", options.tls_key, "The certificate's PEM key")->type_name("FILE")->check(plain_value());
  serve.add_flag("--behind-proxy", options.behind_proxy,
                 "Allow plain HTTP beyond loopback, and believe X-Forwarded-For and -Proto");
  serve.add_flag_callback("--no-executor", [&options] { options.executor = false; }, "Run no jobs");
  serve.callback([&] { tools::serve(options); });
  add_example(serve, "serve --db orders.db --deploy models --triggers triggers --config sluice.toml");
  add_example(serve, "serve --db postgresql://sluice@db.example/orders --host 0.0.0.0 --behind-proxy");
}

void add_completion(CLI::App& app, std::string& shell) {
  CLI::App& completion = *app.add_subcommand("completion", "Print the script with which a shell completes commands");
  completion.add_option("SHELL", shell, "The shell")
      ->type_name("")
      ->check(CLI::IsMember({"bash", "zsh", "fish"}))
      ->required();
  completion.callback([&] { fmt::print("{}", completion_script(shell)); });
  add_example(completion, "completion bash > ~/.local/share/bash-completion/completions/sluice");
  add_example(completion, "completion zsh > /usr/local/share/zsh/site-functions/_sluice");
  add_example(completion, "completion fish > ~/.config/fish/completions/sluice.fish");
}

/// Every command, and where their options are put.
struct Program {
  Program();

  Arguments arguments;
  tools::ServeOptions serve_options;
  CLI::App app{"Sluice, a BPMN workflow engine for work that waits on other systems", "sluice"};
};

Program::Program() {
  app.set_version_flag("--version", fmt::format("sluice {}", version()));
  app.require_subcommand(0, 1);
  add_serve(app, serve_options);
  for (const auto add : {add_model_commands, add_instance_commands, add_wait_commands, add_message_commands,
                         add_batch_commands, add_job_commands, add_repair_commands, add_start_trigger_commands,
                         add_insight_commands, add_access_commands, add_database_commands}) {
    add(app, arguments);
  }
  add_completion(app, arguments.target);
  // A group shows the first example of each of its commands.
  for (CLI::App* outer : app.get_subcommands(nullptr)) {
    for (const CLI::App* inner : outer->get_subcommands(nullptr)) {
      if (const auto examples = examples_of(*inner); !examples.empty()) add_example(*outer, examples.front());
    }
  }
  for (const char* words :
       {"serve --db orders.db --deploy order.bpmn", "start order --db orders.db --business-key A-17 --var customer=Ada",
        "instance show A-17 --db orders.db", "deadletter retry --db orders.db --process order"}) {
    add_example(app, words);
  }
  app.footer(app.get_footer() +
             "\n\nExit codes: 0 done, 1 refused, 2 bad command line, 3 not found, 4 database failure");
}

Outline::Option outline_of(const CLI::Option& option) {
  Outline::Option outline{
      .name = option.get_name(), .help = option.get_description(), .is_repeated = option.get_items_expected_max() > 1};
  if (option.get_items_expected_max() == 0) return outline;
  // CLI11 writes "STATE:{ready,dead}".
  const std::string type = option.get_type_name();
  outline.placeholder = option.get_positional() ? outline.name : type.substr(0, type.find(':'));
  if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
    std::istringstream choices(type.substr(brace + 1, type.find('}') - brace - 1));
    for (std::string choice; std::getline(choices, choice, ',');) outline.choices.push_back(choice);
  }
  return outline;
}

Outline outline_of(const CLI::App& command) {
  Outline outline{.name = command.get_name(), .help = command.get_description(), .examples = examples_of(command)};
  for (const CLI::Option* option : command.get_options()) outline.options.push_back(outline_of(*option));
  for (const CLI::App* inner : command.get_subcommands(nullptr)) outline.commands.push_back(outline_of(*inner));
  return outline;
}

void drop_callbacks(CLI::App& command) {
  command.callback({});
  for (CLI::App* inner : command.get_subcommands(nullptr)) drop_callbacks(*inner);
}

/// The innermost command that was named, and the words that name it.
std::pair<const CLI::App*, std::string> chosen_command(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string words = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    words += ' ' + command->get_name();
  }
  return {command, words};
}

/// Names the words that no command took. CLI11's own message lists them backwards, and knows of no unknown command.
std::string describe_leftovers(const CLI::App& app) {
  const CLI::App* command = &app;
  while (command->remaining_size() == 0 && !command->get_subcommands().empty())
    command = command->get_subcommands().front();
  const std::vector<std::string> words = command->remaining();
  std::vector<std::string> known;
  for (const CLI::App* one : command->get_subcommands(nullptr)) known.push_back(one->get_name());
  if (known.empty() || words.empty() || words.front().starts_with('-') || !command->get_subcommands().empty()) {
    return fmt::format("did not expect '{}'", fmt::join(words, " "));
  }
  return fmt::format("unknown command '{}'; the commands are {}", words.front(), fmt::join(known, ", "));
}

bool parse(CLI::App& app, std::vector<std::string> words) {
  constexpr std::array after_message{"send", "deliver", "list", "delete", "--help", "-h"};
  if (words.size() > 1 && words[0] == "message" && !std::ranges::contains(after_message, words[1])) {
    words.insert(words.begin() + 1, "deliver");
  }
  try {
    // CLI11 takes them from the back.
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return true;
  } catch (const CLI::ExtrasError&) {
    throw UsageError(fmt::format("{}; see `{} --help`", describe_leftovers(app), chosen_command(app).second));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", error.what(), chosen_command(app).second));
  }
  const bool is_group = !chosen_command(app).first->get_subcommands(nullptr).empty();
  if (is_group) fmt::print(stderr, "{}", app.help());
  return !is_group;
}

}  // namespace

Grammar::Grammar(CLI::App& parent, Arguments& arguments, const char* name, const char* help, Command command)
    : app_(*parent.add_subcommand(name, help)), arguments_(arguments) {
  app_.callback([command, &arguments] { command(arguments); });
  flag("--json", &Arguments::json, "Print one JSON object");
}

CLI::Option* Grammar::add(const TextOption& option) {
  return app_.add_option(option.name, arguments_.*option.member, option.help)
      ->type_name(option.placeholder)
      ->check(plain_value());
}

void Grammar::add_database(const TextOption& option) {
  app_.add_option(option.name, arguments_.*option.member, option.help)
      ->type_name(option.placeholder)
      ->check(database_name())
      ->required();
}

CLI::Option* Grammar::add_repeated(const char* name, const char* placeholder, std::vector<std::string>& values,
                                   const char* help) {
  return app_.add_option(name, values, help)->type_name(placeholder)->check(plain_value())->allow_extra_args(false);
}

Grammar& Grammar::on_database() {
  add_database({"--db", "DB", &Arguments::database, "A SQLite file or a postgresql:// URL"});
  return *this;
}

Grammar& Grammar::between_databases() {
  add_database({"FROM", "", &Arguments::source, "A SQLite file that nothing is running on"});
  add_database({"TO", "", &Arguments::database, "The postgresql:// URL of an empty database"});
  return *this;
}

Grammar& Grammar::conditions() {
  const auto fault = [](const std::string& text) {
    const std::size_t equals = text.find('=');
    return equals == 0 || equals >= text.size() - 1 ? "write NAME=VALUE, with neither empty" : "";
  };
  add_repeated("--where", "NAME=VALUE", arguments_.conditions, "Any filter of the query, such as 'variable=amount>100'")
      ->check(CLI::Validator(fault, ""));
  return *this;
}

Grammar& Grammar::options(std::initializer_list<TextOption> options) {
  for (const TextOption& option : options) add(option);
  return *this;
}

Grammar& Grammar::flag(const char* name, bool Arguments::* member, const char* help) {
  app_.add_flag(name, arguments_.*member, help);
  return *this;
}

Grammar& Grammar::target(const char* name, const char* help, bool required) {
  add({name, "", &Arguments::target, help})->required(required);
  return *this;
}

Grammar& Grammar::file() {
  add({"FILE", "FILE", &Arguments::file, "The file to read, or - for standard input"})->required();
  return *this;
}

Grammar& Grammar::targets(const char* name, const char* help, bool required) {
  app_.add_option(name, arguments_.targets, help)->type_name("")->check(plain_value())->required(required);
  return *this;
}

Grammar& Grammar::state(const char* help, const std::vector<std::string>& states) {
  add({"--state", "STATE", &Arguments::state, help})->check(CLI::IsMember(states));
  return *this;
}

Grammar& Grammar::limit() {
  return limit("Rows in each list; 0 for all. By default 50, or all with --json", 0, std::numeric_limits<int>::max());
}

Grammar& Grammar::limit(const char* help, int least, int most) {
  app_.add_option("--limit", arguments_.limit, help)->type_name("N")->check(CLI::Range(least, most).description(""));
  return *this;
}

Grammar& Grammar::variables() {
  add_repeated("--var", "NAME=VALUE", arguments_.assignments, "A variable: NAME=TEXT, NAME:=JSON or NAME:TYPE=TEXT");
  return options({{"--vars", "JSON", &Arguments::variables_json, "Variables as a JSON object, or @FILE, or @-"}});
}

Grammar& Grammar::correlation() {
  add_repeated("--correlate", "NAME=VALUE", arguments_.correlation,
               "A variable that the receiver must have, written as for --var");
  return *this;
}

Grammar& Grammar::bound_handlers() {
  add_repeated("--handler", "NAME", arguments_.handlers, "A handler that will be bound when the model runs");
  return options({{"--config", "FILE", &Arguments::config, "The server's TOML file, for the handlers that it binds"}});
}

Grammar& Grammar::message_name() {
  add({"NAME", "", &Arguments::message, "The message's name"})->required();
  return *this;
}

Grammar& Grammar::roles() {
  add_repeated("--role", "ROLE", arguments_.roles, "May be repeated, or list several with commas")
      ->delimiter(',')
      ->check(CLI::IsMember({"read", "call", "admin"}))
      ->required();
  return *this;
}

Grammar& Grammar::password() {
  CLI::Option* file = add({"--password-file", "FILE", &Arguments::password_file,
                           "Take its first line, or with - ask or read standard input. By default one is generated"});
  app_.add_flag("--no-password", arguments_.no_password, "The account can use only tokens")->excludes(file);
  return *this;
}

Grammar& Grammar::dry_run() {
  return flag("--dry-run", &Arguments::dry_run, "Say what would change, and change nothing");
}

Grammar& Grammar::repeated(const char* name, const char* placeholder, std::vector<std::string> Arguments::* member,
                           const char* help) {
  add_repeated(name, placeholder, arguments_.*member, help);
  return *this;
}

Grammar& Grammar::example(const char* words) {
  add_example(app_, words);
  return *this;
}

CLI::App& group(CLI::App& app, const char* name, const char* help) {
  const auto known = app.get_subcommands([&](const CLI::App* each) { return each->get_name() == name; });
  if (!known.empty()) return *known.front();
  return *app.add_subcommand(name, help)->require_subcommand(0, 1);
}

bool run_command(std::vector<std::string> words) {
  Program program;
  return parse(program.app, std::move(words));
}

bool parse_command(std::vector<std::string> words) {
  Program program;
  drop_callbacks(program.app);
  return parse(program.app, std::move(words));
}

Outline program_outline() { return outline_of(Program().app); }

}  // namespace sluice::cli
