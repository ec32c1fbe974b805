#pragma once

#include <condition_variable>
#include <future>

#include "runtime/triggers/installed.hpp"
#include "runtime/triggers/inventory.hpp"
#include "runtime/triggers/run.hpp"

namespace sluice::runtime::triggers {

/// Keeps what runs on this node in step with the inventory and with the database. In each round it takes over the
/// triggers that have no live owner, starts and stops runs, and reports on those that it owns.
class Supervisor {
 public:
  explicit Supervisor(Core& core)
      : service(core), inventory(core), callbacks(core), core_(core), store_(core.database) {}
  ~Supervisor() { shut_down(); }

  void start();
  void shut_down();
  /// Makes a round now. It gives up waiting after a few seconds, since the caller may be a trigger that is to stop.
  void catch_up();
  /// False, without a round, unless the triggers have been started.
  bool catch_up_if_running();

  Secrets secrets();
  void set_secrets(Secrets secrets);
  std::shared_ptr<const Installed> installed();

  StartTriggers service;
  Inventory inventory;
  ResultCallbacks callbacks;

 private:
  using Entries = std::map<std::string, Entry>;
  using Rows = std::map<std::string, persistence::TriggerRow>;

  void loop(const std::stop_token& stop);
  void wake();
  /// Logs what goes wrong. False if there is nothing to look after.
  bool try_round(bool runs);
  /// Writes what the entries say to the rows that `node` has or can have, and returns all rows.
  Rows declare(const Entries& entries, engine::Key node);
  void tend(const Entries& entries, const Rows& rows, engine::Key node);
  void end_runs(const std::function<bool(const std::string& name, const Run&)>& is_over);

  Core& core_;
  persistence::TriggerStore store_;

  /// Held to start or end the thread, and for a round without it.
  std::mutex life_;
  // Only a round uses these.
  std::map<std::string, Run> runs_;
  /// Each stops on a thread of its own, so that one which hangs holds up only its own restart.
  std::map<std::string, std::future<void>> ending_;
  engine::Key node_ = 0;
  std::string last_failure_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Secrets secrets_;
  std::shared_ptr<const Installed> installed_ = std::make_shared<Installed>();
  bool is_running_ = false;
  std::int64_t rounds_asked_ = 0;
  std::int64_t rounds_done_ = 0;
  std::jthread thread_;
};

}  // namespace sluice::runtime::triggers
