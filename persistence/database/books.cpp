#include "persistence/database/books.hpp"

#include <utility>

namespace sluice::persistence {

const std::vector<Books::Indexed>& Books::indexed_variables(Connection& connection) {
  relies_on_indexed_ = true;
  if (index_changes_) return indexed_;
  indexed_.clear();
  std::int64_t changes = 0;
  connection.query("SELECT state / 2, id, name FROM indexed_variable", {}, [&](Row& row) {
    const bool is_dropped = row.flag();
    changes += is_dropped ? 2 : 1;
    if (!is_dropped) indexed_.push_back({row.integer(), row.text()});
  });
  index_changes_ = changes;
  return indexed_;
}

void Books::open() {
  tally_.clear();
  flow_.clear();
  relies_on_indexed_ = false;
}

void Books::close(Connection& connection) {
  if (relies_on_indexed_) {
    connection.post("SELECT 1 WHERE ?1 = (SELECT coalesce(sum(1 + state / 2), 0) FROM indexed_variable)",
                    {index_changes_.value()}, [this] {
                      index_changes_.reset();
                      return std::make_exception_ptr(StartOver());
                    });
  }
  for (const auto& [kind, change] : tally_) {
    if (change == 0) continue;
    connection.post(
        "INSERT INTO tally VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT (definition, activity, awaits, traits, shard) DO UPDATE SET n = tally.n + ?6",
        {kind.definition, std::string(kind.activity), std::string(kind.awaits), kind.traits, connection.shard(),
         change});
  }
  for (const auto& [minute, flow] : flow_) {
    connection.post(
        "INSERT INTO flow VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (minute, shard) DO UPDATE SET started = flow.started + ?3, finished = flow.finished + ?4",
        {minute, connection.shard(), flow.started, flow.finished});
    if (std::exchange(swept_minute_, minute) != minute) sweep(connection, minute);
  }
}

void Books::sweep(Connection& connection, std::int64_t minute) {
  connection.post("DELETE FROM tally WHERE n = 0 AND shard = ?1", {connection.shard()});
  connection.post("DELETE FROM flow WHERE minute < ?1 AND shard = ?2",
                  {minute - std::chrono::minutes(flow_kept).count(), connection.shard()});
}

}  // namespace sluice::persistence
