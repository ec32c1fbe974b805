// Runs the workloads in rounds, each run in a process of its own, and prints the medians.
#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include "../support/child_process.hpp"
#include "measure.hpp"
#include "report.hpp"

namespace sluice::benchmark {
namespace {

constexpr const char* usage =
    R"(usage: tools/bench [--seconds 3] [--rounds 3] [--dir FOLDER] [--once] [WORKLOAD[/CLIENTS]...]

  --seconds  the length of each run; fanout, loop, bystander and files have a fixed size; idle takes five times it,
             and crowded seven
  --rounds   how many runs each median is taken from
  --dir      where the databases go; by default the build folder
  --once     run once, in this process and without the floor, for a profiler

Workloads, of which those in brackets run only if they are named:)";

struct Settings {
  double seconds = 3;
  int rounds = 3;
  std::string folder = std::filesystem::path(SLUICE_COMMAND).parent_path();
  bool once = false;
  std::vector<Workload> selected;
};

[[noreturn]] void exit_with_usage(int code) {
  std::string text = usage;
  for (const Workload& workload : workloads)
    text += workload.is_long ? " [" + workload.label() + ']' : ' ' + workload.label();
  fmt::print(code == 0 ? stdout : stderr, "{}\n", text);
  std::exit(code);
}

bool is_named(const Workload& workload, const std::string& name) {
  return name == workload.name || name == workload.label();
}

std::vector<Workload> select_workloads(const std::vector<std::string>& names, bool with_floors) {
  std::vector<Workload> named;
  for (const std::string& name : names) {
    const std::size_t before = named.size();
    std::ranges::copy_if(workloads, std::back_inserter(named), [&](const auto& each) { return is_named(each, name); });
    if (named.size() == before) exit_with_usage(2);
  }
  std::vector<Workload> selected;
  for (const Workload& workload : workloads) {
    const auto needs_it = [&](const Workload& wanted) {
      return wanted.clients == workload.clients &&
             (wanted.name == workload.name || (with_floors && workload.measure == storage_floor));
    };
    if (names.empty() ? !workload.is_long : std::ranges::any_of(named, needs_it)) selected.push_back(workload);
  }
  return selected;
}

Settings parse(int argc, char** argv) {
  constexpr auto options = std::to_array<option>({{"seconds", required_argument, nullptr, 's'},
                                                  {"rounds", required_argument, nullptr, 'r'},
                                                  {"dir", required_argument, nullptr, 'd'},
                                                  {"once", no_argument, nullptr, 'o'},
                                                  {"help", no_argument, nullptr, 'h'},
                                                  {}});
  const auto read_positive = [](auto& number) {
    if (std::istringstream text(optarg); !(text >> number) || !text.eof() || number <= 0) exit_with_usage(2);
  };
  Settings settings;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (letter == 's') read_positive(settings.seconds);
    if (letter == 'r') read_positive(settings.rounds);
    if (letter == 'd') settings.folder = optarg;
    if (letter == 'o') settings.once = true;
    if (letter == 'h') exit_with_usage(0);
    if (letter == '?') exit_with_usage(2);
  }
  settings.selected = select_workloads({argv + optind, argv + argc}, !settings.once);
  return settings;
}

/// A run that fails leaves its database to be looked at.
void measure_here(const Workload& workload, const Settings& settings) {
  std::string folder = settings.folder + "/bench-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), settings.folder);
  for (const auto& [name, value] : workload.measure({folder + "/bench.db", workload.clients, settings.seconds})) {
    fmt::print("{} {:.3f}\n", name, value);
  }
  std::filesystem::remove_all(folder);
}

/// So that one run's memory does not count against the next.
Figures measure_in_child(const Workload& workload, const Settings& settings) {
  tools::ChildProcess child({std::filesystem::read_symlink("/proc/self/exe"), "--once", "--dir", settings.folder,
                             "--seconds", fmt::format("{}", settings.seconds), workload.label()});
  if (child.wait() != 0) throw std::runtime_error(fmt::format("{} failed: {}", workload.label(), child.err()));
  fmt::print(stderr, "{}", child.err());
  return read_figures(child.out());
}

void measure_in_rounds(const Settings& settings) {
  Runs runs;
  for (int round = 1; round <= settings.rounds; ++round) {
    fmt::print(stderr, "Round {} of {}\n", round, settings.rounds);
    for (const Workload& workload : settings.selected) {
      runs[workload.label()].push_back(measure_in_child(workload, settings));
    }
  }
  print_medians(settings.selected, runs);
  fmt::print("Medians of {} x {} s. Other goals: under 40 MB resident, no measurable idle CPU.\n", settings.rounds,
             settings.seconds);
}

}  // namespace
}  // namespace sluice::benchmark

int main(int argc, char** argv) {
  using namespace sluice::benchmark;
  // The servers that are measured generate their own password.
  ::unsetenv("SLUICE_ADMIN_PASSWORD");
  try {
    const Settings settings = parse(argc, argv);
    if (settings.once) {
      for (const Workload& workload : settings.selected) measure_here(workload, settings);
    } else {
      measure_in_rounds(settings);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
