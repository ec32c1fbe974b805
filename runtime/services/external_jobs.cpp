#include "engine/external_jobs.hpp"

#include <set>
#include <sluice/external_jobs.hpp>
#include <thread>

#include "engine/callbacks.hpp"
#include "engine/elements/elements.hpp"
#include "engine/jobs.hpp"
#include "runtime/jobs/recovery.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Step;
using engine::Token;
using persistence::JobRef;
using runtime::Core;
using runtime::UnitOfWork;
namespace jobs = engine::jobs;

constexpr runtime::Noun an_external_job{"external job"};

void check_worker(const std::string& worker) {
  if (runtime::checked("a worker's id", worker).empty()) throw InvalidArgument("a worker needs an id");
}

void check_lock(Duration duration) {
  runtime::check_duration("a lock's duration", duration);
  if (duration == Duration::zero()) throw InvalidArgument("a lock must last at least a millisecond");
}

LockedJob describe(Step& step, Token& token) {
  const engine::Job& job = *token.job;
  engine::Instance& tree = step.instance;
  return {.job = {.id = tree.id(job.key),
                  .state = job.state,
                  .type = std::string(job_type(token)),
                  .handler = job.handler,
                  .process_instance_id = tree.id(token.instance),
                  .execution_id = tree.id(token.key),
                  .definition_id = token.definition->id,
                  .process_key = token.definition->process->key,
                  .business_key = tree.get(token.instance).header->business_key,
                  .activity_id = token.node->id,
                  .activity_name = token.node->name,
                  .retries = job.retries,
                  .error = job.error,
                  .created = job.created,
                  .due = job.due,
                  .owner = job.worker,
                  .lease_end = job.due,
                  .topic = job.topic},
          .variables = engine::external_jobs::inputs(step, token),
          .fields = engine::elements::call_of(step, token, {}).fields,
          .idempotency_key = step.name_of(job.key, job.created),
          .callback_url = engine::callbacks::url(step, token),
          .trace = job.trace};
}

/// Locks what it can of these, up to a size that one answer can bear.
runtime::Misses lock_jobs(Core& core, const Acquisition& request, const std::vector<JobRef>& refs,
                          std::vector<LockedJob>& locked) {
  constexpr std::size_t most_bytes = std::size_t{8} << 20U;
  std::size_t bytes = 0;
  std::map<Key, LockedJob> found;
  auto misses = runtime::for_each_job(core, refs, runtime::IfBusy::skip, [&](Step& step, Token& token) {
    if (bytes >= most_bytes) return;
    if (!engine::external_jobs::lock(step, token, request.worker, step.now + request.lock_duration)) return;
    try {
      const LockedJob& job = found.emplace(token.job->key, describe(step, token)).first->second;
      for (const auto& [name, value] : job.variables) bytes += sizeof value + name.size() + value.text().size();
    } catch (const StorageError&) {
      throw;
    } catch (const Error& error) {
      jobs::fail(step, token, {error.what()});
    }
  });
  for (const JobRef& ref : refs) {
    const auto job = found.find(ref.job);
    if (job != found.end() && !misses.failed.contains(ref.root)) locked.push_back(std::move(job->second));
  }
  if (bytes >= most_bytes) core.waiters.wake_one(persistence::lane_of_topic(request.topic));
  return misses;
}

/// One look at a topic. It passes over an instance that is in a step, so that a slow one blocks no others, and then
/// returns true.
bool look(Core& core, const Acquisition& request, const std::string& lane, std::vector<LockedJob>& locked) {
  runtime::expire_locks(core);
  const auto most = static_cast<std::size_t>(request.most);
  bool was_busy = false;
  std::set<Key> passed_over;
  runtime::Picks::Hand hand(core.picks);
  for (std::size_t beyond = 1; locked.empty();) {
    const std::size_t limit = most + core.picks.size() + beyond;
    auto due = core.queue.due(lane, core.now(), limit);
    const bool is_all = due.size() < limit;
    std::erase_if(due, [&](const JobRef& ref) { return passed_over.contains(ref.root); });
    const auto [refs, has_more] = hand.pick(due, most);
    if (refs.empty() && is_all) break;
    if (has_more) core.waiters.wake_one(lane);
    const auto misses = lock_jobs(core, request, refs, locked);
    was_busy |= !misses.skipped.empty();
    passed_over.insert(misses.skipped.begin(), misses.skipped.end());
    for (const auto& [root, error] : misses.failed) passed_over.insert(root);
    if (refs.empty()) beyond *= 4;
  }
  return was_busy;
}

Token& own_job(Core& core, UnitOfWork& unit, const Id& id, const std::string& worker) {
  Token& token = an_external_job.token(unit.instance(), core.reader.token_of_job(an_external_job.parse(id)), id);
  if (token.job->topic.empty() || token.job->state == JobState::dead) an_external_job.not_found(id);
  if (token.job->worker != worker) {
    throw NotLockOwner(fmt::format("'{}' does not hold the lock on job {}{}", printable(worker, 255), id,
                                   token.job->worker.empty() ? "; nobody does" : ""));
  }
  unit.step().trace = token.job->trace;
  return token;
}

/// `change` returns true if the job now stands for what follows its task.
void report(Core& core, const Id& id, const std::string& worker, const std::function<bool(Step&, Token&)>& change) {
  check_worker(worker);
  runtime::accept(core, an_external_job.parse(id).root, {}, [&](UnitOfWork& unit, bool goes_on) {
    Token& token = own_job(core, unit, id, worker);
    Step& step = unit.step();
    const bool can_leave = change(step, token);
    if (goes_on && !step.is_suspended(token)) {
      if (can_leave) jobs::run(step, token);
      return;
    }
    if (can_leave) {
      jobs::release(step, token);
      token.job->immediate = true;
    }
    jobs::leave_conditions_to(step, token, 0);
  });
}

}  // namespace

std::vector<LockedJob> ExternalJobs::acquire(const Acquisition& request) {
  using Clock = runtime::Waiters::Clock;
  constexpr int largest_batch = 1000;
  check_worker(request.worker);
  check_lock(request.lock_duration);
  runtime::check_duration("the time to wait", request.wait);
  if (runtime::checked_key("a topic", request.topic).empty()) throw InvalidArgument("give a topic");
  if (request.most < 1 || request.most > largest_batch) {
    throw InvalidArgument(fmt::format("a worker can take 1 to {} jobs at once", largest_batch));
  }
  const std::string lane = persistence::lane_of_topic(request.topic);
  const auto deadline = Clock::now() + request.wait;
  if (request.wait > Duration()) core_.peers.listen();
  runtime::Waiters::Place place(core_.waiters, lane);
  std::vector<LockedJob> locked;
  // Most steps are over within a few milliseconds, so even a caller that does not wait gives them that long.
  constexpr Duration longest_pause(16);
  for (Duration pause(1);;) {
    if (request.is_wanted && !request.is_wanted()) {
      core_.waiters.wake_one(lane);
      return locked;
    }
    const bool was_busy = look(core_, request, lane, locked);
    if (!locked.empty()) return locked;
    if (was_busy && pause <= longest_pause) {
      std::this_thread::sleep_for(std::exchange(pause, pause * 2));
    } else if (place.wait(deadline, request.stop)) {
      pause = Duration(1);
    } else {
      return locked;
    }
  }
}

Time ExternalJobs::extend_lock(const Id& job_id, const std::string& worker, Duration duration) {
  check_lock(duration);
  Time end;
  report(core_, job_id, worker, [&](Step& step, Token& token) {
    token.job->due = end = step.now + duration;
    step.instance.touch(token);
    return false;
  });
  return end;
}

void ExternalJobs::complete(const Id& job_id, const std::string& worker, const Variables& variables) {
  report(core_, job_id, worker, [&](Step& step, Token& token) {
    return jobs::called(step, token, engine::external_jobs::writes_of(step, token, variables, true), {});
  });
}

void ExternalJobs::raise_error(const Id& job_id, const std::string& worker, const std::string& error_code,
                               const Variables& variables) {
  const BpmnError error(runtime::checked("an error code", error_code));
  report(core_, job_id, worker, [&](Step& step, Token& token) {
    return jobs::raised(step, token, engine::external_jobs::writes_of(step, token, variables, false), error);
  });
}

void ExternalJobs::fail(const Id& job_id, const std::string& worker, const WorkerFailure& failure) {
  if (failure.retry_after) runtime::check_duration("the time until a retry", *failure.retry_after);
  report(core_, job_id, worker, [&](Step& step, Token& token) {
    jobs::fail(step, token,
               {.error = failure.message.empty() ? fmt::format("the worker '{}' failed", worker) : failure.message,
                .details = failure.details,
                .retries = failure.retries,
                .delay = failure.retry_after});
    return false;
  });
}

void ExternalJobs::release(const Id& job_id, const std::string& worker) {
  report(core_, job_id, worker, [](Step& step, Token& token) {
    jobs::release(step, token);
    return false;
  });
}

void ExternalJobs::release_all(const std::string& worker) {
  check_worker(worker);
  runtime::for_each_job(core_, core_.queue.locked_by(worker), runtime::IfBusy::wait, [&](Step& step, Token& token) {
    if (token.job->worker == worker) jobs::release(step, token);
  }).throw_first();
}

}  // namespace sluice
