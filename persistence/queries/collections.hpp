#pragma once

#include "persistence/queries/collection.hpp"

namespace sluice::persistence::collections {

extern const Collection deployments, definitions, instances, running_instances, executions, subscriptions, tasks, jobs,
    stray_triggers, messages;

}  // namespace sluice::persistence::collections

namespace sluice::persistence {

/// Of the two lists that are read from history's steps, and so are not collections of rows.
Vocabulary activity_vocabulary();
Vocabulary variable_vocabulary();

}  // namespace sluice::persistence
