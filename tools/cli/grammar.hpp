// What commands are declared with. CLI11 is slow to compile, so only grammar.cpp includes it.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name
class App;
class Option;
}  // namespace CLI

namespace sluice::cli {

/// An option that takes one piece of text.
struct TextOption {
  const char* name;
  const char* placeholder;
  std::string Arguments::* member;
  const char* help;
};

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
  Grammar& state(const char* help, const std::vector<std::string>& states);
  Grammar& limit();
  Grammar& variables();
  Grammar& correlation();
  Grammar& bound_handlers();
  Grammar& message_name();
  Grammar& roles();
  Grammar& password();
  Grammar& dry_run();

 private:
  CLI::Option* add(const TextOption& option);
  void add_database(const TextOption& option);
  CLI::Option* add_repeated(const char* name, const char* placeholder, std::vector<std::string>& values,
                            const char* help);

  CLI::App& app_;
  Arguments& arguments_;
};

CLI::App& group(CLI::App& app, const char* name, const char* help);

/// Runs the command that `words` name: `serve`, or one that `declare` adds. Returns false, after printing the help,
/// if they name only a group. Throws UsageError if they do not parse.
bool run_command(std::vector<std::string> words, const std::function<void(CLI::App&, Arguments&)>& declare);

}  // namespace sluice::cli
