#include "program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "completion.hpp"
#include "grammar.hpp"
#include "parsing.hpp"
#include "serve.hpp"

namespace sluice::cli {
namespace {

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
      if (const auto examples = examples_in(*inner); !examples.empty()) add_example(*outer, examples.front());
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
  Outline outline{.name = command.get_name(), .help = command.get_description(), .examples = examples_in(command)};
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
