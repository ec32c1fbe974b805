#include "persistence/queries/stored_events.hpp"

#include <string>

#include "persistence/queries/lists.hpp"

namespace sluice::persistence {
namespace {

void skim(Connection& connection, const std::string& condition, Connection::Params params, const EventVisitor& visit) {
  connection.query("SELECT root, revision, time, events FROM history WHERE " + condition + " ORDER BY root, revision",
                   params, [&](Row& row) {
                     const engine::Key root = row.integer();
                     const std::int64_t revision = row.integer();
                     const Time time = row.time();
                     const auto visit_head = [&](const codec::EventHead& head) { visit({root, revision, time, head}); };
                     codec::skim_events(root, row.bytes(), std::cref(visit_head));
                   });
}

}  // namespace

void each_event(Connection& connection, engine::Key root, const EventVisitor& visit, std::int64_t first_revision,
                std::int64_t last_revision) {
  skim(connection, "root = ?1 AND revision BETWEEN ?2 AND ?3", {root, first_revision, last_revision}, visit);
}

void each_event(Connection& connection, const std::vector<engine::Key>& roots, const EventVisitor& visit) {
  if (!roots.empty()) skim(connection, "root IN " + lists::integers_in("?1"), {lists::of(roots)}, visit);
}

}  // namespace sluice::persistence
