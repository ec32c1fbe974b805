// Format 3.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* repairs = R"(
-- Who has repaired what. A call that changes many things has one row, with no instance.
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL, target TEXT NOT NULL,
  root INTEGER NOT NULL, instance INTEGER NOT NULL, detail TEXT NOT NULL) STRICT;
CREATE INDEX audit_by_time ON audit (time, id);
CREATE INDEX audit_by_actor ON audit (actor, time, id);
CREATE INDEX audit_by_action ON audit (action, time, id);

-- Each instance that an entry is about.
CREATE TABLE audited (
  entry INTEGER NOT NULL, instance INTEGER NOT NULL, PRIMARY KEY (entry, instance)) STRICT, WITHOUT ROWID;
CREATE INDEX audited_by_instance ON audited (instance, entry);
)";

}  // namespace sluice::persistence::migrations
