#include "runtime/jobs/chores.hpp"

#include <fmt/core.h>

#include "persistence/audit.hpp"
#include "persistence/retention.hpp"
#include "persistence/variable_lookup.hpp"
#include "runtime/core.hpp"
#include "runtime/jobs/mail.hpp"
#include "runtime/jobs/own_threads.hpp"
#include "runtime/jobs/recovery.hpp"
#include "runtime/services/suspension.hpp"

namespace sluice::runtime {
namespace {

struct Chore {
  const char* name;
  std::optional<Time> (*due)(Core&);
  void (*run)(Core&);
};

constexpr Duration longest_pause(250);

/// Repeats `batch` while it returns true, but not for so long that the executor is slow to stop.
void for_a_while(const std::function<bool()>& batch) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  while (batch() && std::chrono::steady_clock::now() < end) continue;
}

std::optional<Time> next_pruning(Core& core) {
  // So that those which end within a second go together.
  constexpr std::chrono::seconds slack(1);
  const auto& retention = core.options.history_retention;
  if (!retention) return std::nullopt;
  auto end = persistence::Retention(core.database, core.catalog).earliest_end();
  if (const auto entry = persistence::audit::earliest(core.database)) end = std::min(end.value_or(*entry), *entry);
  return end ? std::optional(*end + *retention + slack) : std::nullopt;
}

void prune(Core& core) {
  persistence::Retention retention(core.database, core.catalog);
  const Time limit = core.now() - core.options.history_retention.value();
  for_a_while([&] { return retention.erase_oldest(limit); });
  for_a_while([&] { return persistence::audit::erase_oldest(core.database, limit); });
}

std::optional<Time> next_indexing(Core& core) {
  const auto index = persistence::VariableLookup(core.database, core.catalog).unfinished();
  // Long past, and another time after each batch, which shows that it gets on.
  return index ? std::optional(Time(Duration(-index->reached - index->id))) : std::nullopt;
}

void index_variables(Core& core) {
  persistence::VariableLookup lookup(core.database, core.catalog);
  for_a_while([&] {
    const auto index = lookup.unfinished();
    if (index) lookup.advance(*index);
    return index.has_value();
  });
}

constexpr auto chores = std::to_array<Chore>({
    {"deliver waiting messages", [](Core& core) { return core.mailbox.next_due(); }, attend_to_mail},
    {"end workers' locks", [](Core& core) { return core.queue.next_lock_end(); }, expire_locks},
    {"suspend or activate a definition", next_planned_suspension, do_planned_suspension},
    {"delete old history", next_pruning, prune},
    {"index a variable", next_indexing, index_variables},
});

}  // namespace

Time Chores::start_due() {
  static_assert(chores.size() == std::tuple_size_v<decltype(runs_)>);
  Time next = Time::max();
  for (std::size_t i = 0; i < chores.size(); ++i) {
    const Chore& chore = chores.at(i);
    Run& run = runs_.at(i);
    if (run.is_busy) continue;
    const Time due = chore.due(core_).value_or(Time::max());
    if (due > core_.now()) {
      next = std::min(next, due);
      continue;
    }
    run.is_busy = true;
    run.thread = std::async(std::launch::async, [&core = core_, &chore, &run, due] {
      employer = &core.workers;
      try {
        chore.run(core);
        // What it could not do must not be spun on.
        const bool is_stuck = chore.due(core) == due;
        run.pause = is_stuck ? std::clamp(run.pause * 2, Duration(2), longest_pause) : Duration();
      } catch (const std::exception& error) {
        core.log(LogLevel::error, fmt::format("cannot {}: {}", chore.name, error.what()));
        run.pause = longest_pause;
      }
      std::this_thread::sleep_for(run.pause);
      run.is_busy = false;
      core.scheduler.wake();
    });
  }
  return next;
}

void Chores::await_all() {
  for (Run& run : runs_) run.thread = {};
}

bool Chores::run_due() {
  bool has_done_any = false;
  for (const Chore& chore : chores) {
    const auto due = chore.due(core_);
    if (!due || *due > core_.now()) continue;
    const std::int64_t steps = core_.ledger.counters().steps;
    chore.run(core_);
    has_done_any |= chore.due(core_) != due || core_.ledger.counters().steps != steps;
  }
  return has_done_any;
}

}  // namespace sluice::runtime
