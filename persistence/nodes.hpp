// How the processes that run jobs show each other that they are alive.
#pragma once

#include <string>
#include <vector>

#include "persistence/queue.hpp"

namespace sluice::persistence {

class Nodes {
 public:
  explicit Nodes(Database& database) : database_(database) {}

  void add(engine::Key node, const std::string& name, Duration lease);
  struct Renewal {
    /// False if the node has been given up for dead.
    bool is_alive = false;
    /// Some job is running, or some lease has ended.
    bool has_work_to_reap = false;
  };
  Renewal renew(engine::Key node, Duration lease);
  void set_handlers(engine::Key node, const std::vector<std::string>& handlers);
  /// Those of every live node.
  std::vector<std::string> handlers();
  void remove(engine::Key node);

  struct Running {
    JobRef ref;
    engine::Key owner;
  };
  /// Gives up the nodes other than `self` whose lease has ended, and returns the running jobs of dead nodes and of
  /// `self`.
  std::vector<Running> reap(engine::Key self);

 private:
  Database& database_;
};

}  // namespace sluice::persistence
