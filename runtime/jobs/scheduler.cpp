#include "runtime/jobs/scheduler.hpp"

#include "runtime/core.hpp"
#include "runtime/jobs/own_threads.hpp"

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
  Time next = core_.chores.start_due();
  auto lanes = core_.queue.lanes();
  for (const std::string& lane : core_.dispatcher.lanes_with_more()) lanes[lane] = now;
  for (const auto& [lane, first] : lanes) {
    if (persistence::is_for_workers(lane)) {
      if (first <= now) core_.waiters.wake_one(lane);
      next = std::min(next, core_.queue.next_due(lane, now).value_or(next));
      continue;
    }
    const std::size_t wanted = core_.dispatcher.demand(lane);
    if (wanted == 0) continue;
    if (first > now) {
      next = std::min(next, first);
      continue;
    }
    const auto refs = core_.queue.reserve(lane, now, wanted);
    core_.dispatcher.refill(lane, refs, refs.size() >= wanted);
    next = std::min(next, core_.queue.next_due(lane, now).value_or(next));
  }
  return next;
}

void Scheduler::run() {
  employer = &core_.workers;
  bool is_failing = false;
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    must_scan_ = false;
    next_due_ = Time::max();
    lock.unlock();
    const std::uint64_t steps = core_.database.backend().steps();
    Time next = Time::max();
    try {
      next = scan();
      is_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(is_failing, true))
        core_.log(LogLevel::error, std::string("cannot look for jobs: ") + error.what());
    }
    const auto paced = core_.dispatcher.pace();
    lock.lock();
    next_due_ = std::min(next_due_, next);
    rest(lock, steps, paced);
  }
}

void Scheduler::rest(std::unique_lock<std::mutex>& lock, std::uint64_t steps, Clock::time_point latest) {
  // A process can die between its commit and counting it, so now and then the database is asked all the same.
  constexpr int most_quiet_polls = 20;
  const Duration interval = core_.options.executor.poll_interval;
  auto poll_at = Clock::now() + interval;
  for (int quiet_polls = 0; !is_stopping_ && !must_scan_;) {
    const auto now = Clock::now();
    const Duration until_due = next_due_ - core_.now();
    if (until_due <= Duration() || now >= latest) return;
    if (now >= poll_at) {
      if (core_.database.backend().steps() != steps || ++quiet_polls == most_quiet_polls) return;
      poll_at = now + interval;
    }
    woken_.wait_until(lock, std::min({poll_at, latest, now + std::min(until_due, interval)}));
  }
}

}  // namespace sluice::runtime
