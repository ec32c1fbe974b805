#include "runtime/jobs/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "engine/jobs.hpp"
#include "runtime/handler_call.hpp"
#include "runtime/jobs/unserved.hpp"
#include "runtime/unit_of_work.hpp"

namespace sluice::runtime {
namespace {

using engine::Step;
using engine::Token;
using Change = std::function<void(Step&, Token&)>;
namespace jobs = engine::jobs;

void log_about(Core& core, LogLevel level, const persistence::JobRef& ref, std::string message) {
  core.log({.level = level,
            .message = std::move(message),
            .process_instance_id = std::to_string(ref.root),
            .job_id = ref.id()});
}

/// A lock, a full disk, a lost connection or any failure of a commit.
bool may_pass(const StorageError& error) {
  return dynamic_cast<const Busy*>(&error) != nullptr || dynamic_cast<const OutcomeUnknown*>(&error) != nullptr;
}

/// Changes the claimed job in a step, unless the claim no longer holds. Giving up means that the job will run again,
/// so everyone waits out a busy instance for a while, and a worker also a database that is in trouble: for as long as
/// it takes, if the trouble is of a kind that passes.
ClaimList settle(Core& core, Claim& claim, bool is_on_its_thread, const Change& change) {
  constexpr Duration longest_pause = std::chrono::seconds(2);
  constexpr int most_tries = 16;
  Duration pause(20);
  for (int tries = 1;; ++tries, pause = std::min(pause * 2, longest_pause)) {
    try {
      UnitOfWork unit(core, claim.ref.root,
                      {.trace = claim.job.trace,
                       .ending = is_on_its_thread ? &claim : nullptr,
                       .runs_jobs = is_on_its_thread && claim.may_go_on});
      if (Token* token = unit.instance().find(claim.ref.token); claim.holds(token)) change(unit.step(), *token);
      return unit.commit();
    } catch (const StorageError& error) {
      const bool is_busy = dynamic_cast<const Busy*>(&error) != nullptr;
      const bool is_worker = claim.slot && core.dispatcher.is_open();
      if (!(is_worker && may_pass(error)) && (tries >= most_tries || !(is_busy || is_worker))) throw;
      if (pause < longest_pause || tries > most_tries) {
        log_about(core, LogLevel::warning, claim.ref, fmt::format("job {}: {}", claim.ref.id(), error.what()));
      }
      std::this_thread::sleep_for(pause);
      // Each try calls the step's synchronous handlers again, so in a long outage they thin out to one a minute.
      for (int more = std::min(tries - most_tries, 29); more > 0 && core.dispatcher.is_open(); --more) {
        std::this_thread::sleep_for(longest_pause);
      }
    }
  }
}

/// At no cost in attempts, but not at once, since its handler would be called without a pause while reads fail.
void put_off(const Claim& claim, Step& step, Token& token) {
  jobs::release(step, token);
  if (token.job && token.job->key == claim.job.key) jobs::reschedule(step, token, step.now + std::chrono::seconds(1));
}

void record_failure(const Claim& claim, Step& step, Token& token, const std::exception_ptr& error) {
  jobs::Failure failure{message_of(error)};
  try {
    std::rethrow_exception(error);
  } catch (const MissingHandler& missing) {
    return jobs::release(step, token, missing.handler);
  } catch (const StorageError& trouble) {
    // It is from a read on the handler's behalf. What the handler itself throws comes as a HandlerFailed.
    if (may_pass(trouble)) return put_off(claim, step, token);
  } catch (const PermanentFailure&) {
    failure.is_permanent = true;
  } catch (const RetryLater& later) {
    failure.least_delay = std::clamp<Duration>(later.delay, {}, std::chrono::days(1));
  } catch (...) {
    // A handler that was asked to stop has not failed.
    const Interruption reason = claim.interruption;
    const bool was_stopped = reason == Interruption::shutdown || reason == Interruption::lease_lost;
    if (was_stopped) return jobs::release(step, token);
  }
  jobs::fail(step, token, failure);
}

void time_out(Core& core, const std::shared_ptr<Claim>& claim, const std::string& error) {
  claim->interrupt(Interruption::timeout);
  core.workers.submit([&core, claim, error] {
    try {
      run_claims(core, settle(core, *claim, false, [&](Step& step, Token& token) {
                   record_failure(*claim, step, token, std::make_exception_ptr(HandlerFailed(error)));
                 }));
    } catch (const std::exception& failure) {
      log_about(core, LogLevel::error, claim->ref,
                fmt::format("cannot time out job {}: {}", claim->ref.id(), failure.what()));
    }
  });
}

/// A quick service answers before the call's outcome could be committed. So the outcome waits a few milliseconds, on no
/// thread, for the trigger's step to take it along.
void linger(Core& core, const std::shared_ptr<Claim>& claim) {
  // Deadlines are rounded up to whole ticks, so that many share one wake-up.
  using Tick = std::chrono::duration<std::int64_t, std::ratio<2, 1000>>;
  claim->is_lingering = true;
  claim->slot->vacate();
  core.watchdog.call_at(std::chrono::ceil<Tick>(Watchdog::Clock::now()) + Tick(1), [&core, claim] {
    if (claim->interruption == Interruption::cancelled) return;
    core.workers.submit([&core, claim] { run_claims(core, {claim}); });
  });
}

ClaimList run_one(Core& core, const std::shared_ptr<Claim>& claim, std::exception_ptr& error) {
  const std::optional<CallOutcome>& outcome = claim->outcome;
  try {
    if (claim->view) {
      // It may have waited behind other jobs of its thread.
      if (claim->interruption == Interruption::cancelled) return {};
      if (claim->interruption == Interruption::lease_lost) throw HandlerFailed("its lease was lost before it began");
      claim->outcome =
          call_for_job(core, *claim, [&core, claim](const std::string& why) { time_out(core, claim, why); });
      if (claim->slot && claim->may_linger && !outcome->error) {
        linger(core, claim);
        return {};
      }
    }
  } catch (...) {
    error = std::current_exception();
  }
  // The handler's success is stored whether or not what follows it fails.
  const auto goes_on = [&](Step& step, Token& token) {
    if (outcome && outcome->error) return jobs::raised(step, token, outcome->writes, *outcome->error);
    return !outcome || jobs::called(step, token, outcome->writes, outcome->result);
  };
  const Change attempts[] = {
      [&](Step& step, Token& token) {
        mark_unserved_before_timer(core, step, token);
        if (goes_on(step, token)) jobs::run(step, token);
      },
      [&](Step& step, Token& token) {
        if (goes_on(step, token)) record_failure(*claim, step, token, error);
      },
      // It is a conditional event, fired by what the handler set, that fails.
      [&](Step& step, Token& token) {
        if (goes_on(step, token)) record_failure(*claim, step, token, error);
        jobs::leave_conditions_to(step, token, 0);
      },
  };
  for (const Change& change : std::span(attempts).subspan(error ? 1 : 0)) {
    try {
      return settle(core, *claim, true, change);
    } catch (const StorageError&) {
      throw;
    } catch (...) {
      error = std::current_exception();
    }
  }
  // Even storing what the handler set fails.
  return settle(core, *claim, true, [&](Step& step, Token& token) { record_failure(*claim, step, token, error); });
}

void tell_of(Core& core, const JobReport& job) {
  try {
    core.options.on_job(job);
  } catch (...) {
    core.log(LogLevel::error, "on_job threw: " + message_of(std::current_exception()));
  }
}

}  // namespace

RunReport run_claims(Core& core, ClaimList claims) noexcept {
  RunReport report;
  std::ranges::reverse(claims);
  for (; !claims.empty(); ++report.jobs) {
    const std::shared_ptr<Claim> claim = std::move(claims.back());
    claims.pop_back();
    // Processes that signal each other for ever must not keep a caller for ever.
    constexpr std::size_t most_in_a_row = 2000;
    claim->may_go_on = report.jobs < most_in_a_row;
    const bool is_reported = core.options.on_job && !claim->is_lingering;
    const Duration lateness = is_reported ? std::max(core.now() - claim->job.due, Duration()) : Duration();
    const auto began = is_reported ? Watchdog::Clock::now() : Watchdog::Clock::time_point();
    std::exception_ptr error;
    try {
      ClaimList next = run_one(core, claim, error);
      std::move(next.rbegin(), next.rend(), std::back_inserter(claims));
    } catch (...) {
      error = std::current_exception();
      log_about(core, LogLevel::error, claim->ref,
                fmt::format("cannot store the outcome of job {}, so it will run again: {}", claim->ref.id(),
                            message_of(error)));
    }
    if (is_reported) tell_of(core, {claim->job.handler, lateness, Watchdog::Clock::now() - began, error != nullptr});
    if (report.jobs == 0) report.first_error = error;
  }
  return report;
}

void take_lingering_outcome(Core& core, Step& step, Token& token) {
  if (!token.job || token.held) return;
  for (const auto& claim : core.claims.find(token.job->key)) {
    if (!claim->holds(&token)) continue;
    claim->may_linger = false;
    if (claim->is_lingering) jobs::called(step, token, claim->outcome->writes, claim->outcome->result);
  }
}

ClaimList claim_if_due(Core& core, const persistence::JobRef& ref, const std::shared_ptr<Slot>& slot) {
  UnitOfWork unit(core, ref.root, {.is_idle_worker = slot != nullptr});
  bool is_blocked = false;
  if (Token* token = unit.instance().find_with_job(ref.token, ref.job)) {
    const engine::Job& job = *token->job;
    const bool is_due = job.state == JobState::ready || job.due <= unit.step().now;
    const bool is_waiting = (job.state == JobState::ready || job.state == JobState::scheduled) && !job.is_parked;
    if (std::string topic = core.handlers.topic_of(job.handler); is_waiting && !topic.empty()) {
      // A program that does not know of the topic has made it.
      jobs::give_to_workers(unit.step(), *token, std::move(topic));
    } else if (is_due && core.handlers.can_run(job) && !unit.claim(*token, slot)) {
      is_blocked = is_waiting;
    }
  }
  ClaimList claims = unit.commit();
  // Its instance's exclusive job runs in another process. Keeping the slot keeps the rest from being tried in vain.
  if (is_blocked && slot) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return claims;
}

void run_candidate(Core& core, std::shared_ptr<Slot> slot) noexcept {
  const persistence::JobRef ref = slot->ref;
  try {
    ClaimList claims = core.dispatcher.is_open() ? claim_if_due(core, ref, slot) : ClaimList();
    std::exchange(slot, nullptr)->claimed();
    run_claims(core, std::move(claims));
  } catch (const std::exception& error) {
    log_about(core, LogLevel::error, ref, fmt::format("cannot claim job {}: {}", ref.id(), error.what()));
    // The job can be found again as soon as its slot is free, and a database that is down must not be spun on. But
    // nothing has been committed, so no poll would bring the scheduler to look.
    const Duration interval = core.options.executor.poll_interval;
    std::this_thread::sleep_for(interval);
    slot.reset();
    core.scheduler.wake_at(core.now() + 2 * interval);
  }
}

}  // namespace sluice::runtime
