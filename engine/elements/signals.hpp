#pragma once

#include <string>

#include "engine/step.hpp"

namespace sluice::engine::signals {

/// How many other trees one commit reaches.
constexpr std::size_t roots_per_commit = 128;

/// Delivers a signal from outside to this tree's listeners, but for those whose signal is local.
void receive(Step& step, const ThrownSignal& signal);

/// Makes this new tree an errand. Its job is shown under `definition` and `node`.
void begin_errand(Step& step, const Definition& definition, const definitions::Node& node, Errand errand);

/// Throws a signal: within the step to this tree, and through an errand, stored with the step, to the others.
void send(Step& step, Token& token, const definitions::Signal& signal);

// The jobs of an errand and of a courier.

void run_errand(Step& step, Token& errand);
void hand_over(Step& step, Token& courier, const Variables& payload);

}  // namespace sluice::engine::signals
