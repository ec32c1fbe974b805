// Waiting by real time, which is what files change by.
#pragma once

#include <chrono>
#include <ctime>
#include <sluice/time.hpp>

namespace sluice::runtime::triggers {

using Steady = std::chrono::steady_clock;

inline Duration time_until(Steady::time_point time) { return std::chrono::ceil<Duration>(time - Steady::now()); }

/// Spaces the runs of a chore so that it takes half a percent of a core, however much there is to do.
class Pace {
 public:
  template <class Chore>
  void run_if_due(Chore chore) {
    constexpr int rest_per_work = 200;
    if (Steady::now() < due_) return;
    const auto before = thread_time();
    chore();
    due_ = Steady::now() + (thread_time() - before) * rest_per_work;
  }
  void hurry() { due_ = {}; }

 private:
  static std::chrono::nanoseconds thread_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  Steady::time_point due_;
};

}  // namespace sluice::runtime::triggers
