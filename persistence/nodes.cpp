#include "persistence/nodes.hpp"

#include <fmt/core.h>

#include <charconv>

namespace sluice::persistence {
namespace {

using engine::Key;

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

void Nodes::add(Key node, const std::string& name, Duration lease) {
  database_.write([&](Connection& connection) {
    connection.execute("INSERT INTO node VALUES (?1, ?2, ?3)", {node, name, connection.now() + lease});
    connection.post("INSERT INTO setting VALUES (?1, ?2)",
                    {fmt::format("lease {}", node), Blob{std::to_string(lease.count())}});
  });
}

Nodes::Renewal Nodes::renew(Key node, Duration lease) {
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

void Nodes::set_handlers(Key node, const std::vector<std::string>& handlers) {
  database_.write([&](Connection& connection) {
    connection.execute("DELETE FROM node_handler WHERE node = ?1", {node});
    for (const std::string& name : handlers) connection.post("INSERT INTO node_handler VALUES (?1, ?2)", {node, name});
  });
}

std::vector<std::string> Nodes::handlers() {
  std::vector<std::string> names;
  database_.read([&](Connection& connection) {
    connection.query("SELECT DISTINCT handler FROM node_handler JOIN node ON id = node WHERE expires >= ?1",
                     {connection.now()}, [&](Row& row) { names.push_back(row.text()); });
  });
  return names;
}

void Nodes::remove(Key node) {
  database_.write([&](Connection& connection) {
    connection.execute("DELETE FROM node WHERE id = ?1", {node});
    forget_the_dead(connection);
  });
}

std::vector<Nodes::Running> Nodes::reap(Key self) {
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
    connection.query(fmt::format("SELECT {}, owner FROM job WHERE state = ?1 AND owner > 0"
                                 " AND owner NOT IN (SELECT id FROM node WHERE id <> ?2)",
                                 JobRef::columns),
                     {JobState::running, self}, [&](Row& row) { found.push_back({JobRef::read(row), row.integer()}); });
  });
  return found;
}

}  // namespace sluice::persistence
