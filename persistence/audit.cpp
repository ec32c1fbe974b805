#include "persistence/audit.hpp"

#include "persistence/queries/collection.hpp"
#include "persistence/queries/lists.hpp"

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

Page<AuditEntry> list(Database& database, const Criteria& criteria) {
  Selection selection(entries, criteria);
  Page<AuditEntry> page{.sort = std::string(selection.sort_name())};
  database.read([&](Connection& connection) {
    page.total = selection.fetch(connection, [&](Row& row) {
      page.records.push_back({std::to_string(row.integer()), row.time(), row.text(), row.text(), row.text(),
                              engine::Ref{row.integer(), row.integer()}.id(), row.text()});
    });
  });
  return page;
}

Vocabulary vocabulary() { return entries.vocabulary(); }

}  // namespace sluice::persistence::audit
