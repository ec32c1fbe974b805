// The commands, their options and the exit codes.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "command_line.hpp"
#include "grammar.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

enum ExitCode : std::uint8_t { success = 0, refused = 1, bad_usage = 2, not_found = 3, database_failed = 4 };

constexpr TextOption process{"--process", "KEY", &Arguments::process, "Only this process"};
constexpr TextOption business_key{"--business-key", "KEY", &Arguments::business_key, "The instance's business key"};
constexpr TextOption instance{"--instance", "ID", &Arguments::instance, "Only this process instance"};
constexpr TextOption activity{"--activity", "ID", &Arguments::activity, "Only this activity"};
constexpr TextOption error_text{"--error", "TEXT", &Arguments::error, "Only if the last error contains this"};
constexpr TextOption handler{"--handler", "NAME", &Arguments::handler, "Only jobs for this handler"};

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
      .conditions()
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
      .conditions()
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
      .conditions()
      .limit();
  Grammar(app, arguments, "trigger", "Move a waiting execution on", trigger_wait)
      .on_database()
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
      .conditions()
      .limit();
}

void add_job_commands(CLI::App& app, Arguments& arguments) {
  const auto filters = {process, activity, error_text, business_key, instance, handler};
  Grammar(group(app, "job", "Jobs in any state"), arguments, "list", "List and count jobs", list_jobs)
      .on_database()
      .options(filters)
      .state("Only jobs in this state", {"ready", "scheduled", "running", "suspended", "dead"})
      .conditions()
      .limit();

  CLI::App& dead_letters = group(app, "deadletter", "Jobs that have used up their attempts");
  const auto add = [&](const char* name, const char* help, Command command) {
    Grammar(dead_letters, arguments, name, help, command)
        .on_database()
        .targets("ID", "Only these jobs")
        .options(filters)
        .conditions()
        .flag("--all", &Arguments::all, "Every dead letter, if no id or filter is given")
        .dry_run()
        .limit();
  };
  add("list", "List and count dead letters", list_dead_letters);
  add("show", "Show dead letters with the error of every attempt", show_dead_letters);
  add("retry", "Requeue dead letters with a full set of attempts", retry_dead_letters);
  add("delete", "Delete dead letters", delete_dead_letters);
}

void add_message_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& messages = group(app, "message", "Messages; `message NAME` is short for `message deliver NAME`");
  Grammar(messages, arguments, "send", "Send a message that finds its receiver, and may wait for it", send_message)
      .on_database()
      .message_name()
      .options({business_key, instance, process})
      .correlation()
      .options({{"--ttl", "DURATION", &Arguments::lifetime, "How long it may wait for its receiver, such as PT1H"}})
      .flag("--start", &Arguments::start, "Start the process if no instance has the business key")
      .variables();
  Grammar(messages, arguments, "deliver", "Deliver a message to one execution that waits for it now", deliver_message)
      .on_database()
      .message_name()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({instance, business_key, activity, process})
      .variables();
  Grammar(messages, arguments, "list", "List messages that wait or have expired, oldest first", list_messages)
      .on_database()
      .options({{"--name", "NAME", &Arguments::message, "Only messages of this name"}, business_key})
      .state("By default both", {"waiting", "expired"})
      .conditions()
      .limit();
  Grammar(messages, arguments, "delete", "Discard messages that wait or have expired", delete_messages)
      .on_database()
      .targets("ID", "A message's id", true);
}

void add_access_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& accounts = group(app, "account", "Who may use the server");
  const auto on_account = [&](const char* name, const char* help, Command command) {
    return Grammar(accounts, arguments, name, help, command).on_database().target("NAME", "The account", true);
  };
  on_account("create", "Create an account", create_account)
      .roles()
      .password()
      .flag("--create", &Arguments::create, "Create the database if it does not exist");
  Grammar(accounts, arguments, "list", "List accounts", list_accounts).on_database().limit();
  on_account("set-roles", "Replace an account's roles", set_account_roles).roles();
  on_account("set-password", "Replace or remove an account's password", set_account_password).password();
  on_account("delete", "Delete an account and its tokens", delete_account);

  CLI::App& tokens = group(app, "token", "Bearer tokens, each with the roles of its account");
  Grammar(tokens, arguments, "create", "Create a token and print it, once", create_token)
      .on_database()
      .target("ACCOUNT", "Whose it is", true)
      .options(
          {{"--label", "TEXT", &Arguments::name, "What it is for"},
           {"--ttl", "DURATION", &Arguments::lifetime, "How long it works, such as P90D. By default, until revoked"}});
  Grammar(tokens, arguments, "list", "List tokens, without their secrets", list_tokens)
      .on_database()
      .target("ACCOUNT", "Only this account's")
      .limit();
  Grammar(tokens, arguments, "revoke", "Revoke a token", revoke_token).on_database().target("ID", "Its id", true);
}

void add_database_commands(CLI::App& app, Arguments& arguments) {
  Grammar(group(app, "db", "Whole databases"), arguments, "copy",
          "Copy a stopped SQLite database to PostgreSQL, with its running instances, and verify the copy",
          copy_to_postgresql)
      .between_databases();
}

void add_commands(CLI::App& app, Arguments& arguments) {
  for (const auto add : {add_model_commands, add_instance_commands, add_wait_commands, add_message_commands,
                         add_job_commands, add_access_commands, add_database_commands}) {
    add(app, arguments);
  }
}

int run(std::vector<std::string> words) {
  constexpr std::array after_message{"send", "deliver", "list", "delete", "--help", "-h"};
  if (words.size() > 1 && words[0] == "message" && std::ranges::count(after_message, words[1]) == 0) {
    words.insert(words.begin() + 1, "deliver");
  }
  if (!run_command(std::move(words), add_commands)) return bad_usage;
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the result");
  return success;
}

}  // namespace
}  // namespace sluice::cli

int main(int argc, char** argv) {
  using namespace sluice;
  using namespace sluice::cli;
  const CommandLine command_line(argc, argv);
  const auto fail = [&](ExitCode code, const std::string& message) {
    std::fflush(stdout);
    std::fprintf(stderr, "sluice: %s\n", escaped(command_line.without_passwords(message)).c_str());
    return code;
  };
  try {
    return run(command_line.words());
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
