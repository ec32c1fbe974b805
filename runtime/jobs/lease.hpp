#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/state/key.hpp"

namespace sluice::runtime {

class Core;

/// This process's place among the nodes that run jobs. One heartbeat renews the lease on all of its jobs, however long
/// they take, and recovers the jobs of nodes that have died.
class Lease {
 public:
  explicit Lease(Core& core) : core_(core) {}

  /// Registers the node and starts the heartbeat the first time. The key changes if the lease is ever lost.
  engine::Key node();
  /// Publishes the handlers that `current` returns. If that fails, the heartbeat tries again.
  void advertise(const std::function<std::vector<std::string>()>& current);
  void stop_heartbeat();
  /// Removes the node, so that nobody has to wait for its lease to run out.
  void leave();

 private:
  void join();
  void publish();
  /// False if there is surely nothing to recover.
  bool beat();
  void run();

  Core& core_;
  std::mutex mutex_;
  std::condition_variable ending_;
  std::atomic<engine::Key> node_ = 0;
  std::vector<std::string> handlers_;
  bool is_published_ = true;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace sluice::runtime
