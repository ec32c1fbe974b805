#include "measure.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <sluice/databases.hpp>
#include <sluice/engine.hpp>
#include <sstream>
#include <thread>
#include <vector>

#include "../support/child_process.hpp"

namespace sluice::benchmark {

Load run_clients(int clients, double seconds, const std::function<void(std::int64_t)>& operation) {
  const Stopwatch whole;
  const auto client = [&](std::int64_t number) {
    std::vector<float> latencies;
    for (double now = whole.seconds(); now < seconds; number += clients) {
      const double before = now;
      operation(number);
      now = whole.seconds();
      latencies.push_back(static_cast<float>(now - before));
    }
    return latencies;
  };
  std::vector<std::future<std::vector<float>>> threads(clients);
  for (int index = 0; index < clients; ++index) threads[index] = std::async(std::launch::async, client, index);

  std::vector<float> all;
  for (auto& thread : threads) all.append_range(thread.get());
  return {std::ssize(all), percentile_ms(std::move(all), 99)};
}

void in_parallel(int count, const std::function<void(int)>& work, int thread_count) {
  std::atomic<int> next = 0;
  std::vector<std::future<void>> threads(thread_count);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int number = next++; number < count; number = next++) work(number);
    });
  }
  for (auto& thread : threads) thread.get();
}

double percentile_ms(std::vector<float> seconds, int percent) {
  if (seconds.empty()) throw std::runtime_error("the run was too short for one operation");
  const auto place = seconds.begin() + std::ssize(seconds) * percent / 100;
  std::ranges::nth_element(seconds, place);
  return *place * 1e3;
}

void await(std::string_view what, const std::function<bool()>& done) {
  for (const Stopwatch waited; !done();) {
    if (waited.seconds() > 120) throw std::runtime_error(fmt::format("gave up waiting for {}", what));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("it is not true that {}", what));
}

std::string output_of(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  tools::ChildProcess child(command, environment);
  if (child.wait() != 0) throw std::runtime_error(command.front() + ": " + child.err());
  return child.out();
}

void install_npm_packages(const std::string& project) {
  output_of({"npm", "ci", "--prefix", project, "--ignore-scripts", "--no-audit", "--prefer-offline"});
}

Figures read_figures(const std::string& lines) {
  Figures figures;
  std::istringstream text(lines);
  for (std::string name; text >> name;) text >> figures[name];
  return figures;
}

std::string workload_file(std::string_view name) {
  return fmt::format("{}/tools/benchmark/workloads/{}", SLUICE_SOURCE_DIR, name);
}

double resident_mb(pid_t process) {
  double size = 0;
  double resident = 0;
  if (!(std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident)) {
    throw std::runtime_error(fmt::format("cannot read the memory use of process {}", process));
  }
  return resident * ::getpagesize() / 1e6;
}

double verify_finished(const std::string& database, std::int64_t count, int in_flight) {
  const auto finished =
      Engine({.database = database, .create = false}).history().instances().where("finished", true).count();
  if (finished == 0 || finished < count || finished > count + in_flight) {
    throw std::runtime_error(fmt::format("{} instances were counted, but {} have finished", count, finished));
  }
  if (is_postgresql_url(database)) return 0;
  // Closing the last connection has moved the write-ahead log into the file.
  return static_cast<double>(std::filesystem::file_size(database)) / static_cast<double>(finished);
}

}  // namespace sluice::benchmark
