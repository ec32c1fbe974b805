#pragma once

#include "runtime/core.hpp"

namespace sluice::runtime {

/// When the next suspension or activation with a date is due, and the doing of it.
std::optional<Time> next_planned_suspension(Core& core);
void do_planned_suspension(Core& core);

}  // namespace sluice::runtime
