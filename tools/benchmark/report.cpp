#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace sluice::benchmark {
namespace {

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

/// A figure that has no column, or whose workload has no row.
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

/// One line for each figure of a Trial, with its value at each size.
void print_by_size(std::string_view workload, const Figures& figures) {
  std::map<std::string, std::map<int, double>> rows;
  for (const auto& [name, value] : figures) {
    const std::size_t at = name.find('@');
    if (at != std::string::npos) rows[name.substr(0, at)][std::stoi(name.substr(at + 1))] = value;
  }
  for (const auto& [name, values] : rows) {
    fmt::print("{:<16}  {:<52}", workload, name);
    for (const auto& [size, value] : values) fmt::print("  {:>10.2f} at {}", value, size);
    fmt::print("\n");
  }
}

}  // namespace

void print_medians(const std::vector<Workload>& measured, const Runs& runs) {
  if (measured.front().clients != 0) print_headings();
  double floor = 0;
  for (const Workload& workload : measured) {
    const Figures figures = medians(runs.at(workload.label()));
    if (workload.measure == storage_floor) floor = figures.at(figure::rate);
    if (workload.clients != 0) print_row(workload, figures, floor);
    print_lines(workload, figures);
    print_by_size(workload.label(), figures);
  }
}

}  // namespace sluice::benchmark
