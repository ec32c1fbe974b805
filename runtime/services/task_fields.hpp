// A user task as callers and task listeners see and change it.
#pragma once

#include "engine/state/instance.hpp"

namespace sluice::runtime {

UserTask to_record(const engine::Instance& instance, const engine::Token& token);
void apply(const TaskUpdate& update, engine::WorkItem& task);

}  // namespace sluice::runtime
