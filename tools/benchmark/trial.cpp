#include "trial.hpp"

#include <array>
#include <cstdlib>
#include <sstream>

#include "cluster.hpp"

namespace sluice::benchmark {

Trial::Trial(Run run, std::filesystem::path folder, int size, Figures& figures)
    : run(std::move(run)), folder(std::move(folder)), size(size), figures_(figures) {
  reopen();
  engine().executor().start();
}

void Trial::reopen() { engine_.emplace(Options{.database = run.database}); }

std::string Trial::write(const std::string& name, const std::string& content) const {
  const std::filesystem::path file = folder / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file) << content;
  return file;
}

void Trial::through(Interface interface, const std::function<void()>& work) {
  if (interface == Interface::rest) client_.emplace(server_.emplace(run));
  interface_ = interface;
  work();
  interface_ = Interface::embedded;
  client_.reset();
  server_.reset();
}

void Trial::through_each_interface(const std::function<void()>& work) {
  for (const Interface interface : {Interface::embedded, Interface::rest, Interface::command}) through(interface, work);
}

bool Trial::perform(const Action& action) {
  if (interface_ == Interface::rest && !action.rest.method.empty()) {
    client_->send(action.rest);
    return true;
  }
  if (interface_ == Interface::command && !action.command.empty()) {
    std::vector<std::string> words = action.command;
    if (words.front() != "validate") words.insert(words.end(), {"--db", run.database});
    words.insert(words.begin(), SLUICE_COMMAND);
    output_of(words);
    return true;
  }
  action.embedded(engine());
  return interface_ == Interface::embedded;
}

void Trial::time_each(std::string_view name, int count, const std::function<Action(int)>& make) {
  constexpr std::array interfaces{"c++", "rest", "command"};
  double seconds = 0;
  bool is_offered = false;
  for (int number = 0; number < count; ++number) {
    const Action action = make(number);
    const Stopwatch stopwatch;
    is_offered = perform(action);
    if (action.includes_jobs) await_jobs();
    seconds += stopwatch.seconds();
  }
  if (!is_offered) return;
  note(fmt::format("{}/{}", name, interfaces.at(static_cast<std::size_t>(interface_))), "ms", seconds * 1e3 / count);
}

void Trial::browse(const std::vector<std::pair<std::string, Visit>>& visits) {
  const Browser browser(folder);
  const Server server(run);
  for (const auto& [name, visit] : visits) {
    for (const auto& [step, time] : browser.time(server, visit))
      note(fmt::format("{}/{}/console", name, step), "ms", time);
  }
}

void Trial::note(std::string_view name, std::string_view unit, double value) {
  figures_[fmt::format("{}/{}/{}@{}", subject, name, unit, size)] = value;
}

void Trial::await_jobs() {
  await("the jobs", [&] {
    const Backlog backlog = engine().management().backlog();
    return backlog.due_jobs + backlog.running_jobs == 0;
  });
}

Figures at_two_sizes(const Run& run, int size, void (*work)(Trial&)) {
  const char* chosen = std::getenv("SLUICE_SIZES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  std::istringstream percentages(chosen != nullptr ? chosen : "10 100");
  Figures figures;
  for (int percent = 0; percentages >> percent;) {
    const std::filesystem::path folder = fmt::format("{}-{}", run.database, percent);
    std::filesystem::create_directory(folder);
    std::optional<Cluster> cluster;
    if (run.is_on_postgresql) cluster.emplace(folder / "cluster");
    Trial trial({cluster ? cluster->url() : (folder / "trial.db").string()}, folder, size * percent / 100, figures);
    work(trial);
  }
  return figures;
}

}  // namespace sluice::benchmark
