// Looks inside tokens and history, which are stored packed, for the filters that SQL cannot answer.
#pragma once

#include <string>
#include <vector>

#include "engine/state/changes.hpp"
#include "persistence/catalog.hpp"
#include "persistence/queries/variable_condition.hpp"

namespace sluice::persistence {

/// An instance, execution or task that SQL has found. The variables of `id` are the local ones.
struct Match {
  engine::Key root, instance, id, definition;
};

struct Inspection {
  std::vector<VariableCondition> conditions;
  /// Each must have started the instance, have a part in one of its open tasks, or have been assigned a finished one.
  std::vector<std::string> participants;

  bool is_needed() const { return !conditions.empty() || !participants.empty(); }
  /// Removes those that do not pass.
  void sift(Connection& connection, Catalog& catalog, std::vector<Match>& matches) const;
};

}  // namespace sluice::persistence
