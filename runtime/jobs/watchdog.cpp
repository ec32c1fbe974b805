#include "runtime/jobs/watchdog.hpp"

namespace sluice::runtime {

Watchdog::Ticket Watchdog::call_at(Clock::time_point deadline, std::function<void()> expired) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable() && !is_stopping_) thread_ = std::thread([this] { run(); });
  const Ticket ticket{deadline, ++count_};
  watches_.emplace(ticket, std::move(expired));
  if (deadline < sleeps_until_) {
    sleeps_until_ = deadline;
    changed_.notify_one();
  }
  return ticket;
}

Watchdog::Watch::Watch(Watchdog& watchdog, Clock::time_point deadline, std::function<void()> expired)
    : watchdog_(watchdog), ticket_(watchdog.call_at(deadline, std::move(expired))) {}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.watches_.erase(ticket_);
}

void Watchdog::run() {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const auto now = Clock::now();
    if (!watches_.empty() && watches_.begin()->first.first <= now) {
      auto watch = watches_.extract(watches_.begin());
      lock.unlock();
      watch.mapped()();
      watch = {};
      lock.lock();
      continue;
    }
    if (sleeps_until_ <= now) {
      sleeps_until_ = watches_.empty() ? now + std::chrono::hours(1) : watches_.begin()->first.first;
    }
    changed_.wait_until(lock, Clock::time_point(sleeps_until_));
  }
}

void Watchdog::stop() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  changed_.notify_one();
  std::thread thread = std::move(thread_);
  lock.unlock();
  if (thread.joinable()) thread.join();
}

}  // namespace sluice::runtime
