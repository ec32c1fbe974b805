// Format 1.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* first = R"(
CREATE TABLE sequence (next INTEGER NOT NULL) STRICT;
INSERT INTO sequence VALUES (1);

-- A deleted deployment and its definitions stay for as long as history needs their models.
CREATE TABLE deployment (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, time INTEGER NOT NULL, deleted INTEGER NOT NULL) STRICT;
CREATE TABLE resource (
  deployment INTEGER NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (deployment, name)) STRICT;
CREATE TABLE definition (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL, version INTEGER NOT NULL, deleted INTEGER NOT NULL,
  deployment INTEGER NOT NULL, resource TEXT NOT NULL, name TEXT NOT NULL, category TEXT NOT NULL,
  has_diagram INTEGER NOT NULL, has_start_form INTEGER NOT NULL, description TEXT NOT NULL, suspended INTEGER NOT NULL,
  diagram TEXT) STRICT;
CREATE INDEX definition_by_key ON definition (key, version);
CREATE INDEX definition_by_deployment ON definition (deployment);

-- Running and finished. Only the first and the last step of an instance write here, unless it is edited or suspended.
CREATE TABLE instance (
  id INTEGER PRIMARY KEY, root INTEGER NOT NULL, parent INTEGER, definition INTEGER NOT NULL, business_key TEXT,
  name TEXT, start_time INTEGER NOT NULL, start_user TEXT, start_activity TEXT, end_time INTEGER, end_activity TEXT,
  delete_reason TEXT, business_status TEXT, suspended INTEGER NOT NULL) STRICT;
CREATE INDEX instance_by_business_key ON instance (business_key) WHERE business_key IS NOT NULL;
CREATE INDEX instance_running ON instance (id, definition) WHERE end_time IS NULL;
CREATE INDEX instance_called ON instance (root, parent) WHERE parent IS NOT NULL;

-- One row for each token. `state` is the whole token; the other columns, and the job and task rows, serve queries.
CREATE TABLE execution (
  root INTEGER NOT NULL, id INTEGER NOT NULL, instance INTEGER NOT NULL, parent INTEGER NOT NULL,
  definition INTEGER NOT NULL, activity TEXT, awaits TEXT NOT NULL, since INTEGER NOT NULL, revision INTEGER NOT NULL,
  state BLOB NOT NULL, PRIMARY KEY (root, id)) STRICT, WITHOUT ROWID;
CREATE INDEX execution_by_activity ON execution (activity, root, id) WHERE activity IS NOT NULL;

-- The variables that do not fit in their token. They stay, as history, when it ends.
CREATE TABLE variable (
  root INTEGER NOT NULL, scope INTEGER NOT NULL, name TEXT NOT NULL, instance INTEGER NOT NULL, value BLOB NOT NULL,
  PRIMARY KEY (root, scope, name)) STRICT;

CREATE TABLE job (
  root INTEGER NOT NULL, id INTEGER NOT NULL, execution INTEGER NOT NULL, instance INTEGER NOT NULL,
  definition INTEGER NOT NULL, activity TEXT NOT NULL, activity_name TEXT NOT NULL, type TEXT NOT NULL,
  state INTEGER NOT NULL, lane TEXT NOT NULL, due INTEGER NOT NULL, created INTEGER NOT NULL,
  is_exclusive INTEGER NOT NULL, retries INTEGER NOT NULL, crashes INTEGER NOT NULL, owner INTEGER NOT NULL,
  error TEXT NOT NULL, topic TEXT, worker TEXT, reserved INTEGER NOT NULL,
  PRIMARY KEY (root, id)) STRICT, WITHOUT ROWID;
CREATE INDEX job_queue ON job (state, lane, due);
CREATE INDEX job_locked ON job (due) WHERE worker IS NOT NULL;

CREATE TABLE task (
  root INTEGER NOT NULL, id INTEGER NOT NULL, execution INTEGER NOT NULL, instance INTEGER NOT NULL,
  definition INTEGER NOT NULL, activity TEXT NOT NULL, name TEXT, assignee TEXT, owner TEXT, category TEXT,
  form_key TEXT, priority INTEGER NOT NULL, created INTEGER NOT NULL, due INTEGER, claimed INTEGER, description TEXT,
  delegation INTEGER NOT NULL, PRIMARY KEY (root, id)) STRICT, WITHOUT ROWID;
CREATE INDEX task_by_assignee ON task (assignee, root, id) WHERE assignee IS NOT NULL;
CREATE TABLE candidate (
  root INTEGER NOT NULL, task INTEGER NOT NULL, is_group INTEGER NOT NULL, name TEXT NOT NULL,
  PRIMARY KEY (root, task, is_group, name)) STRICT, WITHOUT ROWID;
CREATE INDEX candidate_by_name ON candidate (is_group, name, root, task);

-- Messages and signals that are waited for. A start event's row has no instance.
CREATE TABLE subscription (
  root INTEGER NOT NULL, id INTEGER NOT NULL, execution INTEGER NOT NULL, instance INTEGER NOT NULL,
  definition INTEGER NOT NULL, activity TEXT NOT NULL, type TEXT NOT NULL, name TEXT NOT NULL, created INTEGER NOT NULL,
  mail_due INTEGER, PRIMARY KEY (root, id)) STRICT, WITHOUT ROWID;
CREATE INDEX subscription_by_name ON subscription (name, type, root, id);
CREATE INDEX subscription_with_mail ON subscription (mail_due) WHERE mail_due IS NOT NULL;

CREATE TABLE stray_trigger (
  root INTEGER NOT NULL, id INTEGER NOT NULL, execution INTEGER NOT NULL, instance INTEGER NOT NULL,
  definition INTEGER NOT NULL, activity TEXT NOT NULL, received INTEGER NOT NULL, reason TEXT NOT NULL,
  variables BLOB NOT NULL, PRIMARY KEY (root, id)) STRICT;

-- One row for each step.
CREATE TABLE history (
  root INTEGER NOT NULL, revision INTEGER NOT NULL, time INTEGER NOT NULL, events BLOB NOT NULL,
  PRIMARY KEY (root, revision)) STRICT, WITHOUT ROWID;

-- The processes that run jobs, and the handlers that their executors have.
CREATE TABLE node (id INTEGER PRIMARY KEY, name TEXT NOT NULL, expires INTEGER NOT NULL) STRICT;
CREATE TABLE node_handler (
  node INTEGER NOT NULL, handler TEXT NOT NULL, PRIMARY KEY (node, handler)) STRICT, WITHOUT ROWID;

-- The key that signs callback URLs, and their public base.
CREATE TABLE setting (name TEXT NOT NULL PRIMARY KEY, value BLOB NOT NULL) STRICT;

-- A suspension or activation of a definition that has a date.
CREATE TABLE planned_suspension (
  id INTEGER PRIMARY KEY, definition INTEGER NOT NULL, due INTEGER NOT NULL, suspends INTEGER NOT NULL,
  with_instances INTEGER NOT NULL, not_before INTEGER NOT NULL) STRICT;

-- The digest of each callback that was accepted, by which a repeat is known. It stays as long as its history.
CREATE TABLE callback (
  root INTEGER NOT NULL, nonce INTEGER NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (root, nonce)) STRICT, WITHOUT ROWID;

-- The first answer to each request that had an idempotency key.
CREATE TABLE request (
  key BLOB NOT NULL PRIMARY KEY, digest BLOB NOT NULL, expires INTEGER NOT NULL, answer BLOB NOT NULL) STRICT;
CREATE INDEX request_by_expiry ON request (expires);

-- Messages that wait for a subscriber, or have expired. `place` is their order of arrival, which ids do not give across
-- processes, and `due` is when one is next tried, expired or forgotten.
CREATE TABLE message (
  id INTEGER PRIMARY KEY, place INTEGER NOT NULL, name TEXT NOT NULL, business_key TEXT NOT NULL, hint INTEGER NOT NULL,
  received INTEGER NOT NULL, expires INTEGER NOT NULL, is_expired INTEGER NOT NULL, due INTEGER NOT NULL,
  failures INTEGER NOT NULL, error TEXT NOT NULL, envelope BLOB NOT NULL, variables BLOB NOT NULL) STRICT;
CREATE INDEX message_by_place ON message (place);
CREATE INDEX message_by_key ON message (business_key, name, hint, place) WHERE is_expired = 0;
CREATE INDEX message_by_due ON message (due);

-- The variables that messages have been correlated by, and a hash of each value that one has had in a running instance.
CREATE TABLE correlation_name (name TEXT NOT NULL PRIMARY KEY, is_indexed INTEGER NOT NULL) STRICT;
CREATE TABLE variable_hint (
  root INTEGER NOT NULL, instance INTEGER NOT NULL, hint INTEGER NOT NULL,
  PRIMARY KEY (root, instance, hint)) STRICT, WITHOUT ROWID;
CREATE INDEX variable_hint_by_hint ON variable_hint (hint, root);

-- `roles` is a set of bits, and `password` an Argon2id string, or NULL for an account that has only tokens.
CREATE TABLE account (
  name TEXT NOT NULL PRIMARY KEY, roles INTEGER NOT NULL, password TEXT, created INTEGER NOT NULL) STRICT;
CREATE TABLE access_token (
  id INTEGER PRIMARY KEY, account TEXT NOT NULL, label TEXT NOT NULL, digest BLOB NOT NULL UNIQUE,
  created INTEGER NOT NULL, expires INTEGER) STRICT;

-- Who is meant to start a process.
CREATE TABLE candidate_starter (
  definition INTEGER NOT NULL, is_group INTEGER NOT NULL, name TEXT NOT NULL,
  PRIMARY KEY (definition, is_group, name)) STRICT, WITHOUT ROWID;
)";

}  // namespace sluice::persistence::migrations
