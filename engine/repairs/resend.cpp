#include <fmt/core.h>

#include <tuple>

#include "engine/elements/elements.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"

namespace sluice::engine::jobs {
namespace {

void restore(Step& step, Token& token, JobKind kind) {
  if (kind == JobKind::call) {
    elements::create_call(step, token);
    return;
  }
  const bool is_exclusive = kind == JobKind::finish || (kind == JobKind::enter && token.node->exclusive) ||
                            (kind == JobKind::leave && token.node->exclusive_leave);
  create(step, token, kind, is_exclusive);
  if (kind == JobKind::spread) step.wait(token, Awaits::children);
  if (kind != JobKind::timer) return;
  reschedule(step, token, token.timer->due);
  step.wait(token, Awaits::event);
}

/// Why its request cannot be sent again; empty if it can.
std::string_view obstacle(const Token& token) {
  if (token.awaits == Awaits::nothing) return "has lost a job of unknown kind; move it to where it should go on";
  if (triggers::has_had_one(token)) return "has had its answer";
  if (token.awaits != Awaits::trigger) return "is not waiting at a triggerable task, and has lost no job";
  if (!token.node->is<definitions::ServiceTask>()) {
    return "is at a receive task, which sends nothing; move it back to the task that made the request";
  }
  if (token.job && token.job->state == JobState::running) return "is sending its request just now";
  return {};
}

}  // namespace

void resend(Step& step, Token& token) {
  const std::size_t changed_before = step.instance.changed_scopes.size();
  if (token.awaits == Awaits::nothing && token.deleted_job) {
    // It is the same job again, so a service that it has reached before knows it by its idempotency key. Its attempts
    // are numbered on, or an earlier one that is still running would pass for the next.
    const auto identity = std::tuple(token.deleted_job_key, token.deleted_job_created, token.deleted_job_claims);
    restore(step, token, *token.deleted_job);
    std::tie(token.job->key, token.job->created, token.job->claims) = identity;
  } else if (const std::string_view why = obstacle(token); why.empty()) {
    // The callback URL stays, so a late answer to the first request counts too.
    elements::create_call(step, token);
    token.failed_calls = 0;
    step.wait(token, Awaits::trigger);
  } else {
    throw Conflict(fmt::format("execution {} at '{}' {}", step.instance.id(token.key), token.node->id, why));
  }
  step.record_repair(Event::Kind::resent, token);
  leave_conditions_to(step, token, changed_before);
}

}  // namespace sluice::engine::jobs
