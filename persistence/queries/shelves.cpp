#include "persistence/queries/shelves.hpp"

namespace sluice::persistence::shelvings {

// clang-format off

const Shelf all_tokens_by_age{"execution", "execution_by_age",
    "t.definition > 0 AND t.definition = {1} AND t.activity = {2} AND t.awaits = {3} AND t.instance <> 0"};
const Shelf dead_letters{"job", "job_dead",
    "{0} AND t.definition > 0 AND t.state BETWEEN 3 AND 3 AND t.definition = {1} AND t.activity = {2} AND t.state = {4}"
    " AND CASE WHEN t.error = '' THEN 0 ELSE 1 END = {5}"};

namespace {

const Shelf tokens_by_age{"execution", "execution_by_age",
    "{0} AND t.definition > 0 AND t.definition = {1} AND t.activity = {2} AND t.awaits = {3}"};
const Shelf tokens_by_id{"execution", "execution_by_activity", "{0} AND t.activity = {2} AND t.awaits = {3}", "t.root", true};
const Shelf own_tokens_of_one{"instance", "instance_unfinished",
    "t.definition > 0 AND t.end_time IS NULL AND t.definition = {1} AND t.parent IS NULL", "t.id"};
const Shelf own_tokens{"instance", "instance_running", "t.end_time IS NULL AND t.parent IS NULL", "t.id", true,
    &own_tokens_of_one};
const Shelf own_tokens_of_called{"instance", "instance_called", "t.parent IS NOT NULL AND t.end_time IS NULL", "t.root", true};

const Shelf running_of_one{"instance", "instance_unfinished",
    "{0} AND t.definition > 0 AND t.end_time IS NULL AND t.definition = {1} AND t.suspended = 0", "t.id"};
const Shelf running{"instance", "instance_running", "{0} AND t.end_time IS NULL AND t.suspended = 0", "t.id", true,
    &running_of_one};
const Shelf suspended{"instance", "instance_suspended", "{0} AND t.suspended > 0", "t.id", true};
const Shelf finished{"instance", "instance_finished",
    "{0} AND t.definition > 0 AND t.end_time IS NOT NULL AND t.definition = {1}", "t.id"};

const Shelf running_jobs{"job", "job_queue", "{0} AND t.state = 2", "t.root", true};
const Shelf other_jobs{"job", "job_by_place",
    "{0} AND t.definition > 0 AND t.state <> 2 AND t.definition = {1} AND t.activity = {2} AND t.state = {4}"
    " AND CASE WHEN t.error = '' THEN 0 ELSE 1 END = {5}"};

constexpr std::string_view at_the_place = "{0} AND t.definition > 0 AND t.definition = {1} AND t.activity = {2}";
const Shelf open_tasks{"task", "task_by_place", at_the_place};
const Shelf open_subscriptions{"subscription", "subscription_by_place", at_the_place};

// clang-format on

const Shelf* shelf_of_instances(const Kind& kind, std::int64_t /*rows*/, std::string_view sort) {
  if (!sort.empty()) return nullptr;
  if (kind.awaits == Kind::ended) return &finished;
  return kind.has(trait::suspended) ? &suspended : &running;
}

const Shelf* shelf_of_executions(const Kind& kind, std::int64_t rows, std::string_view sort) {
  if (sort == "t.since" && !kind.is_instance()) return &tokens_by_age;
  if (!sort.empty()) return nullptr;
  if (kind.is_instance()) return kind.has(trait::called) ? &own_tokens_of_called : &own_tokens;
  return rows <= few_rows ? &tokens_by_age : &tokens_by_id;
}

const Shelf* shelf_of_jobs(const Kind& kind, std::int64_t /*rows*/, std::string_view sort) {
  if (!sort.empty()) return nullptr;
  return (kind.traits & trait::job) == trait::of(JobState::running) ? &running_jobs : &other_jobs;
}

template <const Shelf& Only>
const Shelf* in_order_of_id(const Kind& /*kind*/, std::int64_t /*rows*/, std::string_view sort) {
  return sort.empty() ? &Only : nullptr;
}

}  // namespace

// clang-format off

const Shelving instances{
    "(SELECT *, CASE WHEN awaits = 'ended' THEN 1 END AS end_time, nullif(traits & 128, 0) AS parent,"
    " traits / 256 AS suspended FROM tally WHERE activity = '')",
    "finished suspended excludeSubprocesses", trait::suspended, shelf_of_instances};

const Shelving executions{
    "(SELECT definition, nullif(activity, '') AS activity, awaits, CASE WHEN activity = '' THEN traits ELSE 0 END AS traits,"
    " n, 64 - (traits & 64) AS instance FROM tally WHERE awaits <> 'ended')",
    "activityId waitsFor waiting", trait::called, shelf_of_executions};

const Shelving subscriptions{
    "(SELECT definition, activity, '' AS awaits, traits, n, 64 - (traits & 64) AS instance FROM tally"
    " WHERE traits & 32 <> 0)",
    "activityId elementId withoutProcessInstanceId", 0, in_order_of_id<open_subscriptions>};

const Shelving tasks{
    "(SELECT * FROM tally WHERE awaits = 'task')",
    "activityId elementId taskDefinitionKey taskDefinitionKeys excludeSubTasks", 0, in_order_of_id<open_tasks>};

const Shelving jobs{
    "(SELECT definition, activity, '' AS awaits, traits, n, (traits & 7) - 1 AS state,"
    " CASE WHEN traits & 8 <> 0 THEN 'some' ELSE '' END AS error, nullif(traits & 16, 0) AS topic FROM tally"
    " WHERE traits & 7 <> 0)",
    "activityId elementId state external withException", trait::job | trait::job_has_failed, shelf_of_jobs};

// clang-format on

}  // namespace sluice::persistence::shelvings
