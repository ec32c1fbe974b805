#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <sluice/records.hpp>
#include <string>

namespace sluice {

/// How a failed job is tried again, unless its element has a failedJobRetryTimeCycle.
struct RetryPolicy {
  /// In all, the first included.
  int attempts = 3;
  Duration first_delay = std::chrono::seconds(10);
  /// Each delay is this many times the one before, up to `max_delay`.
  double factor = 6;
  Duration max_delay = std::chrono::hours(1);
  /// Each delay is shortened by a random share of itself, up to this one.
  double jitter = 0.1;
};

struct ExecutorOptions {
  /// Worker threads are started as jobs need them, up to this many, and end when idle.
  int max_threads = 512;
  /// How many jobs of one handler run at once, so that a slow service leaves threads for the others.
  int handler_concurrency = 128;
  Duration handler_timeout = std::chrono::minutes(5);
  /// How long after a process dies its jobs are given to another. A live process renews its lease.
  Duration lease = std::chrono::seconds(5);
  /// How often to look for jobs that another process has made ready.
  Duration poll_interval = std::chrono::milliseconds(250);
  /// How long `stop` lets running handlers go on before it asks them to stop.
  Duration shutdown_grace = std::chrono::seconds(5);
};

enum class LogLevel : std::uint8_t { info, warning, error };

/// What does not apply is empty.
struct LogEntry {
  LogLevel level = LogLevel::info;
  std::string message;
  Id process_instance_id;
  Id job_id;
  std::string process_key;
  std::string activity_id;
  std::string trace_id;
};
using Log = std::function<void(const LogEntry&)>;

/// One attempt of a job by this engine, for metrics.
struct JobReport {
  /// Empty for a job that calls none, such as a timer.
  std::string_view handler;
  /// From its due time to its start.
  Duration lateness;
  std::chrono::nanoseconds took;
  bool failed = false;
};

struct Options {
  /// The path of a SQLite file, ":memory:", or a postgresql:// URL in a program that links sluice::postgresql.
  std::string database;
  /// If false, a database that does not exist is a NotFound.
  bool create = true;
  RetryPolicy retry;
  ExecutorOptions executor;
  /// On PostgreSQL, the most connections that read at once. An engine has up to three more.
  int connections = 8;
  /// How long a call waits for a step of the same instance, or for the database, before it throws Busy.
  Duration lock_timeout = std::chrono::seconds(30);
  /// How many flow nodes one step may enter before it commits and goes on as a job.
  int step_budget = 10'000;
  /// How many flow nodes an instance may enter without waiting before its job becomes a dead letter.
  std::int64_t loop_limit = 1'000'000;
  /// What callback URLs begin with, such as "https://flow.example/process-api/callbacks/". It is kept in the database
  /// for engines that leave it unset. Empty means that there are no callback URLs.
  std::optional<std::string> callback_base;
  /// How long the answer to a request with an idempotency key is kept.
  Duration idempotency_retention = std::chrono::hours(24);
  /// How long a message that has expired can still be listed.
  Duration expired_message_retention = std::chrono::days(7);
  /// How long after its end an instance's history is deleted, by the executor. Unset, it is kept for ever.
  std::optional<Duration> history_retention;
  /// Process time. By default the system clock, or on PostgreSQL the server's.
  std::function<Time()> clock;
  /// Told of what no caller sees: failed jobs, lost leases, database trouble. By default, errors go to stderr.
  Log log;
  /// Called from the thread that made the attempt. It must be quick, and must not throw.
  std::function<void(const JobReport&)> on_job;
};

}  // namespace sluice
