// The workloads of a fixed size, which show whether a cost grows with width, age or backlog.
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <mutex>
#include <sluice/engine.hpp>
#include <span>
#include <thread>
#include <vector>

#include "bystander.hpp"
#include "measure.hpp"

namespace sluice::benchmark {
namespace {

using namespace std::chrono_literals;

void deploy_and_run(Engine& engine, std::initializer_list<const char*> models) {
  for (const char* model : models) engine.repository().deploy_file(workload_file(fmt::format("{}.bpmn", model)));
  engine.executor().start();
}

void await_finished(Engine& engine, std::int64_t count) {
  await("instances to finish", [&] { return engine.history().instances().where("finished", true).count() == count; });
}

/// Returns when every branch waits. Past the step budget, jobs create the rest of them.
Id start_fanout(Engine& engine, int width) {
  Id id = engine.runtime().start("fanout", {.variables = {{"width", width}}}).id;
  await("a fan-out", [&] { return engine.management().jobs().process_instance_id(id).list(1).empty(); });
  return id;
}

std::vector<Execution> branches(Engine& engine, const Id& instance, int width) {
  auto waits = engine.runtime().executions().process_instance_id(instance).where("waitsFor", "trigger").list();
  if (std::ssize(waits) != width) throw std::runtime_error(fmt::format("{} of {} branches wait", waits.size(), width));
  return waits;
}

double seconds_to_trigger(Engine& engine, std::span<const Execution> waits) {
  const Stopwatch stopwatch;
  for (const Execution& wait : waits) engine.runtime().trigger(wait.id, {{"status", "ok"}, {"ref", "R-1"}});
  return stopwatch.seconds();
}

/// The clock that timers follow, finer than a Time.
auto wall_clock() { return std::chrono::system_clock::now(); }

void start_timer(Engine& engine, std::chrono::system_clock::duration delay) {
  const Time due = std::chrono::ceil<Duration>(wall_clock() + delay);
  engine.runtime().start("timer", {.variables = {{"due", due}}});
}

}  // namespace

Figures fanout(const Run& run) {
  constexpr int narrow = 100;
  constexpr int wide = 10'000;
  Engine engine({.database = run.database});
  deploy_and_run(engine, {"fanout"});
  const auto wide_waits = branches(engine, start_fanout(engine, wide), wide);

  // The widths take turns, so that a slow spell of the disk falls on both.
  double narrow_seconds = 0;
  double wide_seconds = 0;
  for (int done = 0; done < wide; done += narrow) {
    narrow_seconds += seconds_to_trigger(engine, branches(engine, start_fanout(engine, narrow), narrow));
    wide_seconds += seconds_to_trigger(engine, std::span(wide_waits).subspan(done, narrow));
  }
  await_finished(engine, wide / narrow + 1);
  return {{figure::narrow_trigger, narrow_seconds / wide * 1e6},
          {figure::wide_trigger, wide_seconds / wide * 1e6},
          {figure::width_ratio, wide_seconds / narrow_seconds}};
}

Figures loop(const Run& run) {
  constexpr int rounds = 100'000;
  constexpr int tenth = rounds / 10;
  struct Mark {
    double seconds;
    double resident;
  };
  std::vector<Mark> marks;
  const Stopwatch stopwatch;
  const auto mark = [&] { marks.push_back({stopwatch.seconds(), resident_mb(::getpid())}); };
  std::atomic<int> calls = 0;

  Engine engine({.database = run.database});
  engine.handlers().add("round", [&](Task&) {
    if (calls++ % tenth == 0) mark();
  });
  deploy_and_run(engine, {"loop"});
  engine.runtime().start("loop", {.variables = {{"rounds", rounds}}});
  await("the last round", [&] { return calls >= rounds; });
  // This waits for the last step, so that the last tenth holds a commit as the first does.
  engine.executor().stop();
  await_finished(engine, 1);
  mark();
  if (calls != rounds) throw std::runtime_error(fmt::format("{} rounds ran, not {}", calls.load(), rounds));

  return {{figure::first_rounds, (marks[1].seconds - marks[0].seconds) / tenth * 1e6},
          {figure::last_rounds, (marks[10].seconds - marks[9].seconds) / tenth * 1e6},
          {figure::early_resident, marks[1].resident},
          {figure::resident, marks[10].resident}};
}

Figures bystander(const Run& run) {
  constexpr int width = 50'000;
  Engine engine({.database = run.database});
  engine.handlers().add("noop", [](Task&) {});
  deploy_and_run(engine, {"fanout", "straight"});

  const Stopwatch creation;
  auto wide = std::async(std::launch::async, [&] { return start_fanout(engine, width); });
  const double worst = slowest_bystander_ms(engine, wide, 1ms);
  Figures figures{{figure::worst_bystander, worst},
                  {figure::creation, creation.seconds() * 1e3},
                  {figure::resident, resident_mb(::getpid())}};
  branches(engine, wide.get(), width);
  return figures;
}

Figures timers(const Run& run) {
  constexpr int pending = 100'000;
  constexpr int starters = 32;
  std::mutex mutex;
  std::vector<float> lateness;
  Engine engine({.database = run.database});
  engine.handlers().add("fired", [&](Task& task) {
    const std::chrono::duration<float> late = wall_clock() - task.get<Time>("due");
    const std::lock_guard lock(mutex);
    lateness.push_back(late.count());
  });
  deploy_and_run(engine, {"timer"});
  in_parallel(pending, [&](int) { start_timer(engine, 24h); }, starters);

  const Load due = run_clients(1, run.seconds, [&](std::int64_t) {
    start_timer(engine, 500ms);
    std::this_thread::sleep_for(2ms);
  });
  await("timers to fire", [&] {
    const std::lock_guard lock(mutex);
    return std::ssize(lateness) >= due.operations;
  });
  await_finished(engine, due.operations);
  if (engine.management().jobs().count() != pending) throw std::runtime_error("not every other timer is pending");
  return {{figure::lateness, percentile_ms(lateness, 99)}, {figure::resident, resident_mb(::getpid())}};
}

}  // namespace sluice::benchmark
