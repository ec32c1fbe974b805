#include <algorithm>
#include <sluice/management.hpp>
#include <sluice/messages.hpp>

#include "engine/jobs.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Step;
using engine::Token;
using persistence::Queries;
using runtime::Core;
using runtime::UnitOfWork;

constexpr runtime::Noun a_job{.name = "job", .is_in_instance = false};

/// The token of a job that is in one of these states.
Token& find_job(Core& core, UnitOfWork& unit, const Id& id, std::string_view verb,
                std::initializer_list<JobState> states) {
  Token& token = a_job.token(unit.instance(), core.reader.token_of_job(a_job.parse(id)), id);
  const JobState state = token.job->is_parked ? JobState::suspended : token.job->state;
  if (std::ranges::find(states, state) == states.end()) {
    throw Conflict(fmt::format("job {} is {}, so it cannot be {}", id,
                               state == JobState::dead ? "a dead letter" : to_string(state), verb));
  }
  return token;
}

void change_job(Core& core, const Id& id, std::string_view verb, std::initializer_list<JobState> states,
                const std::function<void(Step&, Token&)>& change) {
  UnitOfWork unit(core, a_job.parse(id).root);
  change(unit.step(), find_job(core, unit, id, verb, states));
  runtime::finish(core, unit);
}

std::size_t change_dead_letters(Core& core, const std::vector<Id>& ids, void (*change)(Step&, Token&)) {
  std::vector<engine::Ref> jobs;
  for (const Id& id : ids) {
    if (const auto ref = engine::Ref::parse(id)) jobs.push_back(*ref);
  }
  const auto place = [](engine::Ref ref) { return std::pair(ref.root, ref.key); };
  std::ranges::sort(jobs, {}, place);
  jobs.erase(std::ranges::unique(jobs, {}, place).begin(), jobs.end());
  std::size_t count = 0;
  runtime::for_each_in_trees(core, jobs, [&](Step& step, engine::Ref job) {
    const Key key = core.reader.token_of_job(job);
    if (key == 0 || step.instance.get(key).job->state != JobState::dead) return;
    change(step, step.instance.get(key));
    ++count;
  }).throw_first();
  return count;
}

}  // namespace

Query<Job> Management::jobs() { return make_query(core_, &Queries::jobs); }

Query<Job> Management::dead_letters() { return jobs().where("state", to_string(JobState::dead)); }

std::vector<JobGroup> Management::group(const Query<Job>& jobs) { return core_.queries.job_groups(jobs.criteria()); }

std::vector<FailedAttempt> Management::attempts(const Id& job_id) {
  return core_.queries.attempts(a_job.parse(job_id));
}

Query<StrayTrigger> Management::stray_triggers() { return make_query(core_, &Queries::stray_triggers); }

Counters Management::counters() const {
  Counters counters = core_.ledger.counters();
  counters.round_trips = core_.database.backend().round_trips();
  return counters;
}

Backlog Management::backlog() {
  const Time now = core_.now();
  Backlog backlog{.waiting_messages = Messages(core_).buffered().where("expired", false).count()};
  for (const auto& [state, count, earliest, due] : core_.queue.tally(now)) {
    if (state == JobState::running) backlog.running_jobs = count;
    if (state == JobState::suspended) backlog.suspended_jobs = count;
    if (state == JobState::dead) backlog.dead_letters = count;
    if (state == JobState::scheduled) backlog.scheduled_jobs = count - due;
    if (state != JobState::ready && state != JobState::scheduled) continue;
    backlog.due_jobs += state == JobState::ready ? count : due;
    backlog.oldest_due = std::max(backlog.oldest_due, now - earliest);
  }
  return backlog;
}

void Management::ping() { core_.queue.next_lock_end(); }

void Management::execute(const Id& job_id) {
  UnitOfWork unit(core_, a_job.parse(job_id).root);
  Token& token = find_job(core_, unit, job_id, "executed", {JobState::ready, JobState::scheduled});
  if (!token.job->topic.empty() || !core_.handlers.topic_of(token.job->handler).empty()) {
    throw Conflict(fmt::format("job {} is for an external worker", job_id));
  }
  for (const std::string& handler : {token.job->handler, token.job->lacked}) {
    if (core_.handlers.can_run(handler)) continue;
    throw MissingHandler(
        fmt::format("job {} needs the handler '{}', which this program does not have", job_id, handler), handler);
  }
  if (!unit.claim(token, nullptr)) {
    throw Conflict(fmt::format("job {} must wait for another exclusive job of its instance", job_id));
  }
  if (const auto error = runtime::run_claims(core_, unit.commit()).first_error) std::rethrow_exception(error);
}

void Management::make_ready(const Id& job_id) { reschedule(job_id, core_.now()); }

void Management::reschedule(const Id& job_id, Time due) {
  change_job(core_, job_id, "rescheduled", {JobState::scheduled},
             [&](Step& step, Token& token) { engine::jobs::reschedule(step, token, due); });
}

void Management::retry(const Id& job_id) {
  change_job(core_, job_id, "requeued", {JobState::dead}, engine::jobs::requeue);
}

std::size_t Management::retry_all(const std::vector<Id>& job_ids) {
  return change_dead_letters(core_, job_ids, engine::jobs::requeue);
}

void Management::delete_job(const Id& job_id) {
  change_job(core_, job_id, "deleted", {JobState::ready, JobState::scheduled, JobState::suspended, JobState::dead},
             engine::jobs::remove);
}

std::size_t Management::delete_dead_letters(const std::vector<Id>& job_ids) {
  return change_dead_letters(core_, job_ids, engine::jobs::remove);
}

}  // namespace sluice
