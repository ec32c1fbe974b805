// What the workloads share: clocks, clients, and the checks after a run.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads.hpp"

namespace sluice::benchmark {

/// Of business keys, which end in a number.
inline constexpr std::string_view key_prefix = "order-";

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Load {
  std::int64_t operations = 0;
  double p99_ms = 0;
};

/// Each of `clients` threads repeats the operation for `seconds`. The operation gets a number that is used once, and
/// whose remainder by `clients` is the thread's index.
Load run_clients(int clients, double seconds, const std::function<void(std::int64_t)>& operation);

/// Calls `work` with each number below `count`, on enough threads to share commits.
void in_parallel(int count, const std::function<void(int)>& work, int thread_count = 128);

/// Of some times in seconds.
double percentile_ms(std::vector<float> seconds, int percent);

/// Polls until `done`, and throws if that takes minutes.
void await(std::string_view what, const std::function<bool()>& done);

void require(bool holds, std::string_view what);

/// Throws if the program fails.
std::string output_of(const std::vector<std::string>& command, const std::vector<std::string>& environment = {});

/// Those that the project's lock file names.
void install_npm_packages(const std::string& project);

/// From lines of a name and a number.
Figures read_figures(const std::string& lines);

std::string workload_file(std::string_view name);

double resident_mb(pid_t process);

/// Opens a closed database afresh, throws unless `count` instances have finished in it, and returns the bytes that a
/// SQLite file stores for each. `in_flight` more may have finished without their caller seeing it.
double verify_finished(const std::string& database, std::int64_t count, int in_flight = 0);

}  // namespace sluice::benchmark
