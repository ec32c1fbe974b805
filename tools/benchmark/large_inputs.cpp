// One instance with much in it: a large model, large or many variables, or a deep chain of calls.
#include <algorithm>
#include <numeric>

#include "actions.hpp"
#include "shapes.hpp"

namespace sluice::benchmark {
namespace {

using namespace actions;

std::vector<Execution> waits_in(Engine& engine, const Id& instance) {
  return engine.runtime().executions().process_instance_id(instance).where("waitsFor", "trigger").list();
}

/// Triggers each wait until the instance has ended, and notes the mean time and the longest.
void trigger_to_the_end(Trial& trial, const Id& instance) {
  Engine& engine = trial.engine();
  std::vector<double> times;
  for (auto waits = waits_in(engine, instance); !waits.empty(); waits = waits_in(engine, instance)) {
    for (const Execution& wait : waits) {
      const Stopwatch stopwatch;
      engine.runtime().trigger(wait.id);
      times.push_back(stopwatch.seconds() * 1e3);
    }
  }
  require(engine.history().instances().id(instance).single().ended(), "the instance has ended");
  trial.note("mean_trigger/c++", "ms", std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()));
  trial.note("slowest_trigger/c++", "ms", std::ranges::max(times));
}

void time_model(Trial& trial, const std::string& key, const std::string& file) {
  Engine& engine = trial.engine();
  trial.subject = key;
  trial.time("validate", {.embedded = [&](Engine&) { validate(read_resources(file)); }, .command = {"validate", file}});
  trial.time("deploy", deploy(file));
  trial.time("start", start(trial, key));
  const Id instance = latest_instance(engine, key);
  Action run = trigger(trial, instance, "first");
  run.includes_jobs = true;
  trial.time("run", run);
  // So that a token waits at a join.
  if (const auto waits = waits_in(engine, instance); waits.size() > 1) engine.runtime().trigger(waits.front().id);
  trial.time("show", show(instance));
  deploy(file).embedded(engine);
  trial.time("migrate", migrate(instance, latest_definition(engine, key).id));
  if (trial.interface() != Interface::embedded) return trial.time("cancel", cancel(instance));
  trial.time("check", {[](Engine& checked) { require(checked.insight().check().empty(), "the database is sound"); }});
  trigger_to_the_end(trial, instance);
}

void time_models(Trial& trial) {
  const auto models = large_models(trial.size);
  trial.through_each_interface([&] {
    for (const auto& [key, model] : models) {
      time_model(trial, key, trial.write(key + ".bpmn", model));
    }
  });
}

void time_with(Trial& trial, const std::string& subject, const Variables& variables) {
  constexpr int calls = 5;
  trial.subject = subject;
  const auto time = [&](std::string_view name, const Action& action) {
    trial.time_each(name, calls, [&](int) { return action; });
  };
  time("start", start(trial, "rounds", variables));
  const Id id = latest_instance(trial.engine(), "rounds");
  const std::string path = "runtime/process-instances/" + id + "/variables";
  time("read_all", {[&](Engine& engine) { require(engine.runtime().variables(id) == variables, "they are kept"); },
                    {"GET", path},
                    {"instance", "show", id, "--json"}});
  time("set_one",
       {[&](Engine& engine) { engine.runtime().set_variables(id, {{"n", 1}}); }, {"PUT", path, R"({"n":1})"}});
  time("read_one", {[&](Engine& engine) { engine.runtime().variable(id, "n"); }, {"GET", path + "/n"}});
  const std::string activity = waits_in(trial.engine(), id).at(0).activity_id;
  time("trigger", trigger(trial, id, activity, {{"n", 2}}));
  time("trigger_with_all", trigger(trial, id, activity, variables));
  time("history", {[&](Engine& engine) { engine.history().variables().process_instance_id(id).page(0, 50); },
                   {"GET", "history/historic-variable-instances?size=50&processInstanceId=" + id}});
  time("search", {[&](Engine& engine) { engine.runtime().instances().variable("n", 2).list(); },
                  {"GET", "runtime/process-instances?variable=n%3D2"},
                  {"instance", "list", "--where", "variable=n=2"}});
  trial.time("cancel", cancel(id));
}

void time_variables(Trial& trial) {
  trial.engine().repository().deploy_file(workload_file("rounds.bpmn"));
  const auto inputs = large_variables(trial.size);
  trial.through_each_interface([&] {
    for (const auto& [subject, variables] : inputs) time_with(trial, subject, variables);
  });
}

void time_calls(Trial& trial) {
  Engine& engine = trial.engine();
  engine.handlers().add("noop", [](Task&) {});
  engine.repository().deploy_file(workload_file("calls.bpmn"));
  trial.subject = "depth";
  trial.through_each_interface([&] {
    Action begin = start(trial, "calls", {{"depth", trial.size}});
    begin.includes_jobs = true;
    trial.time("start", begin);
    const Id innermost = engine.runtime().executions().activity_id("bottom").single().process_instance_id;
    trial.time_each("trigger", 20, [&](int) { return trigger(trial, innermost, "bottom", {{"next", "again"}}); });
    if (trial.interface() == Interface::embedded) {
      trial.time_each("trigger_and_job", 20, [&](int) {
        Action action = trigger(trial, innermost, "bottom", {{"next", "job"}});
        action.includes_jobs = true;
        return action;
      });
    }
    trial.time("show", show(innermost));
    Action finish = trigger(trial, innermost, "bottom", {{"next", "up"}});
    finish.includes_jobs = true;
    trial.time("return", finish);
    require(engine.runtime().instances().count() == 0, "the calls have returned");
    begin.embedded(engine);
    trial.await_jobs();
    trial.time("cancel", cancel(latest_instance(engine, "calls")));
  });
}

}  // namespace

Figures models(const Run& run) { return at_two_sizes(run, 5000, time_models); }

Figures variables(const Run& run) { return at_two_sizes(run, 1000, time_variables); }

Figures calls(const Run& run) { return at_two_sizes(run, 1000, time_calls); }

}  // namespace sluice::benchmark
