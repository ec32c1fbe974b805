#pragma once

#include "runtime/core.hpp"

namespace sluice::runtime {

/// Puts back the jobs whose node has died, and those of ours that no thread has.
void recover_lost_jobs(Core& core, engine::Key own_node) noexcept;

}  // namespace sluice::runtime
