// The workloads that call the library.
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <sluice/engine.hpp>
#include <utility>
#include <vector>

#include "mailbox.hpp"
#include "measure.hpp"

namespace sluice::benchmark {
namespace {

constexpr std::string_view key_prefix = "order-";

/// An engine with default options and one model deployed.
class Bench {
 public:
  Bench(Run run, std::string process) : run_(std::move(run)), process_(std::move(process)) {
    engine_->repository().deploy_file(workload_file(process_ + ".bpmn"));
  }

  Engine& engine() { return *engine_; }

  Id start(std::int64_t number) {
    const StartOptions options{.business_key = std::string(key_prefix) + std::to_string(number),
                               .variables = {{"customer", "Ada"}, {"amount", 42}, {"express", true}}};
    return engine_->runtime().start(process_, options).id;
  }
  void trigger(const Id& execution) { engine_->runtime().trigger(execution, {{"status", "ok"}, {"ref", "R-1"}}); }

  /// Measures an operation that takes one instance from its start to its end.
  Figures closed_loop(const std::function<void(std::int64_t)>& operation) {
    engine_->executor().start();
    const Stopwatch stopwatch;
    const Load load = run_clients(run_.clients, run_.seconds, operation);
    Figures figures = finish(stopwatch, load.operations);
    figures[figure::p99] = load.p99_ms;
    return figures;
  }

  /// Stops the clock when no job is left, since a held trigger's instance ends with its job. Closes the engine.
  Figures finish(const Stopwatch& stopwatch, std::int64_t instances, int counted_per_instance = 1) {
    await("the last jobs", [&] { return engine_->management().jobs().count() == 0; });
    Figures figures{{figure::rate, static_cast<double>(instances * counted_per_instance) / stopwatch.seconds()},
                    {figure::resident, resident_mb(::getpid())}};
    engine_.reset();
    figures[figure::stored] = verify_finished(run_.database, instances);
    return figures;
  }

 private:
  Run run_;
  std::string process_;
  std::unique_ptr<Engine> engine_ = std::make_unique<Engine>(Options{.database = run_.database});
};

}  // namespace

Figures triggerable(const Run& run) {
  std::vector<Mailbox> mailboxes(run.clients);
  Bench bench(run, "triggerable");
  bench.engine().handlers().add("request", [&](Task& task) {
    mailboxes[std::stoll(task.business_key().substr(key_prefix.size())) % run.clients].put(task.execution_id());
  });
  return bench.closed_loop([&](std::int64_t number) {
    bench.start(number);
    bench.trigger(mailboxes[number % run.clients].take());
  });
}

Figures receive(const Run& run) {
  Bench bench(run, "receive");
  return bench.closed_loop([&](std::int64_t number) {
    const Id instance = bench.start(number);
    bench.trigger(
        bench.engine().runtime().executions().process_instance_id(instance).activity_id("verify").single().id);
  });
}

Figures straight(const Run& run) {
  Bench bench(run, "straight");
  bench.engine().handlers().add("noop", [](Task&) {});
  return bench.closed_loop([&](std::int64_t number) { bench.start(number); });
}

Figures jobs(const Run& run) {
  constexpr int jobs_per_instance = 5;
  std::atomic<std::int64_t> calls_left;
  Mailbox last_call;
  Bench bench(run, "jobs");
  const auto noop = [&](Task& task) {
    if (--calls_left == 0) last_call.put(task.execution_id());
  };
  bench.engine().handlers().add("noop", noop, {.concurrency = run.clients});
  const Load backlog =
      run_clients(run.clients, run.seconds / jobs_per_instance, [&](std::int64_t number) { bench.start(number); });
  calls_left = backlog.operations * jobs_per_instance;

  const Stopwatch stopwatch;
  bench.engine().executor().start();
  last_call.take();
  return bench.finish(stopwatch, backlog.operations, jobs_per_instance);
}

}  // namespace sluice::benchmark
