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
#include "trial.hpp"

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

Figures medians(const std::vector<Figures>& runs) {
  Figures result = runs.front();
  for (auto& [name, median] : result) {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](const Figures& run) { return run.at(name); });
    std::ranges::sort(values);
    median = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  }
  return result;
}

struct Column {
  const char* figure;
  const char* heading;
  int decimals;
};

constexpr auto columns = std::to_array<Column>({
    {figure::rate, "per second", 0},
    {"floor", "   floor", 0},
    {"share", "% of floor", 1},
    {"goal", "goal %", 0},
    {figure::p99, "p99 ms", 2},
    {figure::resident, "resident MB", 1},
    {figure::stored, "bytes/instance", 0},
});

/// A figure of a workload that has no rate.
struct Line {
  const char* figure;
  const char* meaning;
  int decimals;
  const char* goal = "";
};

constexpr auto lines = std::to_array<Line>({
    {figure::rate, "starts per second, of 10,000 files that have settled", 0, "2,000"},
    {figure::poll_time, "ms for a poll of 10,000 read mails", 2},
    {figure::poll_bytes, "bytes from the server for that poll", 0},
    {figure::seconds, "s to requeue 100,000 dead letters for a service that takes 100 ms", 2, "under 5"},
    {figure::seconds_at_full_load, "s if it answers at once", 2, "under 5"},
    {figure::slowest_view, "ms for the slowest view of 2,000,000 instances", 1, "under 100"},
    {figure::slowest_timeline, "ms for the slowest part of the view of an instance with 100,000 steps", 1},
    {figure::narrow_trigger, "us per trigger at width 100", 1},
    {figure::wide_trigger, "us per trigger at width 10,000", 1},
    {figure::width_ratio, "times as long at width 10,000", 2, "under 1.5"},
    {figure::first_rounds, "us per round in the first tenth of 100,000", 2},
    {figure::last_rounds, "us per round in the last tenth", 2},
    {figure::early_resident, "MB resident after the first tenth", 1},
    {figure::worst_bystander, "ms at worst for a small instance beside it", 1, "under 100"},
    {figure::creation, "ms to create that fan-out", 0},
    {figure::lateness, "ms late at p99, with 100,000 other timers pending", 2, "under 20"},
    {figure::median_handover, "ms at p50 from sending a start until a long-polling worker has its job", 2},
    {figure::handover, "ms at p99", 2, "under 5"},
    {figure::handover_after_reply, "ms at p99 from the start's reply", 2},
    {figure::beside_idle, "% of the REST rate beside 1,000 idle connections", 0, "80"},
    {figure::beside_slow, "% of the REST rate beside 1,000 slow connections", 0, "80"},
    {figure::beside_polling, "% of the REST rate beside 1,000 long-polling connections", 0, "80"},
    {figure::beside_waiting, "% of the rate on an empty database, beside 1,000,000 waiting instances", 0, "80"},
    {figure::with_scattered_keys, "% if the new business keys are scattered among theirs", 0},
    {figure::round_trips, "round trips per instance", 2},
    {figure::wal, "bytes of WAL per instance", 0},
    {figure::launch, "ms to the first reply", 1, "under 50"},
    {figure::idle_cpu, "% of a core", 3},
    {figure::resident, "MB resident at the end", 1},
});

void print_lines(const Workload& workload, const Figures& figures) {
  for (const Line& line : lines) {
    const auto found = figures.find(line.figure);
    const bool is_in_its_row = workload.clients != 0 && std::ranges::contains(columns, line.figure, &Column::figure);
    if (found == figures.end() || is_in_its_row) continue;
    fmt::print("{:<16}  {:>10.{}f}  {}{}{}\n", workload.label(), found->second, line.decimals, line.meaning,
               *line.goal == '\0' ? "" : "; the goal is ", line.goal);
  }
}

void print_headings() {
  fmt::print("{:<16}", "workload/clients");
  for (const Column& column : columns) fmt::print("  {}", column.heading);
  fmt::print("\n");
}

void print_row(const Workload& workload, Figures figures, double floor) {
  if (workload.measure != storage_floor) {
    figures["floor"] = floor;
    figures["share"] = figures[figure::rate] / floor * 100;
    if (workload.goal != 0) figures["goal"] = workload.goal * 100;
  }
  fmt::print("{:<16}", workload.label());
  for (const Column& column : columns) {
    const auto found = figures.find(column.figure);
    const std::string cell = found == figures.end() ? "-" : fmt::format("{:.{}f}", found->second, column.decimals);
    fmt::print("  {:>{}}", cell, std::string_view(column.heading).size());
  }
  fmt::print("\n");
}

void measure_in_rounds(const Settings& settings) {
  std::map<std::string, std::vector<Figures>> runs;
  for (int round = 1; round <= settings.rounds; ++round) {
    fmt::print(stderr, "Round {} of {}\n", round, settings.rounds);
    for (const Workload& workload : settings.selected) {
      runs[workload.label()].push_back(measure_in_child(workload, settings));
    }
  }
  if (settings.selected.front().clients != 0) print_headings();
  double floor = 0;
  for (const Workload& workload : settings.selected) {
    const Figures figures = medians(runs[workload.label()]);
    if (workload.measure == storage_floor) floor = figures.at(figure::rate);
    if (workload.clients != 0) print_row(workload, figures, floor);
    print_lines(workload, figures);
    print_by_size(workload.label(), figures);
  }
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
