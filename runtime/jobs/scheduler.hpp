#pragma once

#include <condition_variable>
#include <mutex>
#include <sluice/time.hpp>
#include <thread>

namespace sluice::runtime {

class Core;

/// The thread that reads due jobs for the dispatcher. It sleeps until the next due time, and polls only for the jobs
/// that other processes make.
class Scheduler {
 public:
  explicit Scheduler(Core& core) : core_(core) {}

  void start();
  void stop();
  void wake();
  /// A job has been scheduled.
  void wake_at(Time due);

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  /// Until something may be due. `steps` is the count from before the last scan.
  void rest(std::unique_lock<std::mutex>& lock, std::uint64_t steps, Clock::time_point latest);
  /// Returns the next due time.
  Time scan();

  Core& core_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_stopping_ = false;
  bool must_scan_ = false;
  Time next_due_ = Time::max();
  std::thread thread_;
};

}  // namespace sluice::runtime
