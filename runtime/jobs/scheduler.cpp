#include "runtime/jobs/scheduler.hpp"

#include "runtime/core.hpp"

namespace sluice::runtime {

void Scheduler::start() {
  is_stopping_ = false;
  thread_ = std::thread([this] { run(); });
}

void Scheduler::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Scheduler::wake() {
  const std::lock_guard lock(mutex_);
  must_scan_ = true;
  woken_.notify_one();
}

void Scheduler::wake_at(Time due) {
  const std::lock_guard lock(mutex_);
  if (due >= next_due_) return;
  next_due_ = due;
  woken_.notify_one();
}

Time Scheduler::scan() {
  const Time now = core_.now();
  Time next = Time::max();
  auto lanes = core_.queue.lanes();
  for (const std::string& lane : core_.dispatcher.lanes_with_more()) lanes[lane] = now;
  for (const auto& [lane, first] : lanes) {
    const std::size_t wanted = core_.dispatcher.demand(lane);
    if (wanted == 0) continue;
    if (first > now) {
      next = std::min(next, first);
      continue;
    }
    const auto refs = core_.queue.due(lane, now, wanted);
    core_.dispatcher.refill(lane, refs, refs.size() >= wanted);
    next = std::min(next, core_.queue.next_due(lane, now).value_or(next));
  }
  return next;
}

void Scheduler::run() {
  using Clock = std::chrono::steady_clock;
  const Duration poll_interval = core_.options.executor.poll_interval;
  bool is_failing = false;
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    must_scan_ = false;
    next_due_ = Time::max();
    lock.unlock();
    Time next = Time::max();
    try {
      next = scan();
      is_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(is_failing, true))
        core_.log(LogLevel::error, std::string("cannot look for jobs: ") + error.what());
    }
    const auto poll_at = std::min(Clock::now() + poll_interval, core_.dispatcher.pace());
    lock.lock();
    next_due_ = std::min(next_due_, next);
    while (!is_stopping_ && !must_scan_) {
      const auto due_at = Clock::now() + std::min(next_due_ - core_.now(), poll_interval);
      if (woken_.wait_until(lock, std::min(poll_at, due_at)) == std::cv_status::timeout) break;
    }
  }
}

}  // namespace sluice::runtime
