#include "persistence/suspensions.hpp"

#include "persistence/one_statement.hpp"

namespace sluice::persistence {

using engine::Key;

bool Suspensions::is_suspended(Key definition) {
  Locks& locks = database_.locks();
  const std::uint64_t stamp = locks.catalog_stamp();
  {
    const std::lock_guard lock(mutex_);
    if (stamp_ == stamp) return suspended_.contains(definition);
  }
  // What is read while a change is under way is right for now, but must not be kept.
  const auto is_settled = locks.try_acquire(Locks::catalog);
  std::set<Key> found;
  database_.read([&](Connection& connection) {
    connection.query("SELECT id FROM definition WHERE suspended = 1", {},
                     [&](Row& row) { found.insert(row.integer()); });
  });
  if (is_settled) {
    const std::lock_guard lock(mutex_);
    suspended_ = found;
    stamp_ = stamp;
  }
  return found.contains(definition);
}

void Suspensions::set(Connection& connection, Key definition, bool is_suspended) {
  connection.post("UPDATE definition SET suspended = ?2 WHERE id = ?1", {definition, is_suspended});
}

std::vector<engine::Ref> Suspensions::running_instances(Key definition, Key after) {
  return read_rows(
      database_,
      "SELECT root, id FROM instance WHERE definition > 0 AND end_time IS NULL AND definition = ?1 AND id > ?2"
      " ORDER BY id",
      {definition, after}, [](Row& row) { return engine::Ref{row.integer(), row.integer()}; });
}

void Suspensions::add(Connection& connection, const Plan& plan) {
  connection.post("INSERT INTO planned_suspension VALUES (?1, ?2, ?3, ?4, ?5, 0)",
                  {plan.key, plan.definition, plan.due, plan.suspends, plan.with_instances});
}

void Suspensions::remove(Connection& connection, const Plan& plan) {
  connection.post("DELETE FROM planned_suspension WHERE id = ?1", {plan.key});
}

void Suspensions::put_off(Connection& connection, Key definition, Time until) {
  connection.post("UPDATE planned_suspension SET not_before = ?2 WHERE definition = ?1", {definition, until});
}

std::optional<Suspensions::Plan> Suspensions::next_plan(Key definition) {
  return read_row(database_,
                  "SELECT id, definition, CASE WHEN ?1 = 0 AND not_before > due THEN not_before ELSE due END, suspends,"
                  " with_instances FROM planned_suspension WHERE ?1 IN (0, definition) ORDER BY 3, id LIMIT 1",
                  {definition},
                  [](Row& row) { return Plan{row.integer(), row.integer(), row.time(), row.flag(), row.flag()}; });
}

}  // namespace sluice::persistence
