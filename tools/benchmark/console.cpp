// The large inputs as an operator meets them: in the console, in a browser.
#include "actions.hpp"
#include "shapes.hpp"

namespace sluice::benchmark {
namespace {

using namespace actions;
using namespace std::chrono_literals;

std::string page_of(const Id& instance) { return "instances/" + instance; }

void browse_model(Trial& trial, const std::string& key, const std::string& model) {
  Engine& engine = trial.engine();
  const std::string file = trial.write(key + ".bpmn", model);
  deploy(file).embedded(engine);
  const Id definition = latest_definition(engine, key).id;
  const Id instance = engine.runtime().start(key).id;
  trigger(trial, instance, "first").embedded(engine);
  trial.await_jobs();
  trial.subject = key;
  trial.browse({{"definition", {"processes/" + definition, {"Upload a model", "@" + file, "Deploy"}}},
                {"instance", {page_of(instance), {"Move a token", "Close", "Migrate", "Dry run"}}}});
}

void browse_variables(Trial& trial) {
  Engine& engine = trial.engine();
  engine.repository().deploy_file(workload_file("rounds.bpmn"));
  for (const auto& [subject, variables] : large_variables(trial.size / 5)) {
    const Id instance = engine.runtime().start("rounds", {.variables = variables}).id;
    trial.subject = subject;
    trial.browse({{"instance", {page_of(instance), {"Edit", "Save", "Trigger", "Trigger"}}}});
  }
}

void browse_calls(Trial& trial) {
  Engine& engine = trial.engine();
  engine.repository().deploy_file(workload_file("calls.bpmn"));
  const Id outermost = engine.runtime().start("calls", {.variables = {{"depth", trial.size / 5}}}).id;
  trial.await_jobs();
  const Id innermost = engine.runtime().executions().activity_id("bottom").single().process_instance_id;
  trial.subject = "depth";
  trial.browse(
      {{"outermost", {page_of(outermost)}}, {"innermost", {page_of(innermost), {"Cancel", "Cancel the whole tree"}}}});
}

void browse_definitions(Trial& trial) {
  std::string together;
  for (int number = 0; number < trial.size / 5; ++number) together += usual_process(fmt::format("p{}", number));
  const std::string file = trial.write("together.bpmn", model_file(together));
  deploy(file).embedded(trial.engine());
  trial.subject = "definitions";
  trial.browse({{"list", {"processes", {"Upload a model", "@" + file, "Deploy"}}},
                {"definition", {"processes/" + latest_definition(trial.engine(), "p0").id, {"Start", "Start"}}}});
}

void browse_large_inputs(Trial& trial) {
  for (const auto& [key, model] : large_models(trial.size)) browse_model(trial, key, model);
  browse_model(trial, "drawn", drawn_model(trial.size));
  trial.subject = "all_models";
  trial.browse({{"overview", {""}}, {"waits", {"waits"}}, {"old_waits", {"waits?olderThan=PT1M"}}});
  browse_variables(trial);
  browse_calls(trial);
  browse_definitions(trial);
}

/// The server fires the timers meanwhile. Unless some are still overdue at the end, the last views were timed at rest.
void browse_under_load(Trial& trial) {
  trial.reopen();
  Engine& engine = trial.engine();
  for (const char* model : {"listener.bpmn", "overdue.bpmn"}) engine.repository().deploy_file(workload_file(model));
  in_parallel(trial.size / 10,
              [&](int number) { engine.runtime().start("listener", {.business_key = fmt::format("K-{}", number)}); });
  const Time due = engine.now() - 1h;
  in_parallel(trial.size, [&](int) { engine.runtime().start("overdue", {.variables = {{"due", due}}}); });
  trial.subject = "load";
  trial.browse({{"overview", {""}},
                {"processes", {"processes"}},
                {"timers", {"processes/" + latest_definition(engine, "overdue").id}},
                {"listeners", {"processes/" + latest_definition(engine, "listener").id}},
                {"instances", {"instances?state=running"}},
                {"search", {"search?q=K-7"}},
                {"waits", {"waits"}},
                {"old_waits", {"waits?olderThan=PT1M"}},
                {"events", {"waits?waitsFor=event", {"Trigger", "Trigger"}}},
                {"tasks", {"tasks", {"Complete", "Complete"}}}});
  const auto timers = engine.management().jobs().process_key("overdue");
  trial.note("still_overdue", "timers", static_cast<double>(timers.count()));
}

}  // namespace

Figures console(const Run& run) { return at_two_sizes(run, 5000, browse_large_inputs); }

Figures console_under_load(const Run& run) { return at_two_sizes(run, 1'000'000, browse_under_load); }

}  // namespace sluice::benchmark
