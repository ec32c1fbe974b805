// Real engines on one real database, with nothing that happens by itself: no executor, no heartbeat and no clock.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <sluice/engine.hpp>
#include <string>

namespace sluice::test::simulation {

class Cluster;

/// One process of the cluster.
class Node {
 public:
  Node(Cluster& cluster, int number);
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  const int number;
  Engine* operator->() { return engine_.get(); }
  Engine& operator*() { return *engine_; }

  /// It dies once it has read the clock this many more times. Every step reads it, so a dead node commits none.
  void die_after(std::optional<int> readings) { readings_left_ = readings; }
  void die() { is_dead_ = true; }
  bool is_dead() const { return is_dead_; }
  /// No call to it may be in progress.
  void restart();
  /// Committed, in all of its lives.
  std::int64_t steps();

  /// As if it had been held up for longer than its lease. It learns of that at its next `beat`.
  void let_lease_run_out();
  void beat();
  /// Puts back the jobs of nodes that have died or lost their lease.
  void recover_jobs();

  /// Its next step reads its instance from the database.
  void empty_cache();
  /// Its next step starts from the instance as it was before `meanwhile`, as if its lock had let that through.
  void overlook(const Id& root, const std::function<void()>& meanwhile);
  /// Starts a new block of keys, so that ids sort alike whatever it has done before.
  void drop_keys();
  /// Of the job that is running at an execution; empty and zero if there is none.
  std::pair<Id, int> running_attempt(const Id& execution);
  /// `rows` is what follows FROM.
  std::int64_t count(const std::string& rows);

 private:
  void open();
  Time read_clock();

  Cluster& cluster_;
  std::optional<int> readings_left_;
  bool is_dead_ = false;
  std::int64_t earlier_steps_ = 0;
  std::unique_ptr<Engine> engine_;
};

/// Node 1 commits every few flow nodes and gives up on a job sooner. Node 2 lacks the handler "rare".
class Cluster {
 public:
  explicit Cluster(std::string location);

  const std::string database;
  Time now = parse_time("2030-01-01");
  /// Stands for every handler.
  std::function<void(Node&, Task&)> handler;
  std::array<Node, 3> nodes{{{*this, 0}, {*this, 1}, {*this, 2}}};
};

}  // namespace sluice::test::simulation
