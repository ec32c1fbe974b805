#include "persistence/audit.hpp"

#include "persistence/queries/collection.hpp"
#include "persistence/queries/lists.hpp"
#include "persistence/queries/page.hpp"

namespace sluice::persistence::audit {
namespace {

// clang-format off
const Collection entries = {
    .noun = "audit entries",
    .table = "audit",
    .condition = "TRUE",
    .identity = {"t.id"},
    .filters = {
        {"id", Filter::key, "t.id = {0}"},
        {"user", Filter::text, "t.actor"},
        {"action", Filter::text, "t.action"},
        {"target", Filter::text, "t.target"},
        {"processInstanceId", Filter::ref, "{0} > 0 AND t.id IN (SELECT entry FROM audited WHERE instance = {1})"},
        {"businessKey", Filter::text, "business_key",
         "t.id IN (SELECT entry FROM audited WHERE instance IN (SELECT id FROM instance WHERE {}))"},
        {"before", Filter::time, "t.time < {0}"},
        {"after", Filter::time, "t.time > {0}"},
    },
    .sorts = {{"time", "t.time"}, {"id", ""}},
    .columns = "t.id, t.time, t.actor, t.action, t.target, t.root, t.instance, t.detail",
};
// clang-format on

}  // namespace

void write(Connection& connection, const Entry& entry, const std::vector<engine::Key>& instances) {
  connection.post(
      "INSERT INTO audit VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
      " ON CONFLICT (id) DO UPDATE SET target = excluded.target, instance = excluded.instance",
      {entry.key, entry.time, entry.user, entry.action, entry.target, entry.instance.root, entry.instance.key,
       entry.detail});
  if (instances.empty()) return;
  // SQLite needs the WHERE to tell the upsert from a join.
  static const std::string link = "INSERT INTO audited SELECT ?1, listed.* FROM " + lists::integers_in("?2") +
                                  " listed WHERE TRUE ON CONFLICT DO NOTHING";
  connection.post(link, {entry.key, lists::of(instances)});
}

std::optional<Time> earliest(Database& database) {
  std::optional<Time> time;
  database.read([&](Connection& connection) {
    connection.query("SELECT min(time) FROM audit", {}, [&](Row& row) { time = row.maybe_time(); });
  });
  return time;
}

bool erase_oldest(Database& database, Time time) {
  constexpr std::size_t most_entries = 128;
  // One entry can be about any number of instances.
  constexpr std::int64_t most_links = 2000;
  std::vector<engine::Key> keys;
  database.read([&](Connection& connection) {
    connection.query("SELECT id FROM audit WHERE time <= ?1 ORDER BY time LIMIT ?2", {time, most_entries},
                     [&](Row& row) { keys.push_back(row.integer()); });
  });
  if (keys.empty()) return false;
  const std::string listed = lists::integers_in("?1");
  database.write([&](Connection& connection) {
    const std::int64_t links = connection.execute(
        "DELETE FROM audited WHERE (entry, instance) IN (SELECT entry, instance FROM audited WHERE entry IN " + listed +
            " LIMIT ?2)",
        {lists::of(keys), most_links});
    if (links < most_links) connection.post("DELETE FROM audit WHERE id IN " + listed, {lists::of(keys)});
  });
  return true;
}

Page<AuditEntry> list(Database& database, const Criteria& criteria) {
  return read_page(database, Selection(entries, criteria), [](Row& row) -> AuditEntry {
    return {std::to_string(row.integer()),
            row.time(),
            row.text(),
            row.text(),
            row.text(),
            engine::Ref{row.integer(), row.integer()}.id(),
            row.text()};
  });
}

Vocabulary vocabulary() { return entries.vocabulary(); }

}  // namespace sluice::persistence::audit
