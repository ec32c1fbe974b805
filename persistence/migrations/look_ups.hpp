// Format 6.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* look_ups = R"(
-- If it last saw a table empty, PostgreSQL looks for a primary key in any index that holds one, and reads all of that
-- index each time. These conditions are always true, and keep an index from statements that do not name its first column.
/* PostgreSQL only:
DROP INDEX subscription_by_name, candidate_by_name, variable_hint_by_hint, indexed_value_by_hash, audited_by_instance,
  audit_by_actor, audit_by_action, audit_by_time, start_request_by_source, start_request_by_time;
CREATE INDEX subscription_by_name ON subscription (name, type, root, id) WHERE name IS NOT NULL;
CREATE INDEX candidate_by_name ON candidate (is_group, name, root, task) WHERE name IS NOT NULL;
CREATE INDEX variable_hint_by_hint ON variable_hint (hint, root) WHERE hint IS NOT NULL;
CREATE INDEX indexed_value_by_hash ON indexed_value (hash, root, instance) WHERE hash IS NOT NULL;
CREATE INDEX audited_by_instance ON audited (instance, entry) WHERE instance IS NOT NULL;
CREATE INDEX audit_by_actor ON audit (actor, time, id) WHERE actor IS NOT NULL;
CREATE INDEX audit_by_action ON audit (action, time, id) WHERE action IS NOT NULL;
CREATE INDEX start_request_by_source ON start_request (source, time, id) WHERE source IS NOT NULL;
-- These serve lists that have no condition, so they do without the key. Rows of the same millisecond get sorted.
CREATE INDEX audit_by_time ON audit (time);
CREATE INDEX start_request_by_time ON start_request (time);
*/

-- The hints of numbers with an exponent have changed. Variables get theirs again when a message next asks for them, and
-- a message with none is tried on each new subscriber.
UPDATE correlation_name SET is_indexed = 0;
UPDATE message SET hint = 0;
)";

}  // namespace sluice::persistence::migrations
