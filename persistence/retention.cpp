#include "persistence/retention.hpp"

#include "persistence/one_statement.hpp"
#include "persistence/state_writer.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;

constexpr std::size_t roots_at_once = 128;

}  // namespace

void Retention::prepare() {
  database_.write([](Connection& connection) {
    connection.write_alone();
    connection.script(
        "CREATE INDEX IF NOT EXISTS instance_by_end ON instance (end_time) WHERE end_time IS NOT NULL AND parent IS "
        "NULL");
  });
}

std::optional<Time> Retention::earliest_end() {
  return read_row(
      database_,
      "SELECT end_time FROM instance WHERE end_time IS NOT NULL AND parent IS NULL ORDER BY end_time LIMIT 1", {},
      &Row::time);
}

std::vector<Key> Retention::select(std::string_view tail, Connection::Params params) {
  return read_rows(database_, "SELECT id FROM instance WHERE parent IS NULL AND " + std::string(tail), params,
                   &Row::integer);
}

std::int64_t Retention::erase(const std::vector<Key>& roots) {
  std::int64_t erased = 0;
  if (!roots.empty()) database_.write([&](Connection& connection) { erased = erase_history(connection, roots); });
  if (roots.size() < roots_at_once) purge_deployments();
  return erased;
}

bool Retention::erase_oldest(Time time) {
  const auto roots = select("end_time <= ?1 ORDER BY end_time LIMIT ?2", {time, roots_at_once});
  erase(roots);
  return roots.size() == roots_at_once;
}

std::int64_t Retention::erase_all(Time time, const std::function<void(std::int64_t)>& report) {
  std::int64_t erased = 0;
  for (Key after = 0;;) {
    const auto roots = select("id > ?1 AND end_time + 0 <= ?2 ORDER BY id LIMIT ?3", {after, time, roots_at_once});
    erased += erase(roots);
    if (report) report(erased);
    if (roots.size() < roots_at_once) return erased;
    after = roots.back();
  }
}

std::int64_t Retention::count(Time time) {
  std::int64_t count = 0;
  database_.scan([&](Connection& connection) {
    count = connection.integer("SELECT count(*) FROM instance WHERE parent IS NULL AND end_time <= ?1", {time}).value();
  });
  return count;
}

void Retention::purge_deployments() {
  const auto unused =
      read_rows(database_,
                "SELECT id FROM deployment p WHERE deleted = 1 AND 0 = (SELECT coalesce(sum(n), 0) FROM tally"
                " WHERE definition IN (SELECT id FROM definition WHERE deployment = p.id))",
                {}, &Row::integer);
  for (const Key deployment : unused) catalog_.purge(deployment);
}

}  // namespace sluice::persistence
