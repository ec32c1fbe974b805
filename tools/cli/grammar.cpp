#include "grammar.hpp"

#include <fmt/core.h>

#include <limits>
#include <sluice/databases.hpp>

#include "parsing.hpp"

namespace sluice::cli {
namespace {

constexpr std::string_view example_lead = "\n  sluice ";

}  // namespace

CLI::Validator plain_value() {
  const auto fault = [](const std::string& value) {
    if (is_postgresql_url(value)) return "a database's URL does not belong here";
    return value.empty() ? "the value is empty" : "";
  };
  return {fault, ""};
}

CLI::Validator database_name() {
  const auto fault = [](const std::string& value) {
    const bool has_scheme = value.starts_with("postgresql:") || value.starts_with("postgres:");
    if (has_scheme && !is_postgresql_url(value)) return "a URL must begin with postgresql://";
    return value.empty() ? "the value is empty" : "";
  };
  return {fault, ""};
}

void add_example(CLI::App& command, std::string_view words) {
  const std::string before = command.get_footer();
  command.footer(fmt::format("{}{}{}", before.starts_with("Examples:") ? before : "Examples:", example_lead, words));
}

std::vector<std::string> examples_in(const CLI::App& command) {
  const std::string footer = command.get_footer();
  std::vector<std::string> examples;
  for (std::size_t at = 0; (at = footer.find(example_lead, at)) != std::string::npos;) {
    at += example_lead.size();
    examples.push_back(footer.substr(at, footer.find('\n', at) - at));
  }
  return examples;
}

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
  add_repeated("--where", "NAME=VALUE", arguments_.conditions, "Any filter that this list has in the REST API")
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

}  // namespace sluice::cli
