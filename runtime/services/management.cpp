#include <algorithm>
#include <sluice/management.hpp>
#include <sluice/messages.hpp>
#include <sluice/repairs.hpp>

#include "engine/jobs.hpp"
#include "persistence/tally.hpp"
#include "runtime/services/jobs.hpp"

namespace sluice {
namespace {

using engine::Token;
using persistence::Queries;
using runtime::a_job;
using runtime::Core;
using runtime::UnitOfWork;

std::size_t change_dead_letters(Core& core, const std::vector<Id>& ids,
                                BulkResult (Repairs::*change)(const Query<Job>&, const BulkOptions&)) {
  Repairs repairs(core);
  const BulkResult result =
      (repairs.*change)(Management(core).jobs().where("ids", Json(Json::Array(ids.begin(), ids.end()))), {});
  if (result.first_error) std::rethrow_exception(result.first_error);
  return static_cast<std::size_t>(result.done);
}

}  // namespace

Token& runtime::find_job(Core& core, UnitOfWork& unit, const Id& id, std::string_view verb,
                         std::initializer_list<JobState> states) {
  Token& token = a_job.token(unit.instance(), core.reader.token_of_job(a_job.parse(id)), id);
  const JobState state = persistence::listed_state(*token.job);
  if (!std::ranges::contains(states, state)) {
    throw Conflict(fmt::format("job {} is {}, so it cannot be {}", id,
                               state == JobState::dead ? "a dead letter" : to_string(state), verb));
  }
  return token;
}

Query<Job> Management::jobs() { return make_query(core_, &Queries::jobs); }

Query<Job> Management::dead_letters() { return jobs().where("state", to_string(JobState::dead)); }

std::vector<JobGroup> Management::group(const Query<Job>& jobs) {
  return core_.queries.job_groups({.filters = jobs.criteria().filters, .variables = jobs.criteria().variables}).records;
}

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
  auto [counts, scheduled_and_due, earliest] = core_.queue.tally(now);
  backlog.running_jobs = counts[JobState::running];
  backlog.suspended_jobs = counts[JobState::suspended];
  backlog.dead_letters = counts[JobState::dead];
  backlog.scheduled_jobs = counts[JobState::scheduled] - scheduled_and_due;
  backlog.due_jobs = counts[JobState::ready] + scheduled_and_due;
  backlog.oldest_due = now - std::min(earliest, now);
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
  UnitOfWork unit(core_, a_job.parse(job_id).root);
  engine::jobs::reschedule(unit.step(), find_job(core_, unit, job_id, "rescheduled", {JobState::scheduled}), due);
  runtime::finish(core_, unit);
}

void Management::retry(const Id& job_id) { Repairs(core_).retry(job_id); }

std::size_t Management::retry_all(const std::vector<Id>& job_ids) {
  return change_dead_letters(core_, job_ids, &Repairs::retry);
}

void Management::delete_job(const Id& job_id) { Repairs(core_).delete_job(job_id); }

std::size_t Management::delete_dead_letters(const std::vector<Id>& job_ids) {
  return change_dead_letters(core_, job_ids, &Repairs::delete_dead_letters);
}

}  // namespace sluice
