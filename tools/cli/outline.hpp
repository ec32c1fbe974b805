#pragma once

#include <string>
#include <vector>

namespace sluice::cli {

/// A command or a group of them, as it was declared.
struct Outline {
  struct Option {
    /// With its dashes. A positional argument has none.
    std::string name;
    std::string help;
    /// What --help calls its value, such as FILE. Empty for a flag.
    std::string placeholder;
    std::vector<std::string> choices;
    bool is_repeated = false;
  };

  std::string name;
  std::string help;
  std::vector<Option> options;
  /// Each is what follows "sluice ".
  std::vector<std::string> examples;
  std::vector<Outline> commands;
};

}  // namespace sluice::cli
