// Format 7.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* failures = R"(
-- How many dead letters there are with each error. A planner tests `error` in each job, and `shared_error` in each group.
-- SQLite only:
CREATE VIEW failure AS SELECT definition, activity, error, min(error) AS shared_error, count(*) AS n FROM job
-- SQLite only:
  INDEXED BY job_dead WHERE state BETWEEN 3 AND 3 GROUP BY definition, activity, error;

-- An entry of PostgreSQL's indexes holds about 2,700 bytes, so the rare longer ones are counted from the table.
/* PostgreSQL only:
CREATE INDEX job_dead ON job (definition, activity, error)
  WHERE state = 3 AND octet_length(activity) + octet_length(error) <= 2600;
CREATE INDEX job_dead_and_long ON job (definition)
  WHERE state = 3 AND octet_length(activity) + octet_length(error) > 2600;
CREATE VIEW failure AS
SELECT definition, activity, error, min(error) AS shared_error, count(*) AS n FROM job
WHERE state = 3 AND octet_length(activity) + octet_length(error) <= 2600 GROUP BY definition, activity, error
UNION ALL SELECT definition, activity, error, min(error), count(*) FROM job
WHERE state = 3 AND octet_length(activity) + octet_length(error) > 2600 GROUP BY definition, activity, error;
*/
)";

}  // namespace sluice::persistence::migrations
