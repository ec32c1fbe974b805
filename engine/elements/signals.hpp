#pragma once

#include <string>

#include "engine/step.hpp"

namespace sluice::engine::signals {

/// How many other trees one commit reaches.
constexpr std::size_t roots_per_commit = 128;

enum class Delivery : std::uint8_t {
  /// Within the step, whose failure is the sender's.
  in_step,
  /// As `in_step` if that can call no handler, so that it is safe to undo; otherwise as `at_once`.
  in_step_if_plain,
  /// Through a job for each listener, which the sender's thread runs before it returns.
  at_once,
  /// Through a job for each listener.
  later,
};

struct Broadcast {
  std::string name;
  Variables payload;
  Delivery delivery = Delivery::in_step;
};

/// Delivers a signal from outside to this tree's listeners, but for those whose signal is local.
void receive(Step& step, const Broadcast& signal);

/// Throws a signal: within the step to this tree, and through an errand, stored with the step, to the others.
void send(Step& step, Token& token, const definitions::Signal& signal);

// The jobs of an errand and of a courier.

void run_errand(Step& step, Token& errand);
void hand_over(Step& step, Token& courier, const Variables& payload);

}  // namespace sluice::engine::signals
