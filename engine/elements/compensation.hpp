// Undoing completed activities. Each completion leaves a record, which moves outwards as the scopes around it complete.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::compensation {

/// The token's activity has completed.
void remember(Step& step, Token& token);

/// Starts the handlers, the latest completion first, and completes the throwing token now or when they have ended.
void compensate(Step& step, Token& thrower, const definitions::Compensate& event);

void cancel_transaction(Step& step, Token& transaction);

}  // namespace sluice::engine::compensation
