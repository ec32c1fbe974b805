// Many instances: what reaches all of them at once, and what finds one among them.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "actions.hpp"
#include "bystander.hpp"

namespace sluice::benchmark {
namespace {

using namespace actions;
using namespace std::chrono_literals;

/// Times `work`, while another caller starts small instances.
void beside_bystander(Trial& trial, const std::string& name, const std::function<void()>& work) {
  auto done = std::async(std::launch::async, work);
  double resident = 0;
  const auto watch_memory = [&] { resident = std::max(resident, resident_mb(::getpid())); };
  const double slowest = slowest_bystander_ms(trial.engine(), done, 10ms, watch_memory);
  done.get();
  if (trial.interface() != Interface::embedded) return;
  trial.note(name + "/slowest_bystander", "ms", slowest);
  trial.note(name + "/memory", "mb", resident);
}

void deploy_with_bystander(Engine& engine, const char* model) {
  engine.handlers().add("noop", [](Task&) {});
  for (const char* file : {model, "straight.bpmn"}) engine.repository().deploy_file(workload_file(file));
}

/// Each finds one instance among all.
void time_single_calls(Trial& trial) {
  constexpr int calls = 10;
  Engine& engine = trial.engine();
  trial.time_each("message", calls, [&](int number) {
    const std::string key = fmt::format("K-{}", trial.size - 1 - number);
    return Action{[&, key](Engine&) { engine.messages().send({"paid", {.business_key = key}}); },
                  {"POST", "runtime/messages", fmt::format(R"({{"messageName":"paid","businessKey":"{}"}})", key)},
                  {"message", "send", "paid", "--business-key", key}};
  });
  const auto tasks = engine.tasks().query().where("candidateGroup", "clerks");
  trial.time_each("list_tasks", calls, [&](int) {
    return Action{[&](Engine&) { tasks.page(0, 10); }, {"GET", "runtime/tasks?candidateGroup=clerks"}};
  });
  trial.time_each("complete_task", calls, [&](int) {
    const Id id = tasks.list(1).at(0).id;
    return Action{[&, id](Engine&) { engine.tasks().complete(id); },
                  {"POST", "runtime/tasks/" + id, R"({"action":"complete"})"}};
  });
  const Acquisition wanted{.topic = "requests", .worker = "w", .lock_duration = 1h};
  trial.time_each("lock_job", calls, [&](int) {
    return Action{
        [&](Engine&) { require(engine.external_jobs().acquire(wanted).size() == 1, "a job was locked"); },
        {"POST", "/external-job-api/acquire/jobs", R"({"topic":"requests","workerId":"w","lockDuration":"PT1H"})"}};
  });
  trial.time_each("complete_job", calls, [&](int) {
    const Id id = engine.external_jobs().acquire(wanted).at(0).job.id;
    return Action{[&, id](Engine&) { engine.external_jobs().complete(id, "w"); },
                  {"POST", "/external-job-api/acquire/jobs/" + id + "/complete", R"({"workerId":"w"})"}};
  });
}

Action suspension(const Id& definition, bool suspends) {
  return {[=](Engine& engine) {
    Repository& repository = engine.repository();
    (repository.*(suspends ? &Repository::suspend : &Repository::activate))(definition, {.with_instances = true});
  }};
}

void time_listeners(Trial& trial) {
  Engine& engine = trial.engine();
  trial.subject = "listeners";
  deploy_with_bystander(engine, "listener.bpmn");
  in_parallel(trial.size,
              [&](int number) { engine.runtime().start("listener", {.business_key = fmt::format("K-{}", number)}); });
  const auto time_all = [&](const std::string& name, const Action& action) {
    beside_bystander(trial, name, [&] { trial.time(name, action); });
  };
  trial.through_each_interface([&] {
    time_single_calls(trial);
    const Time sent = engine.now() - 1ms;
    time_all("signal", {[](Engine& sender) { sender.runtime().broadcast("closing"); },
                        {"POST", "runtime/signals", R"({"signalName":"closing"})"},
                        {"signal", "closing"}});
    require(engine.runtime().executions().activity_id("signal").where("sinceBefore", sent).count() == 0,
            "each listener has had the signal");
  });

  // The other interfaces add nothing to these but one call.
  const ProcessDefinition first = latest_definition(engine, "listener");
  time_all("suspend", suspension(first.id, true));
  time_all("resume", suspension(first.id, false));
  deploy(workload_file("listener.bpmn")).embedded(engine);
  const ProcessDefinition second = latest_definition(engine, "listener");
  time_all("migrate", {[&](Engine&) {
             require(engine.repairs().migrate_all(first.id, {second.id}).migrated == trial.size, "all were migrated");
           }});
  trial.through(Interface::command, [&] { trial.time("cancel", {.command = {"cancel", "--definition", "listener"}}); });
  require(engine.runtime().instances().count() == 0, "all were cancelled");
  time_all("delete_deployment", delete_deployment(second.deployment_id));
}

void time_overdue(Trial& trial) {
  trial.subject = "timers";
  trial.reopen();
  deploy_with_bystander(trial.engine(), "timer.bpmn");
  const Time due = trial.engine().now() - 1h;
  in_parallel(trial.size, [&](int) { trial.engine().runtime().start("timer", {.variables = {{"due", due}}}); });
  trial.time("backlog", {[](Engine& engine) { engine.management().backlog(); }});
  {
    Engine earlier({.database = trial.run.database, .clock = [&] { return due - 1h; }});
    earlier.management().ping();
    trial.time("backlog_before_they_are_due", {[&](Engine&) {
                 require(earlier.management().backlog().scheduled_jobs == trial.size, "all are scheduled");
               }});
  }

  trial.reopen();
  Engine& engine = trial.engine();
  std::atomic<int> fired = 0;
  std::atomic<int> jobs = 0;
  engine.handlers().add("fired", [&](Task&) { ++fired; });
  engine.handlers().add("noop", [](Task&) {});
  engine.handlers().add("request", [&](Task&) { ++jobs; });
  engine.repository().deploy_file(workload_file("triggerable.bpmn"));
  const Stopwatch draining;
  engine.executor().start();
  double slowest_job = 0;
  beside_bystander(trial, "drain", [&] {
    for (int started = 1; fired < trial.size; ++started, std::this_thread::sleep_for(20ms)) {
      const Stopwatch stopwatch;
      engine.runtime().start("triggerable");
      await("another process's job", [&] { return jobs == started; });
      slowest_job = std::max(slowest_job, stopwatch.seconds());
    }
  });
  engine.executor().stop();
  trial.note("drain", "per_second", trial.size / draining.seconds());
  trial.note("drain/slowest_other_job", "ms", slowest_job * 1e3);
  require(engine.history().instances().process_key("timer").where("finished", true).count() == trial.size,
          "each timer's instance has finished");
}

}  // namespace

Figures listeners(const Run& run) { return at_two_sizes(run, 100'000, time_listeners); }

Figures overdue(const Run& run) { return at_two_sizes(run, 1'000'000, time_overdue); }

}  // namespace sluice::benchmark
