#include "persistence/queries/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "persistence/codec/state.hpp"
#include "persistence/database/books.hpp"
#include "persistence/queries/lists.hpp"

namespace sluice::persistence::figures {

using engine::Key;

void each_kind(Connection& connection, Key definition, const std::function<void(const Kind&, std::int64_t)>& visit) {
  connection.query(
      "SELECT definition, activity, awaits, traits, CAST(sum(n) AS bigint) FROM tally"
      " WHERE definition BETWEEN ?1 AND ?2 GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0",
      {definition, definition != 0 ? definition : INT64_MAX}, [&](Row& row) {
        const Key key = row.integer();
        const std::string activity = row.text();
        const std::string awaits = row.text();
        const Kind kind{key, activity, awaits, row.small()};
        visit(kind, row.integer());
      });
}

std::vector<Flow> flow(Connection& connection, Time from, std::chrono::minutes each, std::int64_t count) {
  std::vector<Flow> periods(count);
  const std::int64_t first = Books::minute_of(from);
  connection.query("SELECT minute, started, finished FROM flow WHERE minute >= ?1 AND minute < ?2",
                   {first, first + (count * each.count())}, [&](Row& row) {
                     Flow& period = periods.at((row.integer() - first) / each.count());
                     period.started += row.integer();
                     period.finished += row.integer();
                   });
  return periods;
}

std::map<std::string, std::vector<Duration>> recent_visits(Connection& connection, Key definition,
                                                           std::int64_t running) {
  constexpr std::int64_t most_finished = 200;
  constexpr std::int64_t most_running = 100;
  // One instance may have gone round a loop a million times.
  constexpr std::size_t most_bytes = 2 << 20U;
  constexpr int most_steps = 100;
  std::set<Key> instances;
  std::vector<Key> roots;
  const auto sample = [&](std::string_view index, std::string_view condition, std::int64_t most) {
    connection.query(
        fmt::format("SELECT id, root FROM instance{} WHERE definition = ?1 AND {} ORDER BY id DESC LIMIT ?2",
                    connection.by_index(index), condition),
        {definition, most}, [&](Row& row) {
          instances.insert(row.integer());
          roots.push_back(row.integer());
        });
  };
  sample("instance_finished", "definition > 0 AND end_time IS NOT NULL", most_finished);
  sample("instance_unfinished", "definition > 0 AND end_time IS NULL", std::min(running, most_running));

  std::map<std::string, std::vector<Duration>> visits;
  std::size_t bytes = 0;
  connection.query(
      "SELECT root, time, events FROM history WHERE root IN " + lists::integers_in("?1") +
          " AND revision <= ?2 ORDER BY root DESC LIMIT 5000",
      {lists::of(roots), most_steps}, [&](Row& row) {
        if (bytes > most_bytes) return;
        const Key root = row.integer();
        const Time time = row.time();
        const std::string_view events = row.bytes();
        bytes += events.size();
        for (const engine::Event& event : codec::decode_events(root, time, events)) {
          if (event.kind == engine::Event::Kind::visit && event.detail.empty() && instances.contains(event.instance)) {
            visits[event.element].push_back(time - event.start);
          }
        }
      });
  return visits;
}

}  // namespace sluice::persistence::figures
