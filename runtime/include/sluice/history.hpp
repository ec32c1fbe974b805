#pragma once

#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

/// What running and finished instances have done. History is written in the commit of each step.
class History {
 public:
  explicit History(runtime::Core& core) : core_(core) {}

  Query<ProcessInstance> instances();
  Query<ActivityInstance> activities();
  Query<VariableInstance> variables();

  /// The latest variables of a running or finished instance.
  Variables variables_of(const Id& process_instance_id);
  /// What happened to an instance, oldest first, without the sequence flows.
  std::vector<HistoryEvent> timeline(const Id& process_instance_id);

  /// Forgets a finished instance. A Conflict while it runs.
  void delete_instance(const Id& process_instance_id);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
