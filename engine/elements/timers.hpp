#pragma once

#include "engine/step.hpp"

namespace sluice::engine::timers {

/// Gives the token its timer's first job. A cycle that never fires gives none.
void arm(Step& step, Token& token, const definitions::Timer& timer);
/// Runs the token's timer job.
void fire(Step& step, Token& token);

}  // namespace sluice::engine::timers
