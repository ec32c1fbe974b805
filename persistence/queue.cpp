#include "persistence/queue.hpp"

#include <fmt/core.h>

#include <charconv>
#include <ranges>

namespace sluice::persistence {
namespace {

using engine::Key;

constexpr std::string_view is_due = "state = ?1 AND lane = ?2 AND due <= ?3";
constexpr std::string_view ref_columns = "root, id, execution, is_exclusive, crashes";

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

JobRef read_ref(Row& row) { return {row.integer(), row.integer(), row.integer(), row.flag(), row.small()}; }

/// No lease or reservation ends more than this after its length from now, unless the clock has been set back.
constexpr Duration clock_slack = std::chrono::seconds(2);

// The setting "lease NODE" has the length of that node's lease, in milliseconds.

void forget_the_dead(Connection& connection) {
  connection.execute("DELETE FROM node_handler WHERE node NOT IN (SELECT id FROM node)");
  connection.execute(
      "DELETE FROM setting WHERE name LIKE 'lease %' AND name NOT IN (SELECT 'lease ' || CAST(id AS text) FROM node)");
}

/// Whether the lease of a node other than `self` has ended, and the nodes whose lease began in the future.
struct Leases {
  struct Overlong {
    Key node;
    Time expires;
    Duration length;
  };
  bool has_ended = false;
  std::vector<Overlong> overlong;
};

Leases read_leases(Connection& connection, Key self) {
  Leases leases;
  const auto add = [&](Row& row) {
    const Key node = row.integer();
    const Time expires = row.time();
    const std::string_view digits = row.bytes();
    const Time now = connection.now();
    leases.has_ended |= expires < now;
    Duration::rep length = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), length);
    if (length > 0 && expires > now + Duration(length) + clock_slack)
      leases.overlong.push_back({node, expires, Duration(length)});
  };
  connection.query(
      "SELECT id, expires, value FROM node LEFT JOIN setting ON setting.name = 'lease ' || CAST(id AS text)"
      " WHERE id <> ?1",
      {self}, add);
  return leases;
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
  std::vector<JobRef> found;
  database_.read([&](Connection& connection) {
    connection.query(fmt::format("SELECT {} FROM job WHERE {}", ref_columns, tail), params,
                     [&](Row& row) { found.push_back(read_ref(row)); });
  });
  return found;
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
        is_due, connection.skip_locked(), ref_columns);
    for (const auto& [state, latest] : {std::pair(JobState::scheduled, now), std::pair(JobState::ready, Time::max())}) {
      const Time end = connection.now() + reservation;
      connection.query(sql, {state, lane, latest, limit, connection.now(), end, end + clock_slack}, [&](Row& row) {
        const JobRef ref = read_ref(row);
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
  std::optional<Time> end;
  database_.read([&](Connection& connection) {
    connection.query("SELECT min(due) FROM job WHERE worker IS NOT NULL", {},
                     [&](Row& row) { end = row.maybe_time(); });
  });
  return end;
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
  std::optional<Time> next;
  database_.read([&](Connection& connection) {
    connection.query("SELECT due FROM job WHERE state = ?1 AND lane = ?2 AND due > ?3 ORDER BY due LIMIT 1",
                     {JobState::scheduled, lane, now}, [&](Row& row) { next = row.time(); });
  });
  return next;
}

void Queue::add_node(Key node, const std::string& name, Duration lease) {
  database_.write([&](Connection& connection) {
    connection.execute("INSERT INTO node VALUES (?1, ?2, ?3)", {node, name, connection.now() + lease});
    connection.post("INSERT INTO setting VALUES (?1, ?2)",
                    {fmt::format("lease {}", node), Blob{std::to_string(lease.count())}});
  });
}

Queue::Renewal Queue::renew(Key node, Duration lease) {
  Renewal renewal;
  database_.write([&](Connection& connection) {
    const Time now = connection.now();
    renewal.is_alive = connection.execute("UPDATE node SET expires = ?2 WHERE id = ?1", {node, now + lease}) == 1;
    renewal.has_work_to_reap = connection
                                   .integer(
                                       "SELECT 1 FROM job WHERE state = ?1 AND owner > 0 UNION ALL SELECT 1 FROM node "
                                       "WHERE expires < ?2 OR expires > ?3 LIMIT 1",
                                       {JobState::running, now, now + lease + clock_slack})
                                   .has_value();
  });
  return renewal;
}

void Queue::set_handlers(Key node, const std::vector<std::string>& handlers) {
  database_.write([&](Connection& connection) {
    connection.execute("DELETE FROM node_handler WHERE node = ?1", {node});
    for (const std::string& name : handlers) connection.post("INSERT INTO node_handler VALUES (?1, ?2)", {node, name});
  });
}

std::vector<std::string> Queue::handlers() {
  std::vector<std::string> names;
  database_.read([&](Connection& connection) {
    connection.query("SELECT DISTINCT handler FROM node_handler JOIN node ON id = node WHERE expires >= ?1",
                     {connection.now()}, [&](Row& row) { names.push_back(row.text()); });
  });
  return names;
}

void Queue::remove_node(Key node) {
  database_.write([&](Connection& connection) {
    connection.execute("DELETE FROM node WHERE id = ?1", {node});
    forget_the_dead(connection);
  });
}

std::vector<Queue::Running> Queue::reap(Key self) {
  Leases leases;
  database_.read([&](Connection& connection) { leases = read_leases(connection, self); });
  // The clock has gone back. A node that lives renews its lease within this one, and a dead one loses it.
  for (const Leases::Overlong& each : leases.overlong) {
    database_.write([&](Connection& connection) {
      connection.execute("UPDATE node SET expires = ?3 WHERE id = ?1 AND expires = ?2",
                         {each.node, each.expires, connection.now() + each.length});
    });
  }
  if (leases.has_ended) {
    database_.write([&](Connection& connection) {
      connection.execute("DELETE FROM node WHERE id <> ?1 AND expires < ?2", {self, connection.now()});
      forget_the_dead(connection);
    });
  }
  std::vector<Running> found;
  database_.read([&](Connection& connection) {
    connection.query(
        "SELECT root, id, execution, is_exclusive, crashes, owner FROM job"
        " WHERE state = ?1 AND owner > 0 AND owner NOT IN (SELECT id FROM node WHERE id <> ?2)",
        {JobState::running, self}, [&](Row& row) { found.push_back({read_ref(row), row.integer()}); });
  });
  return found;
}

}  // namespace sluice::persistence
