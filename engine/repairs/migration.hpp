#pragma once

#include <string>
#include <vector>

#include "engine/repairs/counterparts.hpp"
#include "engine/step.hpp"

namespace sluice::engine::migration {

struct Outcome {
  /// What it did beyond giving tokens the element of the same id, in words.
  std::vector<std::string> notes;
  /// Draining the step may run the model's code.
  bool goes_on = false;
};

/// For history and the audit trail.
std::string describe(const Counterparts& counterparts, const std::vector<std::string>& notes);

/// Puts a process instance on another definition. Instances that it has called stay on theirs. It runs no listener, and
/// throws Conflict for what it cannot map.
Outcome migrate(Step& step, Token& instance, const Counterparts& counterparts, const Variables& variables);

}  // namespace sluice::engine::migration
