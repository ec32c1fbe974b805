#include "runtime/core.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <future>

#include "persistence/retention.hpp"
#include "runtime/jobs/mail.hpp"
#include "runtime/jobs/own_threads.hpp"
#include "runtime/jobs/runner.hpp"

namespace sluice::runtime {
namespace {

Options completed(Options options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw InvalidArgument(fmt::format("options: {}", rule));
  };
  constexpr Duration zero{};
  constexpr Duration century = std::chrono::years(100);
  const RetryPolicy& retry = options.retry;
  const ExecutorOptions& executor = options.executor;
  require(retry.attempts >= 1, "retry attempts must be at least 1");
  require(retry.factor >= 1, "the retry factor must be at least 1");
  require(retry.jitter >= 0 && retry.jitter <= 1, "the retry jitter must be from 0 to 1");
  require(executor.max_threads >= 1 && executor.handler_concurrency >= 1, "the executor needs at least one thread");
  require(executor.lease >= std::chrono::milliseconds(50), "the lease must be at least 50 ms");
  require(executor.poll_interval > zero && executor.handler_timeout > zero,
          "the poll interval and the handler timeout must be positive");
  require(options.step_budget >= 1 && options.loop_limit >= 1, "the step budget and the loop limit must be positive");
  for (const Duration each :
       {retry.first_delay, retry.max_delay, executor.handler_timeout, executor.lease, executor.poll_interval,
        executor.shutdown_grace, options.lock_timeout, options.idempotency_retention, options.expired_message_retention,
        options.history_retention.value_or(zero)}) {
    require(each >= zero && each <= century, "every duration must be from zero to 100 years");
  }
  require(options.connections >= 1, "there must be at least one connection");
  if (!options.log) {
    options.log = [](const LogEntry& entry) {
      if (entry.level == LogLevel::error) fmt::print(stderr, "sluice: {}\n", entry.message);
    };
  }
  return options;
}

}  // namespace

Core::Core(Options settings)
    : options(completed(std::move(settings))),
      database({options.database, options.create, options.lock_timeout, options.executor.lease, options.connections}),
      scheduler(*this),
      dispatcher(
          options.executor, handlers, database.backend().is_remote(),
          [this](std::shared_ptr<Slot> slot) {
            workers.submit([this, slot = std::move(slot)]() mutable { run_candidate(*this, std::move(slot)); });
          },
          [this] { scheduler.wake(); }),
      lease(*this) {
  if (options.history_retention) persistence::Retention(database, catalog).prepare();
}

// NOLINTNEXTLINE(bugprone-exception-escape): ~Engine has ruled out the thread on which stop_executor throws
Core::~Core() {
  stop_executor();
  peers.stop();
  watchdog.stop();
  lease.stop_heartbeat();
  workers.stop();
  lease.leave();
}

void Core::start_executor() {
  if (employer == &workers) {
    if (dispatcher.is_open()) return;
    throw ReentrantCall("the executor cannot be started by one of its own threads while it stops");
  }
  {
    const std::lock_guard lock(executor_mutex_);
    if (dispatcher.is_open()) return;
    lease.node();
    dispatcher.open();
    scheduler.start();
    peers.listen();
  }
  advertise_handlers();
}

void Core::stop_executor() {
  if (employer == &workers) {
    throw ReentrantCall("the executor cannot be stopped by one of its own threads, which it would wait for");
  }
  const std::lock_guard lock(executor_mutex_);
  if (!dispatcher.is_open()) return;
  dispatcher.close();
  scheduler.stop();
  // Deferred only if the system has no thread to spare.
  const std::future<void> chores_ended =
      std::async(std::launch::async | std::launch::deferred, [this] { chores.await_all(); });
  const auto is_idle_within = [&](Duration patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    return dispatcher.wait_until_idle(patience) && chores_ended.wait_until(deadline) != std::future_status::timeout;
  };
  constexpr Duration round(100);
  constexpr int rounds_until_complaint = 20;
  // Again and again, because a claim that was being committed at the time is not reached by the first round.
  for (int rounds = 0; !is_idle_within(rounds == 0 ? options.executor.shutdown_grace : round); ++rounds) {
    claims.interrupt_all(Interruption::shutdown);
    claims.interrupt(mail_claim, Interruption::shutdown);
    if (rounds == rounds_until_complaint) {
      log(LogLevel::error, "the executor cannot stop yet: a handler was asked to stop, and has not returned");
    }
  }
  chores_ended.wait();
  advertise_handlers();
}

void Core::advertise_handlers() {
  lease.advertise([this] { return dispatcher.is_open() ? handlers.names() : std::vector<std::string>(); });
}

void Core::log(const LogEntry& entry) const noexcept {
  try {
    options.log(entry);
  } catch (...) {
    std::fputs("sluice: the log function threw\n", stderr);
  }
}

}  // namespace sluice::runtime
