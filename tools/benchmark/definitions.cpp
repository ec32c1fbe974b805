// Many definitions: deploying them, listing them, and what they cost the work of others.
#include <unistd.h>

#include <atomic>

#include "actions.hpp"
#include "shapes.hpp"

namespace sluice::benchmark {
namespace {

using namespace actions;

std::string key_of(int number) { return fmt::format("p{}", number); }

void start_each(Trial& trial, std::string_view name) {
  trial.reopen();
  trial.time_each(name, trial.size,
                  [](int number) { return Action{[=](Engine& engine) { engine.runtime().start(key_of(number)); }}; });
}

/// Each definition has an instance whose timer is pending.
void time_jobs_beside(Trial& trial) {
  Engine& engine = trial.engine();
  std::atomic<int> fired = 0;
  engine.handlers().add("fired", [&](Task&) { ++fired; });
  engine.repository().deploy_file(workload_file("timer.bpmn"));
  engine.executor().start();
  trial.time_each("timer_of_1_ms", 100, [&](int number) {
    return Action{[&, number](Engine&) {
      engine.runtime().start("timer", {.variables = {{"due", engine.now() + Duration(1)}}});
      await("a timer", [&] { return fired > number; });
    }};
  });
  engine.executor().stop();
}

void time_definitions(Trial& trial) {
  trial.subject = "definitions";
  std::vector<std::string> files;
  std::string together;
  for (int number = 0; number < trial.size; ++number) {
    const std::string process = usual_process(key_of(number));
    files.push_back(trial.write(fmt::format("models/{}.bpmn", number), model_file(process)));
    together += process;
  }
  const std::string folder = trial.folder / "models";
  const std::string archive = trial.folder / "models.zip";
  output_of({"cmake", "-E", "chdir", folder, "cmake", "-E", "tar", "cf", archive, "--format=zip", "."});

  const double resident = resident_mb(::getpid());
  trial.time_each("deploy_one", trial.size, [&](int number) { return deploy(files.at(number)); });
  trial.note("memory_of_one", "kb", (resident_mb(::getpid()) - resident) * 1e3 / trial.size);
  const auto deploy_each = [&](Engine& engine) {
    for (const std::string& file : files) engine.repository().deploy_file(file);
  };
  trial.through_each_interface([&] { trial.time("deploy_unchanged", {deploy_each, {}, {"deploy", folder}}); });
  trial.through_each_interface([&] {
    trial.time("deploy_archive", deploy(archive));
    trial.time("list", {[](Engine& engine) { engine.repository().definitions().where("latest", true).page(0, 50); },
                        {"GET", "repository/process-definitions?latest=true&size=50"},
                        {"definition", "list"}});
    trial.time("statistics", {[](Engine& engine) { engine.insight().definitions().list(); },
                              {"GET", "management/definition-statistics?size=10000"},
                              {"status"}});
  });
  start_each(trial, "first_start");
  {
    const Stopwatch stopwatch;
    const Server server(trial.run);
    trial.note("launch", "ms", stopwatch.seconds() * 1e3);
    trial.note("server_memory", "mb", resident_mb(server.pid()));
  }
  time_jobs_beside(trial);
  trial.reopen();
  trial.time("deploy_one_file", deploy(trial.write("together.bpmn", model_file(together))));
  start_each(trial, "first_start_from_one_file");
  trial.time("delete_deployment", delete_deployment(latest_definition(trial.engine(), key_of(0)).deployment_id));
}

}  // namespace

Figures many_definitions(const Run& run) { return at_two_sizes(run, 1000, time_definitions); }

}  // namespace sluice::benchmark
