#pragma once

#include <atomic>
#include <sluice/options.hpp>

#include "persistence/mailbox.hpp"
#include "persistence/nodes.hpp"
#include "persistence/queries/queries.hpp"
#include "persistence/receipts.hpp"
#include "persistence/state_reader.hpp"
#include "persistence/suspensions.hpp"
#include "persistence/variable_index.hpp"
#include "runtime/handler_registry.hpp"
#include "runtime/instance_cache.hpp"
#include "runtime/jobs/chores.hpp"
#include "runtime/jobs/claim.hpp"
#include "runtime/jobs/lease.hpp"
#include "runtime/jobs/picks.hpp"
#include "runtime/jobs/scheduler.hpp"
#include "runtime/jobs/watchdog.hpp"
#include "runtime/jobs/workers.hpp"
#include "runtime/ledger.hpp"
#include "runtime/peers.hpp"
#include "runtime/requests/tickets.hpp"
#include "runtime/requests/waiters.hpp"

namespace sluice::runtime {

namespace triggers {
class Supervisor;
}

/// The parts of one engine.
class Core {
 public:
  explicit Core(Options settings);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  void start_executor();
  void stop_executor();
  /// Tells other nodes which handlers this one's executor has.
  void advertise_handlers();

  Time now() { return options.clock ? options.clock() : database.now(); }
  void log(const LogEntry& entry) const noexcept;
  void log(LogLevel level, std::string message) const noexcept { log({level, std::move(message)}); }

  const Options options;
  persistence::Database database;
  persistence::Keys keys{database};
  persistence::Catalog catalog{database, keys};
  persistence::StateReader reader{database, catalog};
  persistence::Queries queries{database, catalog, [this] { return now(); }};
  persistence::Queue queue{database};
  persistence::Nodes nodes{database};
  persistence::Mailbox mailbox{database};
  persistence::VariableIndex variable_index{database, reader};
  persistence::Receipts receipts{database};
  persistence::Suspensions suspensions{database};
  Tickets tickets{database, options.callback_base};
  Waiters waiters{options.executor.poll_interval};
  Ledger ledger{*this};
  Picks picks;
  HandlerRegistry handlers;
  InstanceCache cache;
  Claims claims;
  /// How many of the workers make the calls of batches.
  std::atomic<int> batch_threads = 0;
  Workers workers;
  Watchdog watchdog;
  Scheduler scheduler;
  Dispatcher dispatcher;
  Lease lease;
  Chores chores{*this};
  Peers peers{*this};
  std::shared_ptr<triggers::Supervisor> start_triggers;

 private:
  std::mutex executor_mutex_;
};

}  // namespace sluice::runtime
