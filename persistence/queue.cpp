#include "persistence/queue.hpp"

#include <fmt/core.h>

#include <ranges>

#include "persistence/one_statement.hpp"

namespace sluice::persistence {
namespace {

constexpr std::string_view is_due = "state = ?1 AND lane = ?2 AND due <= ?3";

/// A query with a row for each lane `l` that has jobs in the state ?1: its name, its first due time and `more`. It hops
/// from lane to lane in the index, however many jobs each has.
std::string by_lane(std::string_view more = {}) {
  return fmt::format(
      "WITH RECURSIVE lanes (lane) AS (SELECT (SELECT lane FROM job WHERE state = ?1 ORDER BY lane, due LIMIT 1)"
      "  UNION ALL SELECT (SELECT lane FROM job WHERE state = ?1 AND lane > l.lane ORDER BY lane, due LIMIT 1)"
      "  FROM lanes l WHERE l.lane IS NOT NULL)"
      " SELECT lane, (SELECT due FROM job WHERE state = ?1 AND lane = l.lane ORDER BY due LIMIT 1){}"
      " FROM lanes l WHERE lane IS NOT NULL",
      more);
}

}  // namespace

std::string lane_of(const engine::Token& token) {
  if (!token.job->topic.empty()) return lane_of_topic(token.job->topic);
  if (!token.job->lacked.empty()) return token.job->lacked;
  return token.job->handler.empty() ? ':' + token.definition->process->key : token.job->handler;
}

std::map<std::string, Time> Queue::lanes() {
  static const std::string sql = by_lane();
  std::map<std::string, Time> found;
  database_.snapshot([&](Connection& connection) {
    for (const JobState state : {JobState::ready, JobState::scheduled}) {
      connection.query(sql, {state}, [&](Row& row) {
        std::string lane = row.text();
        found.emplace(std::move(lane), state == JobState::ready ? Time::min() : row.time());
      });
    }
  });
  return found;
}

std::vector<JobRef> Queue::select(std::string_view tail, Connection::Params params) {
  return read_rows(database_, fmt::format("SELECT {} FROM job WHERE {}", JobRef::columns, tail), params, JobRef::read);
}

std::vector<JobRef> Queue::due(const std::string& lane, Time now, std::size_t limit) {
  const std::string tail = fmt::format("{} ORDER BY due LIMIT ?4", is_due);
  std::vector<JobRef> found = select(tail, {JobState::scheduled, lane, now, limit});
  const std::vector<JobRef> ready = select(tail, {JobState::ready, lane, Time::max(), limit});
  found.append_range(ready);
  return found;
}

std::vector<JobRef> Queue::reserve(const std::string& lane, Time now, std::size_t limit) {
  constexpr Duration reservation(500);
  if (!database_.backend().is_remote()) return due(lane, now, limit);
  std::multimap<Time, JobRef> found;
  database_.backend().jot([&](Connection& connection) {
    const std::string sql = fmt::format(
        "UPDATE job SET reserved = ?6 WHERE (root, id) IN (SELECT root, id FROM job WHERE {}"
        " AND (reserved <= ?5 OR reserved > ?7) ORDER BY due LIMIT ?4{}) RETURNING {}, due",
        is_due, connection.skip_locked(), JobRef::columns);
    for (const auto& [state, latest] : {std::pair(JobState::scheduled, now), std::pair(JobState::ready, Time::max())}) {
      const Time end = connection.now() + reservation;
      connection.query(sql, {state, lane, latest, limit, connection.now(), end, end + clock_slack}, [&](Row& row) {
        const JobRef ref = JobRef::read(row);
        found.emplace(row.time(), ref);
      });
    }
  });
  const auto refs = found | std::views::values;
  return {refs.begin(), refs.end()};
}

std::vector<JobRef> Queue::expired_locks(Time now, std::size_t limit) {
  return select("worker IS NOT NULL AND due <= ?1 ORDER BY due LIMIT ?2", {now, limit});
}

std::optional<Time> Queue::next_lock_end() {
  return read_row(database_, "SELECT min(due) FROM job WHERE worker IS NOT NULL", {}, &Row::maybe_time).value();
}

std::vector<JobRef> Queue::locked_by(const std::string& worker) { return select("worker = ?1 ORDER BY due", {worker}); }

Queue::Tally Queue::tally(Time now) {
  static const std::string sql =
      by_lane(", (SELECT count(*) FROM job WHERE state = ?1 AND lane = l.lane AND due <= ?2)");
  Tally tally;
  database_.snapshot([&](Connection& connection) {
    connection.query("SELECT traits % 8 - 1, CAST(sum(n) AS bigint) FROM tally WHERE traits % 8 > 0 GROUP BY 1", {},
                     [&](Row& row) {
                       const auto state = static_cast<JobState>(row.integer());
                       tally.counts[state] = row.integer();
                     });
    for (const auto& [state, latest] : {std::pair(JobState::scheduled, now), std::pair(JobState::ready, Time::min())}) {
      connection.query(sql, {state, latest}, [&](Row& row) {
        row.bytes();
        tally.earliest = std::min(tally.earliest, row.time());
        tally.scheduled_and_due += row.integer();
      });
    }
  });
  return tally;
}

std::optional<Time> Queue::next_due(const std::string& lane, Time now) {
  return read_row(database_, "SELECT due FROM job WHERE state = ?1 AND lane = ?2 AND due > ?3 ORDER BY due LIMIT 1",
                  {JobState::scheduled, lane, now}, &Row::time);
}

}  // namespace sluice::persistence
