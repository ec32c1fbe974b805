#include <sluice/management.hpp>

#include "runtime/jobs/recovery.hpp"
#include "runtime/jobs/runner.hpp"

namespace sluice {

void Executor::start() { core_.start_executor(); }

void Executor::stop() { core_.stop_executor(); }

std::size_t Executor::run_due_jobs() {
  constexpr std::size_t batch = 1000;
  runtime::recover_lost_jobs(core_, core_.lease.node());
  std::size_t count = 0;
  for (bool goes_on = true; goes_on;) {
    const std::size_t before = count;
    goes_on = core_.chores.run_due();
    for (const auto& [lane, first] : core_.queue.lanes()) {
      if (persistence::is_for_workers(lane)) continue;
      if (persistence::needs_handler(lane) && !core_.handlers.can_run(lane)) continue;
      for (const auto& ref : core_.queue.due(lane, core_.now(), batch)) {
        count += runtime::run_claims(core_, runtime::claim_if_due(core_, ref, nullptr)).jobs;
      }
    }
    goes_on |= count != before;
  }
  return count;
}

}  // namespace sluice
