// The audit trail.
#pragma once

#include <sluice/audit_entry.hpp>
#include <sluice/query.hpp>
#include <sluice/vocabulary.hpp>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence::audit {

struct Entry {
  engine::Key key = 0;
  Time time;
  std::string user, action, target, detail;
  engine::Ref instance;
};

/// Writing an entry again updates its target and instance, and adds to the instances by which it is found.
void write(Connection& connection, const Entry& entry, const std::vector<engine::Key>& instances);

std::optional<Time> earliest(Database& database);
/// Erases a few of the entries up to this time. True if there may be more.
bool erase_oldest(Database& database, Time time);

Page<AuditEntry> list(Database& database, const Criteria& criteria);
Vocabulary vocabulary();

}  // namespace sluice::persistence::audit
