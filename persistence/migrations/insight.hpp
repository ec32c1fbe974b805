// Format 4.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* insight = R"(
-- How many tokens there are of each kind, and how many instances have ended. persistence/tally.hpp has the traits.
-- Each connection that writes has a shard of its own, so only the sum over the shards means anything.
CREATE TABLE tally (
  definition INTEGER NOT NULL, activity TEXT NOT NULL, awaits TEXT NOT NULL, traits INTEGER NOT NULL,
  shard INTEGER NOT NULL, n INTEGER NOT NULL,
  PRIMARY KEY (definition, activity, awaits, traits, shard)) STRICT, WITHOUT ROWID;

-- What the tally should hold.
CREATE VIEW recount AS
SELECT definition, activity, awaits, traits, count(*) AS n FROM (
  SELECT max(definition) AS definition, max(activity) AS activity, max(awaits) AS awaits,
    CAST(sum(traits) AS bigint) AS traits FROM (
    SELECT root, id, definition, coalesce(activity, '') AS activity, awaits,
      CASE WHEN instance = 0 THEN 64 WHEN instance <> root THEN 128 ELSE 0 END AS traits FROM execution
    UNION ALL SELECT root, execution, 0, '', '',
      state + 1 + CASE WHEN error <> '' THEN 8 ELSE 0 END + CASE WHEN topic IS NOT NULL THEN 16 ELSE 0 END FROM job
    UNION ALL SELECT root, execution, 0, '', '', 32 FROM subscription
    UNION ALL SELECT root, id, 0, '', '', 256 FROM instance WHERE end_time IS NULL AND suspended = 1) parts
  GROUP BY root, id
  UNION ALL SELECT definition, '', 'ended', CASE WHEN id <> root THEN 128 ELSE 0 END FROM instance
  WHERE end_time IS NOT NULL) tokens
GROUP BY definition, activity, awaits, traits;
INSERT INTO tally SELECT definition, activity, awaits, traits, 0, n FROM recount;

-- How many instances started and finished in each minute of the last month.
CREATE TABLE flow (
  minute INTEGER NOT NULL, shard INTEGER NOT NULL, started INTEGER NOT NULL, finished INTEGER NOT NULL,
  PRIMARY KEY (minute, shard)) STRICT, WITHOUT ROWID;
INSERT INTO flow SELECT minute, 0, sum(started), sum(1 - started) FROM (
  SELECT start_time / 60000 AS minute, 1 AS started FROM instance
  UNION ALL SELECT end_time / 60000, 0 FROM instance WHERE end_time IS NOT NULL) ends GROUP BY minute;

-- These hold the rows of each part of the tally. `definition > 0` is always true: it keeps an index from any statement
-- that does not say the same, since a planner without statistics would prefer it to one on an id or a business key.
CREATE INDEX instance_finished ON instance (definition, id) WHERE definition > 0 AND end_time IS NOT NULL;
CREATE INDEX instance_suspended ON instance (id, root, definition) WHERE suspended > 0;
CREATE INDEX execution_by_age ON execution (definition, activity, awaits, since, root, id, instance)
  WHERE definition > 0 AND activity IS NOT NULL;
DROP INDEX execution_by_activity;
CREATE INDEX execution_by_activity ON execution (activity, root, id, definition, awaits, instance)
  WHERE activity IS NOT NULL;
CREATE INDEX task_by_place ON task (definition, activity, root, id) WHERE definition > 0;
CREATE INDEX subscription_by_place ON subscription (definition, activity, root, id) WHERE definition > 0;
CREATE INDEX job_by_place ON job (definition, activity, state, (CASE WHEN error = '' THEN 0 ELSE 1 END), root, id)
  WHERE definition > 0 AND state <> 2;
-- With `state = 3`, SQLite would prepare a statement that has `state = ?` again for every run. An error can be too long
-- for an entry of PostgreSQL's.
-- SQLite only:
CREATE INDEX job_dead ON job (definition, activity, error, state) WHERE state BETWEEN 3 AND 3;

-- The variables that instances can be looked up by. `state` is a VariableLookup::State, and `reached` the last root or
-- instance that filling or clearing has come to. A row is never deleted.
CREATE TABLE indexed_variable (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, state INTEGER NOT NULL, reached INTEGER NOT NULL) STRICT;
CREATE TABLE indexed_value (
  root INTEGER NOT NULL, instance INTEGER NOT NULL, variable INTEGER NOT NULL, hash INTEGER NOT NULL,
  PRIMARY KEY (root, instance, variable)) STRICT, WITHOUT ROWID;
CREATE INDEX indexed_value_by_hash ON indexed_value (hash, root, instance);
)";

}  // namespace sluice::persistence::migrations
