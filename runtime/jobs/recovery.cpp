#include "runtime/jobs/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/jobs.hpp"
#include "runtime/handler_call.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime {

Misses for_each_job(Core& core, const std::vector<persistence::JobRef>& jobs, IfBusy if_busy,
                    const std::function<void(engine::Step&, engine::Token&)>& change) {
  const auto change_if_there = [&](engine::Step& step, const persistence::JobRef& ref) {
    engine::Token* token = step.instance.find_with_job(ref.token, ref.job);
    if (token == nullptr) return;
    step.trace = token->job->trace;
    change(step, *token);
  };
  auto misses = for_each_in_trees(core, jobs, change_if_there, if_busy);
  for (const auto& [root, error] : misses.failed) {
    core.log({.level = LogLevel::warning,
              .message = fmt::format("cannot change the jobs of instance {} yet: {}", root, message_of(error)),
              .process_instance_id = std::to_string(root)});
  }
  return misses;
}

void recover_lost_jobs(Core& core, engine::Key own_node) noexcept {
  try {
    std::vector<persistence::JobRef> lost;
    std::map<engine::Key, engine::Key> owners;
    std::map<engine::Key, int> suspects_of_node;
    for (const auto& job : core.nodes.reap(own_node)) {
      const auto is_its_claim = [&](const auto& claim) { return claim->job.owner == job.owner; };
      if (std::ranges::any_of(core.claims.find(job.ref.job), is_its_claim)) continue;
      lost.push_back(job.ref);
      owners[job.ref.job] = job.owner;
      if (job.ref.crashes > 0) ++suspects_of_node[job.owner];
    }
    for_each_job(core, lost, IfBusy::wait, [&](engine::Step& step, engine::Token& token) {
      const auto is_held = [&](const auto& claim) { return claim->holds(&token); };
      if (token.job->owner != owners[token.job->key] || std::ranges::any_of(core.claims.find(token.job->key), is_held))
        return;
      // A job that would be blamed for a crash which another may have caused runs once more, with no other suspect.
      const bool is_in_doubt =
          token.job->crashes + 1 == engine::jobs::most_crashes && suspects_of_node[token.job->owner] > 1;
      engine::jobs::recover(step, token, is_in_doubt);
    });
  } catch (const std::exception& error) {
    core.log(LogLevel::warning, fmt::format("cannot recover lost jobs yet: {}", error.what()));
  }
}

void expire_locks(Core& core) {
  constexpr std::size_t batch = 1000;
  for_each_job(core, core.queue.expired_locks(core.now(), batch), IfBusy::skip,
               [](engine::Step& step, engine::Token& token) {
                 if (!token.job->worker.empty() && token.job->due <= step.now) engine::jobs::recover(step, token);
               });
}

}  // namespace sluice::runtime
