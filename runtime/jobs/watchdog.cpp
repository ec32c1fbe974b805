#include "runtime/jobs/watchdog.hpp"

namespace sluice::runtime {

Watchdog::Watch::Watch(Watchdog& watchdog, Clock::time_point deadline, std::function<void()> expired)
    : watchdog_(watchdog) {
  const std::lock_guard lock(watchdog.mutex_);
  if (!watchdog.thread_.joinable() && !watchdog.is_stopping_) {
    watchdog.thread_ = std::thread([&watchdog] { watchdog.run(); });
  }
  key_ = {deadline, ++watchdog.count_};
  watchdog.watches_.emplace(key_, std::move(expired));
  if (deadline < watchdog.sleeps_until_) {
    watchdog.sleeps_until_ = deadline;
    watchdog.changed_.notify_one();
  }
}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.watches_.erase(key_);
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
