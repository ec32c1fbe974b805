// Runs claimed jobs, and turns each outcome into a step.
#pragma once

#include <exception>
#include <memory>

#include "engine/step.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {

struct RunReport {
  std::size_t jobs = 0;
  /// Why the first of them failed, if it did.
  std::exception_ptr first_error;
};

/// Runs these, and whatever they leave for this thread. A failure is recorded on its job.
RunReport run_claims(Core& core, ClaimList claims) noexcept;

/// The token is about to be triggered. If its handler has just returned in this process, that becomes part of the step.
void take_lingering_outcome(Core& core, engine::Step& step, engine::Token& token);

/// Claims a job, if it is still there and due. `slot` is null for a caller's thread.
ClaimList claim_if_due(Core& core, const persistence::JobRef& ref, const std::shared_ptr<Slot>& slot);

/// A worker's whole errand: claims the slot's job and runs it.
void run_candidate(Core& core, std::shared_ptr<Slot> slot) noexcept;

}  // namespace sluice::runtime
