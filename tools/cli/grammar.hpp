// What commands are declared with. It hides CLI11, which is slow to compile.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name
class App;
class Option;
}  // namespace CLI

namespace sluice::cli {

/// An option that takes one piece of text. Shells offer files for the placeholders FILE, PATH and DB, and folders for
/// DIR.
struct TextOption {
  const char* name;
  const char* placeholder;
  std::string Arguments::* member;
  const char* help;
};

namespace option {
inline constexpr TextOption process{"--process", "KEY", &Arguments::process, "Only this process"};
inline constexpr TextOption business_key{"--business-key", "KEY", &Arguments::business_key,
                                         "The instance's business key"};
inline constexpr TextOption instance{"--instance", "ID", &Arguments::instance, "Only this process instance"};
inline constexpr TextOption activity{"--activity", "ID", &Arguments::activity, "Only this activity"};
inline constexpr TextOption error_text{"--error", "TEXT", &Arguments::error, "Only if the last error contains this"};
inline constexpr TextOption handler{"--handler", "NAME", &Arguments::handler, "Only jobs for this handler"};
}  // namespace option

/// Declares the options of one command.
class Grammar {
 public:
  Grammar(CLI::App& parent, Arguments& arguments, const char* name, const char* help, Command command);

  Grammar& on_database();
  Grammar& between_databases();
  Grammar& conditions();
  Grammar& options(std::initializer_list<TextOption> options);
  Grammar& flag(const char* name, bool Arguments::* member, const char* help);
  Grammar& target(const char* name, const char* help, bool required = false);
  Grammar& targets(const char* name, const char* help, bool required = false);
  Grammar& file();
  Grammar& state(const char* help, const std::vector<std::string>& states);
  Grammar& limit();
  /// A --limit on something other than the rows of lists.
  Grammar& limit(const char* help, int least, int most);
  Grammar& variables();
  Grammar& correlation();
  Grammar& bound_handlers();
  Grammar& message_name();
  Grammar& roles();
  Grammar& password();
  Grammar& dry_run();
  /// An option that may be given several times.
  Grammar& repeated(const char* name, const char* placeholder, std::vector<std::string> Arguments::* member,
                    const char* help);
  /// A line for the end of --help: what follows "sluice ".
  Grammar& example(const char* words);

 private:
  CLI::Option* add(const TextOption& option);
  void add_database(const TextOption& option);
  CLI::Option* add_repeated(const char* name, const char* placeholder, std::vector<std::string>& values,
                            const char* help);

  CLI::App& app_;
  Arguments& arguments_;
};

CLI::App& group(CLI::App& app, const char* name, const char* help);

// Each group of commands is declared in the file that has its code.
void add_model_commands(CLI::App& app, Arguments& arguments);
void add_instance_commands(CLI::App& app, Arguments& arguments);
void add_wait_commands(CLI::App& app, Arguments& arguments);
void add_batch_commands(CLI::App& app, Arguments& arguments);
void add_job_commands(CLI::App& app, Arguments& arguments);
void add_message_commands(CLI::App& app, Arguments& arguments);
void add_access_commands(CLI::App& app, Arguments& arguments);
void add_database_commands(CLI::App& app, Arguments& arguments);
void add_repair_commands(CLI::App& app, Arguments& arguments);
void add_start_trigger_commands(CLI::App& app, Arguments& arguments);
void add_insight_commands(CLI::App& app, Arguments& arguments);

}  // namespace sluice::cli
