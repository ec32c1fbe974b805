#include "engine/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "definitions/time/schedule.hpp"
#include "engine/callbacks.hpp"
#include "engine/context.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/elements/faults.hpp"
#include "engine/elements/loops.hpp"
#include "engine/elements/signals.hpp"
#include "engine/elements/timers.hpp"
#include "engine/triggers.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::jobs {
namespace {

constexpr std::size_t longest_error = 2000;
constexpr std::size_t longest_details = 32'000;

Job& move_to(Step& step, Token& token, JobState state, Time due) {
  Job& job = *token.job;
  Key& running = step.instance.root().header->exclusive_job;
  if (running == job.key) running = 0;
  job.state = state;
  job.due = due;
  job.owner = 0;
  job.worker.clear();
  step.instance.touch(token);
  return job;
}

void reset_attempts(Step& step, Job& job) {
  job.retries = step.host.limits().attempts;
  job.failures = 0;
  job.crashes = 0;
}

/// If the outside system has already answered the call that is ending, there is no need for another.
bool yield_to_trigger(Step& step, Token& token) {
  if (!triggers::is_answered(token)) return false;
  triggers::go_on_in_job(step, token, token.job->exclusive);
  return true;
}

/// The handler is done with: from now on the job stands for what follows.
void turn_into(Step& step, Token& token, JobKind kind) {
  step.wait(token, Awaits::job);
  token.job->kind = kind;
  token.job->handler.clear();
  token.job->lacked.clear();
  token.job->topic.clear();
  reset_attempts(step, *token.job);
}

/// By the element's retry cycle, or else the engine's policy.
definitions::RetryCycle plan_retry(Step& step, Token& token) {
  Job& job = *token.job;
  try {
    const std::string cycle = evaluate_text(step, token, token.node->retry_cycle);
    if (!cycle.empty()) return definitions::retry_cycle(cycle, job.failures, step.now);
  } catch (const StorageError&) {
    throw;
  } catch (const Error& error) {
    job.error += fmt::format(" (failedJobRetryTimeCycle was not used: {})", printable(error.what(), 300));
  }
  // As in Flowable. The worker sets the pace.
  if (!job.topic.empty()) return {job.failures + job.retries - 1, step.now};
  // The policy is that of the process in which it fails, not of the one that made or requeued it.
  return {step.host.limits().attempts, step.now + step.host.retry_delay(job.failures)};
}

void bury(Step& step, Token& token) {
  move_to(step, token, JobState::dead, step.now).retries = 0;
  step.record(Event::Kind::died, token);
}

}  // namespace

Job& create(Step& step, Token& token, JobKind kind, bool exclusive) {
  if (token.job) drop(step, token);
  token.forget_deleted_job();
  step.wait(token, Awaits::job);
  Job& job = token.job.emplace(Job{.key = step.host.next_key(),
                                   .kind = kind,
                                   .exclusive = exclusive,
                                   .created = step.now,
                                   .due = step.now,
                                   .trace = step.trace});
  reset_attempts(step, job);
  return job;
}

void drop(Step& step, Token& token) {
  if (token.job->awaits_conditions) step.instance.changed_scopes.push_back(&step.instance.get(token.instance));
  move_to(step, token, JobState::dead, step.now);
  token.job.reset();
}

void give_to_workers(Step& step, Token& token, std::string topic) {
  token.job->topic = std::move(topic);
  token.job->exclusive = false;
  step.instance.touch(token);
}

void leave_conditions_to(Step& step, Token& token, std::size_t changed_before) {
  auto& changed = step.instance.changed_scopes;
  if (changed.size() == changed_before) return;
  if (!token.job) {
    Job& job = create(step, token, JobKind::notice, false);
    job.claims = 1;
    job.immediate = true;
    step.wait(token, Awaits::trigger);
  }
  token.job->awaits_conditions = true;
  changed.resize(changed_before);
}

void follow_suspension(Step& step, Token& token) {
  Job& job = *token.job;
  job.is_parked = (job.state == JobState::ready || job.state == JobState::scheduled) && step.is_suspended(token);
}

bool claim(Step& step, Token& token, Key owner) {
  Job& job = *token.job;
  if (job.state == JobState::running || job.state == JobState::dead || job.is_parked) return false;
  if (job.exclusive) {
    Key& running = step.instance.root().header->exclusive_job;
    if (running != 0) return false;
    running = job.key;
  }
  job.state = JobState::running;
  job.owner = owner;
  ++job.claims;
  step.instance.touch(token);
  return true;
}

void run(Step& step, Token& token) {
  step.cause = step.name_of(token.job->key, token.job->created);
  if (token.job->kind == JobKind::call && !called(step, token, {}, elements::do_work(step, token))) return;
  if (token.job->kind == JobKind::timer) return timers::fire(step, token);
  const JobKind kind = token.job->kind;
  if (kind == JobKind::notice && yield_to_trigger(step, token)) return;
  drop(step, token);
  const Variables carried = std::exchange(token.carried, {});
  switch (kind) {
    case JobKind::enter:
      return step.enter(token);
    case JobKind::notice:
      return;
    case JobKind::resume:
      return step.resume(token);
    case JobKind::deliver:
      return signals::hand_over(step, token, carried);
    case JobKind::broadcast:
      return signals::run_errand(step, token);
    case JobKind::spread:
      return loops::spread(step, token);
    case JobKind::finish:
      try {
        return elements::finish_call(step, token);
      } catch (const BpmnError& error) {
        return faults::raise(step, token, faults::thrown_by(error));
      }
    case JobKind::raise:
      return faults::raise(step, token, faults::from_carried(carried));
    default:
      variables::set_all(step.instance, token, carried, definitions::Reach::transient);
      return step.leave(token);
  }
}

bool called(Step& step, Token& token, const std::vector<VariableWrite>& writes, const Value& result) {
  variables::replay(step.instance, token, writes);
  elements::store_result(step, token, result);
  step.record(Event::Kind::called, token);
  if (token.node->triggerable) {
    if (!triggers::is_answered(token)) {
      token.failed_calls = token.job->failures;
      drop(step, token);
      return false;
    }
    if (token.held->is_report()) return !yield_to_trigger(step, token);
    triggers::apply_held(step, token);
  }
  // What follows may be retried, and must then see the result again.
  if (const std::string* name = elements::transient_result_of(token)) token.carried.emplace(*name, result);
  for (const VariableWrite& write : writes | std::views::reverse) {
    if (write.transient && write.value) token.carried.emplace(write.name, *write.value);
  }
  if (leaves_in_a_job(token)) {
    step.complete(token);
    return false;
  }
  events::disarm(step, token);
  turn_into(step, token, JobKind::leave);
  return true;
}

bool raised(Step& step, Token& token, const std::vector<VariableWrite>& writes, const BpmnError& error) {
  const faults::Thrown thrown = faults::thrown_by(error);
  if (triggers::is_answered(token) || !faults::is_caught(step, token, thrown)) {
    fail(step, token, {(triggers::is_answered(token) ? "" : "nothing catches the ") + faults::describe(thrown)});
    return false;
  }
  variables::replay(step.instance, token, writes);
  step.record(Event::Kind::called, token, faults::describe(thrown));
  token.carried = faults::as_carried(thrown);
  turn_into(step, token, JobKind::raise);
  return true;
}

void fail(Step& step, Token& token, const Failure& failure) {
  Job& job = *token.job;
  job.error = printable(callbacks::without_signature(step, token, failure.error), longest_error);
  const std::string details = printable(callbacks::without_signature(step, token, failure.details), longest_details);
  step.record(Event::Kind::failed, token, details.empty() ? job.error : job.error + '\n' + details);
  if (yield_to_trigger(step, token)) return;
  ++job.failures;
  job.crashes = 0;
  const auto retry = plan_retry(step, token);
  job.retries = failure.retries.value_or(retry.attempts - job.failures);
  if (failure.is_permanent || job.retries <= 0) return bury(step, token);
  const Time due = failure.delay ? step.now + *failure.delay : std::max(retry.next, step.now + failure.least_delay);
  move_to(step, token, JobState::scheduled, due);
}

void release(Step& step, Token& token, const std::string& needs) {
  if (yield_to_trigger(step, token)) return;
  Job& job = move_to(step, token, JobState::ready, step.now);
  if (!needs.empty()) job.lacked = needs;
}

void recover(Step& step, Token& token, bool spares) {
  Job& job = *token.job;
  const bool is_last = ++job.crashes >= most_crashes && !spares;
  job.error = job.worker.empty() ? "the process that ran it died or lost its lease"
                                 : fmt::format("the lock of the worker '{}' ran out", job.worker);
  if (is_last) job.error += fmt::format(", {} times in a row", job.crashes);
  step.record(Event::Kind::failed, token, job.error);
  if (yield_to_trigger(step, token)) return;
  if (is_last) return bury(step, token);
  move_to(step, token, JobState::ready, step.now);
}

void requeue(Step& step, Token& token) {
  reset_attempts(step, move_to(step, token, JobState::ready, step.now));
  step.instance.root().header->spent = 0;
  step.record_repair(Event::Kind::requeued, token);
}

void reschedule(Step& step, Token& token, Time due) {
  move_to(step, token, due > step.now ? JobState::scheduled : JobState::ready, due);
}

bool remove(Step& step, Token& token) {
  const bool has_rival = token.job->kind == JobKind::timer && !events::rivals_of(step.instance, token).empty();
  const bool goes_with_it = token.role == Role::standing || token.is_standby() || has_rival;
  const bool needs_it = token.awaits != Awaits::trigger || token.job->kind == JobKind::call;
  // A loop makes more instances whenever one ends.
  const bool has_instances = token.loop && token.has_active_children();
  const bool is_stuck = !goes_with_it && needs_it && !triggers::is_answered(token) && !has_instances;
  step.record_repair(
      Event::Kind::job_deleted, token,
      is_stuck ? "the execution is stuck until it is resent or moved, or its instance is cancelled" : "");
  token.job->awaits_conditions = false;
  if (yield_to_trigger(step, token)) return false;
  token.deleted_job = token.job->kind;
  token.deleted_job_key = token.job->key;
  token.deleted_job_created = token.job->created;
  token.deleted_job_claims = token.job->claims;
  drop(step, token);
  if (goes_with_it) {
    step.cancel(token, "its job was deleted");
  } else if (token.awaits != Awaits::trigger && !has_instances) {
    triggers::abandon(step, token, "the job before its wait was deleted");
    step.wait(token, Awaits::nothing);
  }
  return is_stuck;
}

}  // namespace sluice::engine::jobs
