#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace sluice::runtime {

/// Threads that start when there is work for which none is free, and end when idle. The dispatcher bounds their number.
class Workers {
 public:
  /// `work` must not throw.
  void submit(std::function<void()> work);
  /// Finishes what has been submitted, and joins every thread.
  void stop();

 private:
  struct Worker {
    std::thread thread;
    std::condition_variable woken;
    bool is_idle = false;
  };

  void run(std::list<Worker>::iterator self);

  std::mutex mutex_;
  std::deque<std::function<void()>> pending_;
  std::list<Worker> workers_;
  /// The last to become idle is the first to be woken, so that the others can time out.
  std::vector<Worker*> idle_;
  /// Each thread that ends joins the one that ended before it.
  std::thread ended_;
  std::condition_variable all_ended_;
  bool is_stopping_ = false;
};

}  // namespace sluice::runtime
