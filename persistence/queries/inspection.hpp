// Looks inside tokens and history, which are stored packed, for the filters that SQL cannot answer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/state/changes.hpp"
#include "persistence/catalog.hpp"
#include "persistence/queries/variable_condition.hpp"

namespace sluice::persistence {

/// Oldest first.
void each_event(Connection& connection, engine::Key root, const std::function<void(engine::Event&)>& visit);

/// It holds the small variables of one token, and one large variable, at a time.
struct Inspection {
  std::vector<VariableCondition> conditions;
  /// Each must have started the instance, have a part in one of its open tasks, or have been assigned a finished one.
  std::vector<std::string> participants;

  bool is_needed() const { return !conditions.empty() || !participants.empty(); }
  /// `record` is the key of the instance, execution or task whose variables are the local ones.
  bool admits(Connection& connection, Catalog& catalog, engine::Ref instance, engine::Key record) const;
};

}  // namespace sluice::persistence
