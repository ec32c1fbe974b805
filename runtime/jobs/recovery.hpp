// Puts back the jobs whose owner is gone.
#pragma once

#include "runtime/step_batch.hpp"

namespace sluice::runtime {

/// Those of dead nodes, and those of `own_node` that no thread runs.
void recover_lost_jobs(Core& core, engine::Key own_node) noexcept;

/// Those whose external worker's lock has run out.
void expire_locks(Core& core);

/// Runs `change` on each of these jobs that still exists, in steps that share commits. A failure is logged.
Misses for_each_job(Core& core, const std::vector<persistence::JobRef>& jobs, IfBusy if_busy,
                    const std::function<void(engine::Step&, engine::Token&)>& change);

}  // namespace sluice::runtime
