// Format 2.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* start_triggers = R"(
-- What nodes share of a start trigger. `mode` is what an operator has asked for, and each change of `turn` restarts it.
-- `owner` is the node that runs it or speaks for it, and `activity` what that node says of it. A removed trigger keeps
-- its row and its marks, so that it does not take old events again if it comes back.
CREATE TABLE start_trigger (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, version TEXT NOT NULL, target TEXT NOT NULL,
  origin TEXT NOT NULL, address TEXT NOT NULL, address_since INTEGER NOT NULL, is_removed INTEGER NOT NULL,
  mode INTEGER NOT NULL, turn INTEGER NOT NULL, since INTEGER NOT NULL, polls_asked INTEGER NOT NULL,
  owner INTEGER NOT NULL, activity INTEGER NOT NULL, next_time INTEGER, error TEXT NOT NULL, error_time INTEGER,
  file_error TEXT NOT NULL, checkpoint BLOB) STRICT;
-- `place` is the order of deployment, which ids do not give across processes.
CREATE TABLE deployed_trigger (
  name TEXT NOT NULL, deployment INTEGER NOT NULL, resource TEXT NOT NULL, place INTEGER NOT NULL,
  PRIMARY KEY (name, deployment)) STRICT, WITHOUT ROWID;

-- One for each event. `record` is kept only while it is set aside.
CREATE TABLE start_request (
  id INTEGER PRIMARY KEY, source INTEGER NOT NULL, time INTEGER NOT NULL, label TEXT NOT NULL,
  outcome INTEGER NOT NULL, root INTEGER NOT NULL, instance INTEGER NOT NULL, error TEXT NOT NULL, record BLOB) STRICT;
CREATE INDEX start_request_by_time ON start_request (time, id);
CREATE INDEX start_request_by_source ON start_request (source, time, id);
CREATE INDEX start_request_set_aside ON start_request (source, time, id) WHERE outcome = 0;

-- The identities of the events that have been taken. `key` is a digest of `identity`. One with no `time` is kept.
CREATE TABLE start_mark (
  source INTEGER NOT NULL, key TEXT NOT NULL, identity BLOB NOT NULL, version BLOB NOT NULL, note BLOB NOT NULL,
  request INTEGER NOT NULL, is_unread INTEGER NOT NULL, time INTEGER, PRIMARY KEY (source, key)) STRICT, WITHOUT ROWID;
CREATE INDEX start_mark_by_age ON start_mark (time) WHERE time IS NOT NULL;

ALTER TABLE instance ADD COLUMN start_trigger INTEGER;
CREATE INDEX instance_by_trigger ON instance (start_trigger, id) WHERE start_trigger IS NOT NULL AND end_time IS NULL;
)";

}  // namespace sluice::persistence::migrations
