#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

namespace sluice::runtime {

/// Calls back, on its own thread, when a deadline passes.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;
  using Ticket = std::pair<Clock::time_point, std::uint64_t>;

  /// Withdraws its callback when destroyed, but does not wait for one that has started.
  class Watch {
   public:
    Watch(Watchdog& watchdog, Clock::time_point deadline, std::function<void()> expired);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

   private:
    Watchdog& watchdog_;
    Ticket ticket_;
  };

  Ticket call_at(Clock::time_point deadline, std::function<void()> expired);
  void stop();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Ticket, std::function<void()>> watches_;
  std::uint64_t count_ = 0;
  /// It is not woken for a later deadline, nor when a watch is withdrawn, so a quick handler costs it nothing.
  Clock::time_point sleeps_until_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sluice::runtime
