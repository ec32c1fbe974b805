// The table of workloads. Each is one function that makes one measurement.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace sluice::benchmark {

/// What one run measured, by the names below.
using Figures = std::map<std::string, double, std::less<>>;

namespace figure {
inline constexpr const char* rate = "per_second";
inline constexpr const char* p99 = "p99_ms";
inline constexpr const char* resident = "resident_mb";
inline constexpr const char* stored = "bytes_per_instance";
inline constexpr const char* launch = "launch_ms";
inline constexpr const char* idle_cpu = "idle_cpu_percent";
inline constexpr const char* narrow_trigger = "narrow_trigger_us";
inline constexpr const char* wide_trigger = "wide_trigger_us";
inline constexpr const char* width_ratio = "width_ratio";
inline constexpr const char* first_rounds = "first_rounds_us";
inline constexpr const char* last_rounds = "last_rounds_us";
inline constexpr const char* early_resident = "early_resident_mb";
inline constexpr const char* worst_bystander = "worst_bystander_ms";
inline constexpr const char* creation = "creation_ms";
inline constexpr const char* lateness = "p99_lateness_ms";
inline constexpr const char* median_handover = "p50_handover_ms";
inline constexpr const char* handover = "p99_handover_ms";
inline constexpr const char* handover_after_reply = "p99_handover_after_reply_ms";
inline constexpr const char* beside_idle = "beside_idle_percent";
inline constexpr const char* beside_waiting = "beside_waiting_percent";
inline constexpr const char* with_scattered_keys = "with_scattered_keys_percent";
inline constexpr const char* beside_slow = "beside_slow_percent";
inline constexpr const char* beside_polling = "beside_polling_percent";
inline constexpr const char* instances = "instances";
inline constexpr const char* round_trips = "round_trips_per_instance";
inline constexpr const char* wal = "wal_bytes_per_instance";
inline constexpr const char* seconds = "seconds";
inline constexpr const char* seconds_at_full_load = "seconds_at_full_load";
inline constexpr const char* slowest_view = "slowest_view_ms";
inline constexpr const char* slowest_timeline = "slowest_timeline_ms";
inline constexpr const char* poll_time = "poll_ms";
inline constexpr const char* poll_bytes = "poll_bytes";
}  // namespace figure

struct Run {
  /// A file that does not exist yet.
  std::string database;
  int clients = 1;
  double seconds = 3;
  /// For the workloads that run at two sizes.
  bool is_on_postgresql = false;
};

template <Figures (*measure)(const Run&)>
Figures on_postgresql(const Run& run) {
  return measure({run.database, run.clients, run.seconds, true});
}

Figures storage_floor(const Run& run);
Figures triggerable(const Run& run);
Figures postgresql(const Run& run);
Figures million(const Run& run);
Figures waiting(const Run& run);
Figures dbos(const Run& run);
Figures batch(const Run& run);
Figures receive(const Run& run);
Figures straight(const Run& run);
Figures jobs(const Run& run);
Figures receive_over_rest(const Run& run);
Figures callback(const Run& run);
Figures worker(const Run& run);
Figures handover(const Run& run);
Figures fanout(const Run& run);
Figures loop(const Run& run);
Figures bystander(const Run& run);
Figures timers(const Run& run);
Figures crowded(const Run& run);
Figures launch(const Run& run);
Figures idle(const Run& run);
Figures dropped_files(const Run& run);
Figures watched_tree(const Run& run);
Figures mailbox(const Run& run);
Figures requeue(const Run& run);
Figures requeue_on_postgresql(const Run& run);
Figures timeline(const Run& run);
Figures views(const Run& run);
Figures views_on_postgresql(const Run& run);
Figures models(const Run& run);
Figures variables(const Run& run);
Figures calls(const Run& run);
Figures many_definitions(const Run& run);
Figures listeners(const Run& run);
Figures overdue(const Run& run);
Figures console(const Run& run);
Figures console_under_load(const Run& run);

struct Workload {
  std::string_view name;
  Figures (*measure)(const Run&);
  /// Its rate is compared with the floor that has as many. 0 if it has no rate.
  int clients = 0;
  /// The share of that floor to reach, if there is a goal.
  double goal = 0;
  /// It takes minutes or needs a peer, so it runs only if it is named.
  bool is_long = false;

  std::string label() const { return std::string(name) + (clients == 0 ? "" : "/" + std::to_string(clients)); }
};

/// In the order of a round, where each floor comes just before the runs that are compared with it.
inline constexpr auto workloads = std::to_array<Workload>({
    {"floor", storage_floor, 1},
    {"triggerable", triggerable, 1, 0.75},
    {"receive", receive, 1},
    {"straight", straight, 1},
    {"jobs", jobs, 1},
    {"postgresql", postgresql, 1},
    {"dbos", dbos, 1, 0, true},
    {"floor", storage_floor, 16},
    {"triggerable", triggerable, 16, 0.50},
    {"rest", receive_over_rest, 16, 0.25},
    {"callback", callback, 16, 0.10},
    {"worker", worker, 16, 0.10},
    {"receive", receive, 16},
    {"batch", batch, 16},
    {"straight", straight, 16, 1.00},
    {"jobs", jobs, 16, 1.00},
    {"postgresql", postgresql, 16, 0.13},
    {"dbos", dbos, 16, 0, true},
    {"waiting", waiting, 16, 0, true},
    {"million", million, 16, 0.13, true},
    {"fanout", fanout},
    {"loop", loop},
    {"bystander", bystander},
    {"timers", timers},
    {"handover", handover},
    {"crowded", crowded},
    {"launch", launch},
    {"idle", idle},
    {"files", dropped_files},
    {"tree", watched_tree, 0, 0, true},
    {"mailbox", mailbox, 0, 0, true},
    {"requeue", requeue, 0, 0, true},
    {"pgrequeue", requeue_on_postgresql, 0, 0, true},
    {"views", views, 0, 0, true},
    {"pgviews", views_on_postgresql, 0, 0, true},
    {"timeline", timeline, 0, 0, true},
    {"models", models, 0, 0, true},
    {"pgmodels", on_postgresql<models>, 0, 0, true},
    {"variables", variables, 0, 0, true},
    {"pgvariables", on_postgresql<variables>, 0, 0, true},
    {"calls", calls, 0, 0, true},
    {"pgcalls", on_postgresql<calls>, 0, 0, true},
    {"definitions", many_definitions, 0, 0, true},
    {"pgdefinitions", on_postgresql<many_definitions>, 0, 0, true},
    {"listeners", listeners, 0, 0, true},
    {"pglisteners", on_postgresql<listeners>, 0, 0, true},
    {"overdue", overdue, 0, 0, true},
    {"pgoverdue", on_postgresql<overdue>, 0, 0, true},
    {"console", console, 0, 0, true},
    {"pgconsole", on_postgresql<console>, 0, 0, true},
    {"consoleload", console_under_load, 0, 0, true},
    {"pgconsoleload", on_postgresql<console_under_load>, 0, 0, true},
});

}  // namespace sluice::benchmark
