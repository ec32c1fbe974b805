#pragma once

#include <cstddef>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <string>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

/// What this engine has committed since it was opened.
struct Counters {
  std::int64_t steps = 0;
  std::int64_t instances_started = 0;
  std::int64_t instances_ended = 0;
  std::int64_t triggers = 0;
  std::int64_t failed_attempts = 0;
  std::int64_t dead_letters = 0;
  /// To a PostgreSQL server, for whatever reason.
  std::int64_t round_trips = 0;
};

/// The work that the database holds now.
struct Backlog {
  /// Ready, or scheduled and past their time.
  std::int64_t due_jobs = 0;
  std::int64_t scheduled_jobs = 0;
  std::int64_t running_jobs = 0;
  std::int64_t suspended_jobs = 0;
  std::int64_t dead_letters = 0;
  /// How long the oldest due job has waited.
  Duration oldest_due{};
  std::int64_t waiting_messages = 0;
};

/// Jobs and dead letters. A job keeps its id through every state.
class Management {
 public:
  explicit Management(runtime::Core& core) : core_(core) {}

  /// In any state. Beside Flowable's filters it has `state` (a list of JobState names), `handler`, `errorContains`
  /// (any case) and `ids` (a list).
  Query<Job> jobs();
  /// The jobs whose state is `dead`.
  Query<Job> dead_letters();
  /// The jobs that a query matches, counted by process, activity and error, largest first.
  std::vector<JobGroup> group(const Query<Job>& jobs);
  /// Every failed attempt of a job, oldest first, also those from before it was requeued.
  std::vector<FailedAttempt> attempts(const Id& job_id);

  /// Runs a ready or scheduled job on this thread. If it fails, the attempt is recorded and StepFailed is thrown.
  void execute(const Id& job_id);
  /// Makes a scheduled job ready now.
  void make_ready(const Id& job_id);
  /// Gives a scheduled job another due time.
  void reschedule(const Id& job_id, Time due);

  /// Requeues a dead letter with a full set of attempts.
  void retry(const Id& job_id);
  /// Requeues many, sharing commits. Passes over any that is not a dead letter, and returns how many it requeued.
  std::size_t retry_all(const std::vector<Id>& job_ids);

  /// Deletes a job that is not running. A triggerable task goes on waiting for its trigger; any other token is left
  /// waiting for "nothing", until `Repairs` resends or moves it.
  void delete_job(const Id& job_id);
  /// Deletes many dead letters, as `retry_all` requeues them.
  std::size_t delete_dead_letters(const std::vector<Id>& job_ids);

  Query<StrayTrigger> stray_triggers();

  Counters counters() const;
  /// It takes time in proportion to the waiting messages, and to the scheduled jobs that are past their time.
  Backlog backlog();
  /// Throws StorageError unless the database answers.
  void ping();

 private:
  runtime::Core& core_;
};

/// Runs jobs on worker threads.
class Executor {
 public:
  explicit Executor(runtime::Core& core) : core_(core) {}

  /// Does nothing if it is running. It can be started again after `stop`.
  void start();
  /// Claims no more jobs and waits for running handlers to return, asking them to stop after the grace period. A
  /// handler that throws when asked costs its job no attempt.
  void stop();

  /// Runs every job that is due, and those that follow from them, on this thread, and returns how many. A failure is
  /// recorded on its job and not thrown.
  std::size_t run_due_jobs();

 private:
  runtime::Core& core_;
};

}  // namespace sluice
