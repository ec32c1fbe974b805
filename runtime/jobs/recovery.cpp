#include "runtime/jobs/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/jobs.hpp"
#include "runtime/unit_of_work.hpp"

namespace sluice::runtime {

void recover_lost_jobs(Core& core, engine::Key own_node) noexcept {
  try {
    std::multimap<engine::Key, persistence::Queue::Running> lost;
    std::vector<engine::Key> roots;
    for (const auto& job : core.queue.reap(own_node)) {
      const auto is_its_claim = [&](const auto& claim) { return claim->job.owner == job.owner; };
      if (std::ranges::any_of(core.claims.find(job.ref.job), is_its_claim)) continue;
      lost.emplace(job.ref.root, job);
      roots.push_back(job.ref.root);
    }
    if (lost.empty()) return;
    UnitOfWork::for_each(core, std::move(roots), [&](UnitOfWork& unit) {
      for (auto [at, end] = lost.equal_range(unit.instance().root_key()); at != end; ++at) {
        const auto& [ref, owner] = at->second;
        engine::Token* token = unit.instance().find(ref.token);
        if (token == nullptr || !token->job || token->job->key != ref.job || token->job->owner != owner) continue;
        if (std::ranges::any_of(core.claims.find(ref.job), [&](const auto& claim) { return claim->holds(token); }))
          continue;
        core.log(LogLevel::warning, fmt::format("job {} was left running by a process that is gone", ref.id()));
        engine::jobs::recover(unit.step(), *token);
      }
    });
  } catch (const std::exception& error) {
    core.log(LogLevel::warning, fmt::format("cannot recover lost jobs yet: {}", error.what()));
  }
}

}  // namespace sluice::runtime
