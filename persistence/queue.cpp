#include "persistence/queue.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;

JobRef read_ref(Row& row) { return {row.integer(), row.integer(), row.integer(), row.flag(), row.small()}; }

void forget_handlers_of_the_dead(Connection& connection) {
  connection.execute("DELETE FROM node_handler WHERE node NOT IN (SELECT id FROM node)");
}

}  // namespace

std::string lane_of(const engine::Token& token) {
  if (!token.job->lacked.empty()) return token.job->lacked;
  return token.job->handler.empty() ? ':' + token.definition->process->key : token.job->handler;
}

std::map<std::string, Time> Queue::lanes() {
  std::map<std::string, Time> found;
  database_.snapshot([&](Connection& connection) {
    for (const JobState state : {JobState::ready, JobState::scheduled}) {
      // Hops from lane to lane in the index, however many jobs each has.
      for (std::optional<std::string> lane = ""; lane;) {
        const std::string after = *std::exchange(lane, std::nullopt);
        connection.query("SELECT lane, due FROM job WHERE state = ?1 AND lane > ?2 ORDER BY lane, due LIMIT 1",
                         {state, after}, [&](Row& row) {
                           lane = row.text();
                           found.emplace(*lane, state == JobState::ready ? Time::min() : row.time());
                         });
      }
    }
  });
  return found;
}

std::vector<JobRef> Queue::due(const std::string& lane, Time now, std::size_t limit) {
  std::vector<JobRef> found;
  database_.read([&](Connection& connection) {
    for (const JobState state : {JobState::scheduled, JobState::ready}) {
      connection.query(
          "SELECT root, id, execution, is_exclusive, crashes FROM job WHERE state = ?1 AND lane = ?2 AND due <= ?3"
          " ORDER BY due LIMIT ?4",
          {state, lane, state == JobState::ready ? Time::max() : now, limit},
          [&](Row& row) { found.push_back(read_ref(row)); });
    }
  });
  return found;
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
  });
}

Queue::Renewal Queue::renew(Key node, Duration lease) {
  Renewal renewal;
  database_.write([&](Connection& connection) {
    const Time now = connection.now();
    renewal.is_alive = connection.execute("UPDATE node SET expires = ?2 WHERE id = ?1", {node, now + lease}) == 1;
    renewal.has_work_to_reap =
        connection
            .integer("SELECT 1 FROM job WHERE state = ?1 UNION ALL SELECT 1 FROM node WHERE expires < ?2 LIMIT 1",
                     {JobState::running, now})
            .has_value();
  });
  return renewal;
}

void Queue::set_handlers(Key node, const std::vector<std::string>& handlers) {
  database_.write([&](Connection& connection) {
    connection.execute("DELETE FROM node_handler WHERE node = ?1", {node});
    for (const std::string& name : handlers)
      connection.execute("INSERT INTO node_handler VALUES (?1, ?2)", {node, name});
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
    forget_handlers_of_the_dead(connection);
  });
}

std::vector<Queue::Running> Queue::reap(Key self) {
  bool has_expired = false;
  database_.read([&](Connection& connection) {
    has_expired =
        connection.integer("SELECT 1 FROM node WHERE id <> ?1 AND expires < ?2", {self, connection.now()}).has_value();
  });
  if (has_expired) {
    database_.write([&](Connection& connection) {
      connection.execute("DELETE FROM node WHERE id <> ?1 AND expires < ?2", {self, connection.now()});
      forget_handlers_of_the_dead(connection);
    });
  }
  std::vector<Running> found;
  database_.read([&](Connection& connection) {
    connection.query(
        "SELECT root, id, execution, is_exclusive, crashes, owner FROM job"
        " WHERE state = ?1 AND owner NOT IN (SELECT id FROM node WHERE id <> ?2)",
        {JobState::running, self}, [&](Row& row) { found.push_back({read_ref(row), row.integer()}); });
  });
  return found;
}

}  // namespace sluice::persistence
