// All commands together.
#pragma once

#include <string>
#include <vector>

#include "outline.hpp"

namespace sluice::cli {

/// Runs the command that `words` name. Returns false, after printing the help, if they name only a group. Throws
/// UsageError if they do not parse.
bool run_command(std::vector<std::string> words);
/// As `run_command`, but the command is not run.
bool parse_command(std::vector<std::string> words);

Outline program_outline();

}  // namespace sluice::cli
