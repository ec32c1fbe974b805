#pragma once

#include <string>
#include <vector>

#include "engine/step.hpp"

namespace sluice::engine::moves {

/// Cancels these tokens of one process instance and starts one at each target. Sub-processes that are left empty are
/// cancelled, and those around a target are opened. Returns warnings, and throws Conflict for what cannot be done.
std::vector<std::string> move(Step& step, std::vector<Token*> sources,
                              const std::vector<const definitions::Node*>& targets, const std::string& reason);

}  // namespace sluice::engine::moves
