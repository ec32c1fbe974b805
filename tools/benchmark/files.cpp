// The workloads of the file trigger.
#include <fmt/core.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <sluice/engine.hpp>
#include <sluice/start_triggers.hpp>
#include <thread>

#include "measure.hpp"

namespace sluice::benchmark {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Files of 1 KB beside the database, which have been at rest for the default settling time.
class Tree {
 public:
  Tree(const Run& run, int folders, int files_in_each) : root_(run.database + "-files") {
    for (int folder = 0; folder < folders; ++folder) {
      const fs::path path = root_ / std::to_string(folder);
      fs::create_directories(path);
      for (int file = 0; file < files_in_each; ++file) {
        std::ofstream(path / fmt::format("order-{}.csv", file)) << fmt::format("{:>511}\n{:>511}\n", folder, file);
      }
    }
    std::this_thread::sleep_for(2s);
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  /// With the default period. Each file starts an instance that stays waiting.
  void install_trigger(Engine& engine) const {
    engine.repository().deploy_file(workload_file("receive.bpmn"));
    engine.start_triggers().install({"tree", "file", "receive", {{"rootdir", root_}, {"recursive", "true"}}});
    engine.executor().start();
  }

 private:
  fs::path root_;
};

void await_starts(Engine& engine, std::int64_t count) {
  await("the files to start", [&] {
    std::this_thread::sleep_for(count > 10'000 ? 500ms : 20ms);
    return engine.history().instances().count() >= count;
  });
}

void verify_starts(Engine& engine, std::int64_t count) {
  engine.start_triggers().shut_down();
  const std::int64_t started = engine.history().instances().count();
  if (started != count) throw std::runtime_error(fmt::format("{} files started {} instances", count, started));
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

Figures dropped_files(const Run& run) {
  constexpr int files = 10'000;
  const Tree tree(run, 1, files);
  Engine engine({.database = run.database});
  tree.install_trigger(engine);
  const Stopwatch stopwatch;
  engine.start_triggers().start();
  await_starts(engine, files);
  const double seconds = stopwatch.seconds();
  verify_starts(engine, files);
  return {{figure::rate, files / seconds}};
}

Figures watched_tree(const Run& run) {
  constexpr int folders = 100;
  constexpr int files = 100'000;
  const Tree tree(run, folders, files / folders);
  Engine engine({.database = run.database});
  tree.install_trigger(engine);
  engine.start_triggers().start();
  await_starts(engine, files);
  std::this_thread::sleep_for(2s);

  // A scan shows as a second in which far more is done than in the others. The span runs from the end of one to the end
  // of the second after it, so that it has its full share of them.
  const auto await_scan = [] {
    const Stopwatch waited;
    for (double used = 0; used < 0.025;) {
      if (waited.seconds() > 600) throw std::runtime_error("gave up waiting for a scan");
      const double before = cpu_seconds();
      std::this_thread::sleep_for(1s);
      used = cpu_seconds() - before;
    }
    std::this_thread::sleep_for(2s);
  };
  await_scan();
  const double before = cpu_seconds();
  const Stopwatch stopwatch;
  await_scan();
  await_scan();
  const double percent = (cpu_seconds() - before) / stopwatch.seconds() * 100;
  verify_starts(engine, files);
  return {{figure::idle_cpu, percent}, {figure::resident, resident_mb(::getpid())}};
}

}  // namespace sluice::benchmark
