#include "grammar.hpp"

namespace sluice::cli {

void add_repair_commands(CLI::App& /*app*/, Arguments& /*arguments*/) {}

}  // namespace sluice::cli
