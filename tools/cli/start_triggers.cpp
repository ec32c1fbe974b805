#include "grammar.hpp"

namespace sluice::cli {

void add_start_trigger_commands(CLI::App& /*app*/, Arguments& /*arguments*/) {}

}  // namespace sluice::cli
