// A bulk retry, while the executor runs what it requeues and another caller starts instances.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <sluice/engine.hpp>
#include <sluice/repairs.hpp>
#include <thread>

#include "bystander.hpp"
#include "cluster.hpp"
#include "measure.hpp"

namespace sluice::benchmark {
namespace {

using namespace std::chrono_literals;

constexpr int dead_letters = 100'000;

/// Until all are requeued, the service takes `latency` to answer.
Figures requeue_for(const std::string& database, Duration latency) {
  std::atomic<Duration> delay = latency;
  std::atomic<bool> is_down = true;
  std::atomic<int> failed = 0;
  std::atomic<int> sent = 0;
  Engine engine({.database = database, .log = [](const LogEntry&) {}});
  engine.handlers().add("noop", [](Task&) {});
  engine.handlers().add("request", [&](Task&) {
    ++(is_down ? failed : sent);
    if (is_down) throw PermanentFailure("the service is down");
    std::this_thread::sleep_for(delay.load());
  });
  for (const char* model : {"triggerable.bpmn", "straight.bpmn"}) engine.repository().deploy_file(workload_file(model));
  engine.executor().start();
  constexpr int starters = 32;
  in_parallel(dead_letters, [&](int) { engine.runtime().start("triggerable"); }, starters);
  const auto dead = engine.management().dead_letters().where("errorContains", "is down");
  await("the dead letters", [&] { return failed == dead_letters && dead.count() == dead_letters; });
  is_down = false;

  auto seconds = std::async(std::launch::async, [&] {
    const Stopwatch stopwatch;
    const std::int64_t done = engine.repairs().retry(dead).done;
    if (done != dead_letters) throw std::runtime_error(fmt::format("{} dead letters were requeued", done));
    return stopwatch.seconds();
  });
  const double worst = slowest_bystander_ms(engine, seconds, 1ms);
  Figures figures{{figure::seconds, seconds.get()}, {figure::worst_bystander, worst}};
  delay = 0ms;
  await("the requeued jobs to run", [&] { return sent == dead_letters; });
  return figures;
}

/// `measure` gets a path that is not in use, and a latency.
Figures for_both_services(const Run& run, Figures (*measure)(const std::string&, Duration)) {
  Figures figures = measure(run.database, 100ms);
  const Figures at_once = measure(run.database + "-at-once", 0ms);
  figures[figure::seconds_at_full_load] = at_once.at(figure::seconds);
  figures[figure::worst_bystander] = std::max(figures.at(figure::worst_bystander), at_once.at(figure::worst_bystander));
  return figures;
}

}  // namespace

Figures requeue(const Run& run) { return for_both_services(run, requeue_for); }

Figures requeue_on_postgresql(const Run& run) {
  return for_both_services(run, [](const std::string& handle, Duration latency) {
    const Cluster cluster(handle);
    return requeue_for(cluster.url(), latency);
  });
}

}  // namespace sluice::benchmark
