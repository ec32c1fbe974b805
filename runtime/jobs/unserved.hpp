#pragma once

#include "engine/step.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {

/// Before a job runs. A timer gives way to a trigger that is held behind a job, and the interpreter cannot know whether
/// any node can run that job. So once a timer has given way, this marks the jobs around it that none can.
void mark_unserved_before_timer(Core& core, engine::Step& step, engine::Token& token);

}  // namespace sluice::runtime
