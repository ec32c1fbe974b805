#pragma once

#include <sluice/value.hpp>

#include "commands.hpp"

namespace sluice::cli {

/// Its text, in UTF-8. "-" is standard input.
std::string read_file(const std::string& path);

/// The variables of `--vars`, overridden by each `--var` in turn. Throws UsageError for a malformed one.
Variables variables_of(const Arguments& arguments);
/// The same for `--correlate`.
Variables correlation_of(const Arguments& arguments);

}  // namespace sluice::cli
