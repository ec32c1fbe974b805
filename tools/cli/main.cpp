// The command line's grammar and exit codes. CLI11 is slow to compile, so only this file includes it.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "commands.hpp"
#include "serve.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

enum ExitCode : std::uint8_t { success = 0, refused = 1, bad_usage = 2, not_found = 3, database_failed = 4 };

/// An option that takes one piece of text.
struct TextOption {
  const char* name;
  const char* placeholder;
  std::string Arguments::* member;
  const char* help;
};

constexpr TextOption database{"--db", "FILE", &Arguments::database, "The database"};
constexpr TextOption process{"--process", "KEY", &Arguments::process, "Only this process"};
constexpr TextOption business_key{"--business-key", "KEY", &Arguments::business_key, "The instance's business key"};
constexpr TextOption instance{"--instance", "ID", &Arguments::instance, "Only this process instance"};
constexpr TextOption activity{"--activity", "ID", &Arguments::activity, "Only this activity"};
constexpr TextOption error_text{"--error", "TEXT", &Arguments::error, "Only if the last error contains this"};
constexpr TextOption handler{"--handler", "NAME", &Arguments::handler, "Only jobs for this handler"};

/// Declares the options of one command.
class Grammar {
 public:
  Grammar(CLI::App& parent, Arguments& arguments, const char* name, const char* help, Command command)
      : app_(*parent.add_subcommand(name, help)), arguments_(arguments) {
    app_.callback([command, &arguments] { command(arguments); });
    flag("--json", &Arguments::json, "Print one JSON object");
  }

  Grammar& on_database() {
    add(database)->required();
    return *this;
  }
  Grammar& options(std::initializer_list<TextOption> options) {
    for (const TextOption& option : options) add(option);
    return *this;
  }
  Grammar& flag(const char* name, bool Arguments::* member, const char* help) {
    app_.add_flag(name, arguments_.*member, help);
    return *this;
  }
  Grammar& target(const char* name, const char* help, bool required = false) {
    add({name, "", &Arguments::target, help})->required(required);
    return *this;
  }
  Grammar& targets(const char* name, const char* help, bool required = false) {
    app_.add_option(name, arguments_.targets, help)->type_name("")->check(not_empty())->required(required);
    return *this;
  }
  Grammar& state(const char* help, const std::vector<std::string>& states) {
    add({"--state", "STATE", &Arguments::state, help})->check(CLI::IsMember(states));
    return *this;
  }
  Grammar& limit() {
    app_.add_option("--limit", arguments_.limit, "Rows in each list; 0 for all. By default 50, or all with --json")
        ->type_name("N")
        ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
    return *this;
  }
  Grammar& variables() {
    app_.add_option("--var", arguments_.assignments, "A variable: NAME=TEXT, NAME:=JSON or NAME:TYPE=TEXT")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    return options({{"--vars", "JSON", &Arguments::variables_json, "Variables as a JSON object, or @FILE, or @-"}});
  }
  Grammar& bound_handlers() {
    app_.add_option("--handler", arguments_.handlers, "A handler that will be bound when the model runs")
        ->type_name("NAME")
        ->check(not_empty())
        ->allow_extra_args(false);
    return options(
        {{"--config", "FILE", &Arguments::config, "The server's TOML file, for the handlers that it binds"}});
  }
  Grammar& message_name() {
    add({"NAME", "", &Arguments::message, "The message's name"})->required();
    return *this;
  }
  Grammar& dry_run() { return flag("--dry-run", &Arguments::dry_run, "Say what would change, and change nothing"); }

  /// An unset shell variable must not turn a filter into "everything".
  static CLI::Validator not_empty() {
    return {[](const std::string& value) { return value.empty() ? "the value is empty" : ""; }, ""};
  }

 private:
  CLI::Option* add(const TextOption& option) {
    return app_.add_option(option.name, arguments_.*option.member, option.help)
        ->type_name(option.placeholder)
        ->check(not_empty());
  }

  CLI::App& app_;
  Arguments& arguments_;
};

CLI::App& group(CLI::App& app, const char* name, const char* help) {
  return *app.add_subcommand(name, help)->require_subcommand(0, 1);
}

void add_serve(CLI::App& app, tools::ServeOptions& options, int& exit_code) {
  CLI::App& serve = *app.add_subcommand("serve", "Serve the REST API and run jobs");
  serve.add_option("--db", options.db, "The database, created if it does not exist")
      ->type_name("FILE")
      ->check(Grammar::not_empty())
      ->required();
  serve.add_option("--host", options.host, "The address to listen on")
      ->check(Grammar::not_empty())
      ->capture_default_str();
  serve.add_option("--port", options.port, "0 picks a free one")->check(CLI::Range(0, 65535))->capture_default_str();
  serve.add_option("--deploy", options.deploy, "A model, an archive or a folder of them, deployed unless unchanged")
      ->type_name("PATH");
  serve.add_option("--config", options.config, "A TOML file of handlers and settings")->type_name("FILE");
  serve.add_option("--public-url", options.public_url, "Where others reach this server, for callback URLs")
      ->type_name("URL")
      ->check(Grammar::not_empty());
  serve.add_flag_callback("--no-executor", [&options] { options.executor = false; }, "Run no jobs");
  serve.callback([&] { exit_code = tools::serve(options); });
}

void add_model_commands(CLI::App& app, Arguments& arguments) {
  Grammar(app, arguments, "validate", "Check models without deploying them", validate_models)
      .targets("PATH", "A model, an archive or a folder of them", true)
      .bound_handlers();
  Grammar(app, arguments, "deploy", "Deploy each file, unless it is unchanged", deploy_models)
      .on_database()
      .targets("PATH", "A model, an archive or a folder of them", true)
      .bound_handlers()
      .flag("--create", &Arguments::create, "Create the database if it does not exist")
      .flag("--force", &Arguments::force, "Make a new version even of an unchanged file");
  Grammar(group(app, "definition", "Deployed processes"), arguments, "list", "List the latest versions",
          list_definitions)
      .on_database()
      .options({process})
      .flag("--all", &Arguments::all, "Earlier versions too")
      .limit();
}

void add_instance_commands(CLI::App& app, Arguments& arguments) {
  Grammar(app, arguments, "start", "Start the latest version of a process", start_instance)
      .on_database()
      .target("KEY", "The process; or give --message")
      .options({{"--message", "NAME", &Arguments::message, "Start the process that starts on this message"}})
      .options({business_key, {"--name", "TEXT", &Arguments::name, "The instance's name"}})
      .variables();

  CLI::App& instances = group(app, "instance", "Process instances");
  Grammar(instances, arguments, "list", "List instances, newest first", list_instances)
      .on_database()
      .options({process, business_key})
      .state("By default running", {"running", "finished", "all"})
      .limit();
  Grammar(instances, arguments, "show", "Show state, waits, subscriptions, timers, variables, jobs and timeline",
          show_instance)
      .on_database()
      .target("ID", "An instance id, or else a business key")
      .options({business_key, process})
      .limit();
  Grammar(instances, arguments, "delete", "End an instance where it stands; its history stays", delete_instance)
      .on_database()
      .target("ID", "An instance id")
      .options({business_key, process, {"--reason", "TEXT", &Arguments::reason, "Kept in history"}})
      .dry_run();
}

void add_wait_commands(CLI::App& app, Arguments& arguments) {
  Grammar(group(app, "wait", "Executions that wait"), arguments, "list", "List what waits, and for what", list_waits)
      .on_database()
      .options({process, business_key, instance, activity})
      .limit();
  Grammar(app, arguments, "trigger", "Move a waiting execution on", trigger_wait)
      .on_database()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({instance, business_key, activity, process})
      .variables();
  Grammar(app, arguments, "message", "Deliver a message to an execution that waits for it", send_message)
      .on_database()
      .message_name()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({instance, business_key, activity, process})
      .variables();
  Grammar(app, arguments, "signal", "Broadcast a signal to whatever listens for it", send_signal)
      .on_database()
      .target("NAME", "The signal's name", true)
      .flag("--async", &Arguments::async, "Deliver it to each listener in a job")
      .variables();
  Grammar(group(app, "stray-trigger", "Early triggers whose wait never came"), arguments, "list", "List them",
          list_stray_triggers)
      .on_database()
      .options({instance})
      .limit();
}

void add_job_commands(CLI::App& app, Arguments& arguments) {
  const auto filters = {process, activity, error_text, business_key, instance, handler};
  Grammar(group(app, "job", "Jobs in any state"), arguments, "list", "List and count jobs", list_jobs)
      .on_database()
      .options(filters)
      .state("Only jobs in this state", {"ready", "scheduled", "running", "dead"})
      .limit();

  CLI::App& dead_letters = group(app, "deadletter", "Jobs that have used up their attempts");
  const auto add = [&](const char* name, const char* help, Command command) {
    Grammar(dead_letters, arguments, name, help, command)
        .on_database()
        .targets("ID", "Only these jobs")
        .options(filters)
        .flag("--all", &Arguments::all, "Every dead letter, if no id or filter is given")
        .dry_run()
        .limit();
  };
  add("list", "List and count dead letters", list_dead_letters);
  add("show", "Show dead letters with the error of every attempt", show_dead_letters);
  add("retry", "Requeue dead letters with a full set of attempts", retry_dead_letters);
  add("delete", "Delete dead letters", delete_dead_letters);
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

int run(int argc, char** argv) {
  CLI::App app("Sluice, a BPMN workflow engine for work that waits on other systems", "sluice");
  app.set_version_flag("--version", fmt::format("sluice {}", version()));
  app.require_subcommand(0, 1);
  Arguments arguments;
  tools::ServeOptions serve_options;
  int exit_code = success;
  add_serve(app, serve_options, exit_code);
  add_model_commands(app, arguments);
  add_instance_commands(app, arguments);
  add_wait_commands(app, arguments);
  add_job_commands(app, arguments);
  app.footer("Exit codes: 0 done, 1 refused, 2 bad command line, 3 not found, 4 database failure");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    throw UsageError(fmt::format("{}; see `{} --help`", describe_leftovers(app), chosen_command(app).second));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", error.what(), chosen_command(app).second));
  }
  if (const bool is_group = !chosen_command(app).first->get_subcommands(nullptr).empty(); is_group) {
    fmt::print(stderr, "{}", app.help());
    return bad_usage;
  }
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the result");
  return exit_code;
}

int fail(ExitCode code, const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "sluice: %s\n", escaped(message).c_str());
  return code;
}

}  // namespace
}  // namespace sluice::cli

int main(int argc, char** argv) {
  using namespace sluice;
  using namespace sluice::cli;
  try {
    return run(argc, argv);
  } catch (const UsageError& error) {
    return fail(bad_usage, error.what());
  } catch (const NotFound& error) {
    return fail(not_found, error.what());
  } catch (const StorageError& error) {
    return fail(database_failed, error.what());
  } catch (const InvalidModel& error) {
    for (const Problem& problem : error.problems) std::fprintf(stderr, "%s\n", escaped(problem.to_string()).c_str());
    return fail(refused, "a model has errors");
  } catch (const MissingHandler& error) {
    return fail(refused, std::string(error.what()) + "; make this call through the server or program that has it");
  } catch (const std::exception& error) {
    return fail(refused, error.what());
  }
}
