#pragma once

#include <sluice/options.hpp>

#include "persistence/queries/queries.hpp"
#include "persistence/state_reader.hpp"
#include "runtime/handler_registry.hpp"
#include "runtime/instance_cache.hpp"
#include "runtime/jobs/claim.hpp"
#include "runtime/jobs/lease.hpp"
#include "runtime/jobs/scheduler.hpp"
#include "runtime/jobs/watchdog.hpp"
#include "runtime/jobs/workers.hpp"

namespace sluice::runtime {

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

  Time now() const { return options.clock(); }
  void log(LogLevel level, const std::string& message) const noexcept;

  const Options options;
  persistence::Database database;
  persistence::Keys keys{database};
  persistence::Catalog catalog{database, keys};
  persistence::StateReader reader{database, catalog};
  persistence::Queries queries{database, catalog};
  persistence::Queue queue{database};
  HandlerRegistry handlers;
  InstanceCache cache;
  Claims claims;
  Workers workers;
  Watchdog watchdog;
  Scheduler scheduler;
  Dispatcher dispatcher;
  Lease lease;

 private:
  std::mutex executor_mutex_;
};

}  // namespace sluice::runtime
