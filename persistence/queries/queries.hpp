#pragma once

#include <sluice/query.hpp>
#include <sluice/records.hpp>

#include "persistence/catalog.hpp"

namespace sluice::persistence {

struct Collection;
class Selection;

/// Every search. None takes a lock or holds up a writer.
class Queries {
 public:
  /// `clock` gives process time.
  Queries(Database& database, Catalog& catalog, std::function<Time()> clock)
      : database_(database), catalog_(catalog), clock_(std::move(clock)) {}

  // records.cpp

  Page<Deployment> deployments(const Criteria& criteria);
  Page<ProcessDefinition> definitions(const Criteria& criteria);
  Page<ProcessInstance> instances(const Criteria& criteria);
  Page<ProcessInstance> running_instances(const Criteria& criteria);
  Page<Execution> executions(const Criteria& criteria);
  Page<EventSubscription> subscriptions(const Criteria& criteria);
  Page<UserTask> tasks(const Criteria& criteria);
  Page<Job> jobs(const Criteria& criteria);
  Page<StrayTrigger> stray_triggers(const Criteria& criteria);
  /// Largest first, unless the criteria have a sort and are ascending.
  Page<JobGroup> job_groups(const Criteria& criteria, bool by_error = true);

  // history.cpp

  Page<ActivityInstance> activities(const Criteria& criteria);
  Page<VariableInstance> variables(const Criteria& criteria);

  // timeline.cpp

  std::vector<HistoryEvent> timeline(engine::Ref instance);
  std::vector<FailedAttempt> attempts(engine::Ref job);

 private:
  Selection select(const Collection& collection, const Criteria& criteria);

  Database& database_;
  Catalog& catalog_;
  std::function<Time()> clock_;
};

}  // namespace sluice::persistence
