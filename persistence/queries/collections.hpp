#pragma once

#include "persistence/queries/collection.hpp"

namespace sluice::persistence::collections {

extern const Collection deployments, definitions, instances, running_instances, executions, subscriptions, tasks, jobs,
    stray_triggers;

}  // namespace sluice::persistence::collections
