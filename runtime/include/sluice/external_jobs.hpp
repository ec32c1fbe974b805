#pragma once

#include <functional>
#include <optional>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <stop_token>
#include <string>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

struct Acquisition {
  std::string topic;
  std::string worker;
  Duration lock_duration = std::chrono::minutes(1);
  /// From 1 to 1,000.
  int most = 1;
  /// How long to wait if there is no job.
  Duration wait{};
  /// Ends the wait.
  std::stop_token stop;
  /// Asked before each try, so that nothing is locked for a worker that has hung up.
  std::function<bool()> is_wanted;
};

/// A job that a worker has locked, with what it needs for it.
struct LockedJob {
  Job job;
  Variables variables;
  Variables fields;
  /// The same on each attempt.
  std::string idempotency_key;
  /// Empty unless the task is triggerable or leads to a wait.
  std::string callback_url;
  Trace trace;
};

struct WorkerFailure {
  std::string message;
  /// Kept with the failed attempt.
  std::string details;
  /// The attempts that are left. By default one fewer than before.
  std::optional<int> retries;
  /// By default the task's retry cycle decides, or else it is available again at once.
  std::optional<Duration> retry_after;
};

/// Work that programs in any language fetch by topic. A call on one job is a NotLockOwner unless `worker` has its lock.
class ExternalJobs {
 public:
  explicit ExternalJobs(runtime::Core& core) : core_(core) {}

  /// Locks the oldest jobs of a topic. A lock that runs out frees its job, and the third in a row makes a dead letter.
  std::vector<LockedJob> acquire(const Acquisition& request);
  /// Returns the lock's new end, which is `duration` from now.
  Time extend_lock(const Id& job_id, const std::string& worker, Duration duration);

  // Once these return the outcome is stored. If what follows it fails, that is a failed job of the engine's.

  void complete(const Id& job_id, const std::string& worker, const Variables& variables = {});
  void raise_error(const Id& job_id, const std::string& worker, const std::string& error_code,
                   const Variables& variables = {});
  void fail(const Id& job_id, const std::string& worker, const WorkerFailure& failure);

  /// Gives a job, or all of a worker's jobs, back at no cost.
  void release(const Id& job_id, const std::string& worker);
  void release_all(const std::string& worker);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
