// The workloads that call the library.
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <sluice/engine.hpp>
#include <utility>
#include <vector>

#include "cluster.hpp"
#include "mailbox.hpp"
#include "measure.hpp"

namespace sluice::benchmark {
namespace {

constexpr int batch_size = 1000;

StartOptions options_of(std::int64_t number) {
  return {.business_key = std::string(key_prefix) + std::to_string(number),
          .variables = {{"customer", "Ada"}, {"amount", 42}, {"express", true}}};
}

Variables answer() { return {{"status", "ok"}, {"ref", "R-1"}}; }

/// An engine with default options and one model deployed.
class Bench {
 public:
  Bench(Run run, std::string process) : run_(std::move(run)), process_(std::move(process)) {
    engine_->repository().deploy_file(workload_file(process_ + ".bpmn"));
    earlier_ = engine_->history().instances().where("finished", true).count();
  }

  Engine& engine() { return *engine_; }
  int clients() const { return run_.clients; }
  std::int64_t finished_earlier() const { return earlier_; }

  Id start(std::int64_t number) { return engine_->runtime().start(process_, options_of(number)).id; }
  std::vector<CallResult<ProcessInstance>> start_batch(std::int64_t first) {
    std::vector<StartCall> starts;
    starts.reserve(batch_size);
    for (int i = 0; i < batch_size; ++i) starts.push_back({.process_key = process_, .options = options_of(first + i)});
    return engine_->runtime().start_all(starts);
  }
  void trigger(const Id& execution) { engine_->runtime().trigger(execution, answer()); }
  void await_jobs() {
    await("the last jobs", [&] { return engine_->management().jobs().count() == 0; });
  }

  /// Runs instances that are not measured, and returns how many.
  std::int64_t warm_up(double seconds, const std::function<void(std::int64_t)>& operation) {
    const std::int64_t count = run_clients(run_.clients, seconds, operation).operations;
    earlier_ += count;
    round_trips_before_ = engine_->management().counters().round_trips;
    return count;
  }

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
    await_jobs();
    Figures figures{{figure::rate, static_cast<double>(instances * counted_per_instance) / stopwatch.seconds()},
                    {figure::resident, resident_mb(::getpid())}};
    if (const std::int64_t trips = engine_->management().counters().round_trips - round_trips_before_; trips > 0) {
      figures[figure::instances] = static_cast<double>(instances);
      figures[figure::round_trips] = static_cast<double>(trips) / static_cast<double>(instances);
    }
    engine_.reset();
    figures[figure::stored] = verify_finished(run_.database, earlier_ + instances);
    return figures;
  }

 private:
  Run run_;
  std::string process_;
  std::int64_t earlier_ = 0;
  std::int64_t round_trips_before_ = 0;
  std::unique_ptr<Engine> engine_ = std::make_unique<Engine>(Options{.database = run_.database});
};

/// The `triggerable` model, whose handler hands each execution id to the client that started it.
class CallOut : public Bench {
 public:
  explicit CallOut(const Run& run) : Bench(run, "triggerable") {
    engine().handlers().add("request", [mailboxes = mailboxes_](Task& task) {
      mailboxes->at(std::stoull(task.business_key().substr(key_prefix.size())) % mailboxes->size())
          .put(task.execution_id());
    });
  }

  /// Starts an instance and answers it.
  std::function<void(std::int64_t)> operation() {
    return [this](std::int64_t number) {
      start(key_of(number));
      trigger(mailboxes_->at(number % mailboxes_->size()).take());
    };
  }
  /// So that the next run's business keys are new.
  void skip(std::int64_t rounds) { skipped_ += rounds * clients(); }
  /// So that its business keys lie anywhere among the first `count`.
  void scatter(std::int64_t count) { rounds_to_scatter_over_ = count / clients(); }

 private:
  /// A key still tells which client it is of.
  std::int64_t key_of(std::int64_t number) const {
    if (rounds_to_scatter_over_ == 0) return number + skipped_;
    constexpr std::int64_t prime = 7919;
    return (number / clients() * prime % rounds_to_scatter_over_ * clients()) + (number % clients());
  }

  std::shared_ptr<std::vector<Mailbox>> mailboxes_ = std::make_shared<std::vector<Mailbox>>(clients());
  std::int64_t skipped_ = 0;
  std::int64_t rounds_to_scatter_over_ = 0;
};

/// Measures after `earlier` instances have been run in the same way.
Figures call_out_on_postgresql(Run run, std::int64_t earlier) {
  const Cluster cluster(run.database);
  run.database = cluster.url();
  CallOut bench(run);
  bench.engine().executor().start();
  // The first second makes the connections and plans.
  do {
    bench.skip(bench.warm_up(1, bench.operation()));
  } while (bench.finished_earlier() < earlier);
  const double wal_before = cluster.wal_bytes();
  Figures figures = bench.closed_loop(bench.operation());
  figures[figure::wal] = (cluster.wal_bytes() - wal_before) / figures.at(figure::instances);
  figures[figure::stored] =
      cluster.stored_bytes() / (figures.at(figure::instances) + static_cast<double>(bench.finished_earlier()));
  return figures;
}

/// Leaves instances of `triggerable` whose requests have been sent and get no answer.
void leave_waiting(const Run& run, std::int64_t count) {
  Bench bench(run, "triggerable");
  bench.engine().handlers().add("request", [](Task&) {});
  bench.engine().executor().start();
  for (std::int64_t first = 0; first < count; first += batch_size) bench.start_batch(first);
  bench.await_jobs();
  if (bench.engine().runtime().instances().count() != count) throw std::runtime_error("not all instances are waiting");
}

}  // namespace

Figures triggerable(const Run& run) {
  CallOut bench(run);
  return bench.closed_loop(bench.operation());
}

Figures waiting(const Run& run) {
  constexpr std::int64_t count = 1'000'000;
  leave_waiting(run, count);
  constexpr int turns = 3;
  double alone = 0;
  double beside = 0;
  double scattered = 0;
  Figures figures;
  for (int turn = 0; turn < turns; ++turn) {
    alone += triggerable({run.database + std::to_string(turn), run.clients, run.seconds}).at(figure::rate);
    CallOut among_them(run);
    among_them.scatter(count);
    scattered += among_them.closed_loop(among_them.operation()).at(figure::rate);
    CallOut bench(run);
    bench.skip((turn + 1) * count);
    figures = bench.closed_loop(bench.operation());
    beside += figures.at(figure::rate);
  }
  figures.erase(figure::stored);
  figures[figure::rate] = beside / turns;
  figures[figure::beside_waiting] = beside / alone * 100;
  figures[figure::with_scattered_keys] = scattered / alone * 100;
  return figures;
}

Figures postgresql(const Run& run) { return call_out_on_postgresql(run, 0); }

Figures million(const Run& run) {
  // Long enough to hold one of autovacuum's rounds.
  constexpr double seconds = 60;
  return call_out_on_postgresql({run.database, run.clients, seconds}, 1'000'000);
}

Figures receive(const Run& run) {
  Bench bench(run, "receive");
  return bench.closed_loop([&](std::int64_t number) {
    const Id instance = bench.start(number);
    bench.trigger(
        bench.engine().runtime().executions().process_instance_id(instance).activity_id("verify").single().id);
  });
}

Figures batch(const Run& run) {
  Bench bench(run, "receive");
  const Stopwatch stopwatch;
  std::int64_t instances = 0;
  for (; stopwatch.seconds() < run.seconds; instances += batch_size) {
    std::vector<TriggerCall> triggers;
    for (const auto& started : bench.start_batch(instances)) {
      triggers.push_back({Wait{.process_instance_id = started.get().id, .activity_id = "verify"}, answer()});
    }
    bench.engine().runtime().trigger_all(triggers);
  }
  return bench.finish(stopwatch, instances);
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
