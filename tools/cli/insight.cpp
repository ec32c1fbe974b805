#include "grammar.hpp"

namespace sluice::cli {

void add_insight_commands(CLI::App& /*app*/, Arguments& /*arguments*/) {}

}  // namespace sluice::cli
