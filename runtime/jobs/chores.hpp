#pragma once

#include <array>
#include <future>
#include <sluice/time.hpp>

namespace sluice::runtime {

class Core;

/// The executor's work that is no job: waiting messages, workers' locks that run out, suspensions with a date, old
/// history and new indexes on variables.
class Chores {
 public:
  explicit Chores(Core& core) : core_(core) {}

  /// Starts those that are due, each on a thread of its own, and returns when the next is. For the scheduler's thread.
  Time start_due();
  void await_all();
  /// On this thread. True if any got on.
  bool run_due();

 private:
  struct Run {
    std::future<void> thread;
    std::atomic<bool> is_busy = false;
    Duration pause{};
  };

  Core& core_;
  std::array<Run, 5> runs_;
};

}  // namespace sluice::runtime
