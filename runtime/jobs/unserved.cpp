#include "runtime/jobs/unserved.hpp"

#include <sluice/management.hpp>

namespace sluice::runtime {

void mark_unserved_before_timer(Core& core, engine::Step& step, engine::Token& token) {
  const bool has_given_way =
      token.job->kind == engine::JobKind::timer && token.timer && token.job->due > token.timer->due;
  if (!has_given_way || token.parent == 0) return;
  for (engine::Token* other : step.instance.subtree(step.instance.get(token.parent))) {
    if (!other->held || !other->job) continue;
    engine::Job& job = *other->job;
    const bool waits_for_an_executor = job.state == JobState::ready && job.topic.empty();
    if (!waits_for_an_executor || !job.lacked.empty() || core.handlers.can_run(job.handler)) continue;
    // Only the database knows what the other nodes can run.
    const auto stored = Management(core).jobs().id(step.instance.id(job.key)).find();
    if (!stored || !stored->unserved) continue;
    job.lacked = job.handler;
    step.instance.touch(*other);
  }
}

}  // namespace sluice::runtime
