#include "runtime/jobs/claim.hpp"

namespace sluice::runtime {

void Claim::interrupt(Interruption reason) {
  Interruption none = Interruption::none;
  interruption.compare_exchange_strong(none, reason);
  if (slot && reason != Interruption::shutdown) slot->abandon();
  stop.request_stop();
}

std::shared_ptr<Claim> Claims::add(const persistence::JobRef& ref, const engine::Job& job, std::shared_ptr<Slot> slot,
                                   std::unique_ptr<engine::Instance> view) {
  const auto remove = [this](Claim* ended) {
    const std::unique_ptr<Claim> owned(ended);
    const std::lock_guard lock(mutex_);
    for (auto [at, end] = by_job_.equal_range(ended->job.key); at != end;) {
      at = at->second.expired() ? by_job_.erase(at) : std::next(at);
    }
  };
  std::shared_ptr<Claim> claim(new Claim{ref, job, std::move(slot), std::move(view)}, remove);
  const std::lock_guard lock(mutex_);
  by_job_.emplace(job.key, claim);
  return claim;
}

ClaimList Claims::find(engine::Key job) {
  ClaimList found;
  const std::lock_guard lock(mutex_);
  for (auto [at, end] = by_job_.equal_range(job); at != end; ++at) {
    if (auto claim = at->second.lock()) found.push_back(std::move(claim));
  }
  return found;
}

void Claims::interrupt(engine::Key job, Interruption reason) {
  for (const auto& claim : find(job)) claim->interrupt(reason);
}

void Claims::interrupt_all(Interruption reason) {
  ClaimList all;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [job, weak] : by_job_) all.push_back(weak.lock());
  }
  for (const auto& claim : all) {
    if (claim && (claim->slot || reason != Interruption::shutdown)) claim->interrupt(reason);
  }
}

}  // namespace sluice::runtime
