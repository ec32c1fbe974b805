// What grammar.cpp and program.cpp share. They are the only files that include CLI11, which is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::cli {

/// An unset shell variable must not turn a filter into "everything". A misplaced URL would be quoted, or stored, with
/// its password.
CLI::Validator plain_value();
/// A mistyped URL must not be taken for the name of a file.
CLI::Validator database_name();

/// Examples are kept in a command's footer. The first one takes the place of the footer that it inherits.
void add_example(CLI::App& command, std::string_view words);
std::vector<std::string> examples_in(const CLI::App& command);

}  // namespace sluice::cli
