// Which way a token goes.
#pragma once

#include <vector>

#include "engine/step.hpp"

namespace sluice::engine {

/// The flows that a token takes from a node that has some. Throws StepFailed if none can be taken.
std::vector<const definitions::Flow*> choose_flows(Step& step, Token& token);

/// True if the node has a skip expression, skipping is switched on, and the expression is true.
bool is_skipped(Step& step, Token& token);

}  // namespace sluice::engine
