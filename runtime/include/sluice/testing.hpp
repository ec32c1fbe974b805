// A kit for testing processes without a file, a worker thread or a sleep.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <sluice/engine.hpp>
#include <string>
#include <vector>

namespace sluice {

/// An engine on an in-memory database, whose clock stands still until it is advanced and whose jobs run only when
/// asked. Retries have no jitter.
class TestEngine : public Engine {
 public:
  /// The clock starts at 2030-01-01T00:00:00Z. `options.database` may name a file.
  explicit TestEngine(Options options = {});

  /// Moves the clock, and runs nothing.
  void advance(Duration by) { *now_ = now() + by; }
  /// Runs every job that is due, and returns how many.
  std::size_t run_jobs() { return executor().run_due_jobs(); }

  /// Deploys a model from its text.
  DeployResult deploy(std::string xml) { return repository().deploy({{"test.bpmn", std::move(xml)}}); }
  /// The activities at which an instance's tokens stand, sorted. Empty once it has ended.
  std::vector<std::string> waiting_at(const Id& process_instance_id);

 private:
  TestEngine(Options options, std::shared_ptr<std::atomic<Time>> now);

  std::shared_ptr<std::atomic<Time>> now_;
};

}  // namespace sluice
