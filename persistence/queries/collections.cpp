// Every filter and sort field. The names are those of Flowable's REST API, and a few of our own.
// The SQL is that which SQLite and PostgreSQL have in common.
#include "persistence/queries/collections.hpp"

#include "persistence/queries/shelves.hpp"

namespace sluice::persistence::collections {
namespace {

// clang-format off

using Filters = std::vector<Filter>;

Filters operator+(Filters first, const Filters& second) {
  first.append_range(second);
  return first;
}

constexpr std::string_view of_definition = "t.definition IN (SELECT id FROM definition WHERE {})";
constexpr std::string_view of_instance = "(t.root, t.instance) IN (SELECT root, id FROM instance WHERE {})";
constexpr std::string_view of_execution = "(t.root, t.instance) IN (SELECT root, instance FROM execution WHERE {})";
constexpr std::string_view of_subscription = "(t.root, t.id) IN (SELECT root, execution FROM subscription WHERE {})";
constexpr std::string_view has_execution =
    "EXISTS (SELECT 1 FROM execution WHERE root = t.root AND instance = t.instance AND {})";
constexpr std::string_view has_subscription =
    "EXISTS (SELECT 1 FROM subscription WHERE root = t.root AND execution = t.id AND {})";
constexpr std::string_view of_candidate = "(t.root, t.id) IN (SELECT root, task FROM candidate WHERE {})";
constexpr std::string_view of_candidate_if_free =
    "t.assignee IS NULL AND (t.root, t.id) IN (SELECT root, task FROM candidate WHERE {})";
constexpr std::string_view of_starter = "t.id IN (SELECT definition FROM candidate_starter WHERE {})";

/// A field of Flowable's that is never set here.
constexpr std::string_view unset = "CAST(NULL AS TEXT)";

constexpr std::string_view join_owners =
    "LEFT JOIN definition d ON d.id = t.definition LEFT JOIN instance i ON i.id = t.instance";

/// For any table with the columns root, id, instance and definition.
const Filters in_an_instance = {
    {"id", Filter::ref, "t.root = {0} AND t.id = {1}"},
    {"ids", Filter::refs, "t.root, t.id"},
    {"processInstanceId", Filter::ref, "t.root = {0} AND t.instance = {1}"},
    {"processInstanceIds", Filter::refs, "t.root, t.instance"},
    {"businessKey processBusinessKey processInstanceBusinessKey", Filter::text, "business_key", of_instance},
    {"processDefinitionId", Filter::definition, "t.definition = {0}"},
    {"processDefinitionIds", Filter::definitions, "t.definition IN {0}"},
    {"processDefinitionKey", Filter::text, "key", of_definition},
    {"processDefinitionKeys", Filter::texts, "key", of_definition},
    {"excludeProcessDefinitionKeys", Filter::list, "key NOT IN {0}", of_definition},
    {"processDefinitionName", Filter::text, "name", of_definition},
    {"processDefinitionCategory", Filter::text, "category", of_definition},
    {"processDefinitionVersion", Filter::number, "version = {0}", of_definition},
    {"deploymentId", Filter::key, "deployment = {0}", of_definition},
    {"deploymentIdIn", Filter::keys, "deployment IN {0}", of_definition},
};

const Filters at_an_activity = in_an_instance + Filters{
    {"activityId elementId taskDefinitionKey", Filter::text, "t.activity"},
    {"executionId", Filter::ref, "t.root = {0} AND t.execution = {1}"},
    {"executionIds", Filter::refs, "t.root, t.execution"},
    {"withoutProcessInstanceId", Filter::only_if, "t.instance = 0"},
    {"rootScopeId", Filter::ref, "t.root = {0} AND t.root = {1}"},
    {"parentScopeId", Filter::ref, "t.root = {0} AND t.instance = {1}"},
    {"processInstanceIdWithChildren", Filter::ref,
     "t.root = {0} AND t.instance IN (WITH RECURSIVE below (id) AS (SELECT id FROM instance WHERE id = {1}"
     " UNION ALL SELECT c.id FROM instance c JOIN below ON c.root = {0} AND c.parent = below.id) SELECT id FROM below)"},
};

Collection instances_where(std::string_view condition) {
  return {
      .noun = "process instances",
      .table = "(SELECT *, id AS instance FROM instance)",
      .condition = condition,
      .identity = {"t.id"},
      // The first of a name counts, and an instance's own key needs no subquery.
      .filters = Filters{{"businessKey processBusinessKey", Filter::text, "t.business_key"}} + in_an_instance + Filters{
          {"name processInstanceName", Filter::text, "t.name"},
          {"startedBy", Filter::text, "t.start_user"},
          {"startedBefore", Filter::time, "t.start_time <= {0}"},
          {"startedAfter", Filter::time, "t.start_time >= {0}"},
          {"finished", Filter::flag, "t.end_time IS NOT NULL"},
          {"finishedBefore", Filter::time, "t.end_time <= {0}"},
          {"finishedAfter", Filter::time, "t.end_time >= {0}"},
          {"activeActivityId activityId", Filter::text, "activity", of_execution, "", has_execution},
          {"activeActivityIds", Filter::texts, "activity", of_execution, "", has_execution},
          {"involvedUser", Filter::participant, ""},
          {"superProcessInstanceId parentScopeId", Filter::ref, "t.root = {0} AND t.parent = {1}"},
          {"subProcessInstanceId", Filter::ref, "t.id = (SELECT parent FROM instance WHERE root = {0} AND id = {1})"},
          {"rootOfProcessInstanceId", Filter::ref, "t.id = (SELECT root FROM instance WHERE root = {0} AND id = {1})"},
          {"rootScopeId", Filter::ref, "t.root = {0} AND t.root = {1} AND t.parent IS NOT NULL"},
          {"processDefinitionEngineVersion", Filter::text, unset},
          {"excludeSubprocesses", Filter::only_if, "t.parent IS NULL"},
          {"businessStatus processBusinessStatus", Filter::text, "t.business_status"},
          {"suspended", Filter::flag, "t.suspended = 1"},
          {"idAfter", Filter::ref, "{0} > 0 AND t.id > {1}"},
      },
      .sorts = {{"id", ""}, {"processInstanceId", ""}, {"processDefinitionId", "t.definition"},
                {"processDefinitionKey", "d.key"}, {"businessKey", "t.business_key"}, {"startTime", "t.start_time"},
                {"endTime", "t.end_time"}, {"duration", "t.end_time - t.start_time"}},
      .columns = "t.root, t.id, t.name, t.business_key, d.key, d.version, d.id, d.name, d.description, t.parent,"
                 " t.start_time, t.start_user, t.start_activity, t.end_time, t.end_activity, t.delete_reason,"
                 " t.business_status, t.suspended",
      .joins = "LEFT JOIN definition d ON d.id = t.definition",
      .has_variables = true,
      .shelving = &shelvings::instances,
  };
}

}  // namespace

const Collection deployments = {
    .noun = "deployments",
    .table = "deployment",
    .condition = "t.deleted = 0",
    .identity = {"t.id"},
    .filters = {
        {"id", Filter::key, "t.id = {0}"},
        {"name", Filter::text, "t.name"},
        {"category", Filter::text, unset},
        {"parentDeploymentId", Filter::text, "CAST(t.id AS TEXT)"},
    },
    .sorts = {{"id", ""}, {"name", "t.name"}, {"deployTime", "t.time"}},
    .columns = "t.id, t.name, t.time",
};

const Collection definitions = {
    .noun = "process definitions",
    .table = "definition",
    .condition = "t.deleted = 0",
    .identity = {"t.id"},
    .filters = {
        {"id", Filter::definition, "t.id = {0}"},
        {"key processDefinitionKey", Filter::text, "t.key"},
        {"name", Filter::text, "t.name"},
        {"category", Filter::text, "t.category"},
        {"resourceName", Filter::text, "t.resource"},
        {"version", Filter::number, "t.version = {0}"},
        {"deploymentId parentDeploymentId", Filter::key, "t.deployment = {0}"},
        {"latest", Filter::only_if,
         "NOT EXISTS (SELECT 1 FROM definition WHERE key = t.key AND version > t.version AND deleted = 0)"},
        {"suspended", Filter::flag, "t.suspended = 1"},
        {"startableByUser", Filter::plain, "is_group = 0 AND name = {0}", of_starter},
        {"startableByGroups", Filter::list, "is_group = 1 AND name IN {0}", of_starter},
    },
    .sorts = {{"name", "t.name"}, {"id", ""}, {"key", "t.key"}, {"category", "t.category"}, {"version", "t.version"},
              {"deploymentId", "t.deployment"}},
    .columns = "t.key, t.version, t.id, t.name, t.description, t.category, t.deployment, t.resource, t.has_diagram,"
               " t.has_start_form, t.suspended, t.diagram",
};

const Collection instances = instances_where("TRUE");
const Collection running_instances = instances_where("t.end_time IS NULL");

const Collection executions = {
    .noun = "executions",
    .table = "execution",
    .condition = "t.instance <> 0",
    .identity = {"t.root", "t.id"},
    .filters = in_an_instance + Filters{
        {"activityId", Filter::text, "t.activity"},
        {"parentId", Filter::ref, "t.root = {0} AND t.parent = {1} AND t.activity IS NOT NULL"},
        {"suspended", Filter::flag, "t.root IN (SELECT root FROM instance WHERE suspended > 0)"
                                    " AND (SELECT suspended FROM instance WHERE id = t.instance) = 1"},
        {"waitsFor", Filter::text, "t.awaits"},
        {"waiting", Filter::flag, "t.awaits NOT IN ('children', 'standby')"},
        {"sinceBefore", Filter::time, "t.since <= {0}"},
        {"messageEventSubscriptionName", Filter::plain, "type = 'message' AND name = {0}", of_subscription, "",
         has_subscription},
        {"signalEventSubscriptionName", Filter::plain, "type = 'signal' AND name = {0}", of_subscription, "",
         has_subscription},
    },
    .sorts = {{"processInstanceId", ""}, {"id", ""}, {"processDefinitionId", "t.definition"},
              {"processDefinitionKey", "d.key"}, {"since", "t.since"}},
    .columns = "t.root, t.id, t.parent, t.instance, d.key, d.version, d.id, i.business_key, t.activity, t.awaits,"
               " t.since, i.suspended",
    .joins = join_owners,
    .has_variables = true,
    .shelving = &shelvings::executions,
};

const Collection subscriptions = {
    .noun = "event subscriptions",
    .table = "subscription",
    .condition = "TRUE",
    .identity = {"t.root", "t.id"},
    .filters = at_an_activity + Filters{
        {"eventType", Filter::text, "t.type"},
        {"eventName", Filter::text, "t.name"},
        {"createdBefore", Filter::time, "t.created < {0}"},
        {"createdAfter", Filter::time, "t.created > {0}"},
        {"configuration", Filter::definition, "t.instance = 0 AND t.definition = {0}"},
        {"withoutConfiguration", Filter::only_if, "t.instance <> 0"},
        {"withoutProcessDefinitionId", Filter::only_if, "FALSE"},
    },
    .sorts = {{"id", ""}, {"created", "t.created"}, {"executionId", "t.execution"}, {"processInstanceId", "t.instance"},
              {"processDefinitionId", "t.definition"}},
    .columns = "t.root, t.id, t.type, t.name, t.activity, CASE WHEN t.instance <> 0 THEN t.execution END, t.instance,"
               " d.key, d.version, d.id, t.created",
    .joins = join_owners,
    .shelving = &shelvings::subscriptions,
};

const Collection tasks = {
    .noun = "tasks",
    .table = "task",
    .condition = "TRUE",
    .identity = {"t.root", "t.id"},
    .filters = at_an_activity + Filters{
        {"taskId", Filter::ref, "t.root = {0} AND t.id = {1}"},
        {"taskDefinitionKeys", Filter::texts, "t.activity"},
        {"name", Filter::text, "t.name"},
        {"description", Filter::text, "t.description"},
        {"assignee", Filter::text, "t.assignee"},
        {"owner", Filter::text, "t.owner"},
        {"category", Filter::text, "t.category"},
        {"withoutCategory", Filter::only_if, "t.category IS NULL"},
        {"unassigned", Filter::flag, "t.assignee IS NULL"},
        {"priority", Filter::number, "t.priority = {0}"},
        {"minimumPriority", Filter::number, "t.priority >= {0}"},
        {"maximumPriority", Filter::number, "t.priority <= {0}"},
        {"delegationState", Filter::text, "CASE t.delegation WHEN 1 THEN 'pending' WHEN 2 THEN 'resolved' END"},
        {"ignoreAssignee", Filter::only_if, "TRUE"},
        {"candidateUser", Filter::plain, "is_group = 0 AND name = {0}", of_candidate, "ignoreAssignee"},
        {"candidateUser", Filter::plain, "is_group = 0 AND name = {0}", of_candidate_if_free},
        {"candidateGroup candidateGroups candidateGroupIn", Filter::list, "is_group = 1 AND name IN {0}", of_candidate,
         "ignoreAssignee"},
        {"candidateGroup candidateGroups candidateGroupIn", Filter::list, "is_group = 1 AND name IN {0}",
         of_candidate_if_free},
        {"candidateOrAssigned", Filter::plain,
         "t.assignee = {0} OR (t.root, t.id) IN (SELECT root, task FROM candidate WHERE is_group = 0 AND name = {0})",
         "{}", "ignoreAssignee"},
        {"candidateOrAssigned", Filter::plain,
         "t.assignee = {0} OR t.assignee IS NULL AND (t.root, t.id) IN (SELECT root, task FROM candidate"
         " WHERE is_group = 0 AND name = {0})"},
        {"involvedUser", Filter::plain,
         "t.assignee = {0} OR t.owner = {0} OR (t.root, t.id) IN (SELECT root, task FROM candidate"
         " WHERE is_group = 0 AND name = {0})"},
        {"createdOn", Filter::time, "t.created = {0}"},
        {"createdBefore", Filter::time, "t.created < {0}"},
        {"createdAfter", Filter::time, "t.created > {0}"},
        {"dueDate", Filter::time, "t.due = {0}"},
        {"dueBefore", Filter::time, "t.due < {0}"},
        {"dueAfter", Filter::time, "t.due > {0}"},
        {"withoutDueDate", Filter::only_if, "t.due IS NULL"},
        {"active", Filter::flag, "(SELECT suspended FROM instance WHERE id = t.instance) = 0"},
        {"excludeSubTasks", Filter::only_if, "TRUE"},
    },
    .sorts = {{"id", ""}, {"name", "t.name"}, {"description", "t.description"}, {"dueDate", "t.due"},
              {"createTime", "t.created"}, {"priority", "t.priority"}, {"executionId", "t.execution"},
              {"processInstanceId", "t.instance"}, {"assignee", "t.assignee"}, {"owner", "t.owner"}},
    .columns = "t.root, t.id, t.name, t.description, t.activity, t.execution, t.instance, d.key, d.version, d.id,"
               " t.assignee, t.owner, t.category, t.form_key, t.priority, t.created, t.due, t.claimed,"
               " t.delegation, i.suspended",
    .joins = join_owners,
    .has_variables = true,
    .shelving = &shelvings::tasks,
};

const Collection jobs = {
    .noun = "jobs",
    .table = "job",
    .condition = "TRUE",
    .identity = {"t.root", "t.id"},
    .filters = at_an_activity + Filters{
        {"state", Filter::job_states, "t.state"},
        {"handler", Filter::text, "t.lane"},
        {"external", Filter::flag, "t.topic IS NOT NULL"},
        {"topic", Filter::text, "t.topic"},
        {"handlerType", Filter::text, "t.type"},
        {"handlerTypes", Filter::texts, "t.type"},
        {"elementName", Filter::text, "t.activity_name"},
        {"timersOnly", Filter::only_if, "t.type LIKE '%timer%'"},
        {"messagesOnly", Filter::only_if, "t.type NOT LIKE '%timer%'"},
        {"dueBefore", Filter::time, "t.due < {0}"},
        {"dueAfter", Filter::time, "t.due > {0}"},
        {"dueBy", Filter::time, "t.due <= {0}"},
        {"withException", Filter::only_if, "t.error <> ''"},
        {"exceptionMessage", Filter::text, "t.error"},
        {"errorContains", Filter::plain, "replace(lower(t.error), lower({0}), '') <> lower(t.error)"},
        {"locked", Filter::only_if, "t.owner <> 0"},
        {"unlocked", Filter::only_if, "t.owner = 0"},
        {"withRetriesLeft", Filter::only_if, "t.retries > 0"},
        {"noRetriesLeft", Filter::only_if, "t.retries <= 0"},
    },
    .sorts = {{"id", ""}, {"dueDate", "t.due"}, {"createTime", "t.created"}, {"executionId", "t.execution"},
              {"processInstanceId", "t.instance"}, {"retries", "t.retries"}},
    .columns = "t.root, t.id, t.state, t.type, t.lane, t.instance, CASE WHEN t.instance <> 0 THEN t.execution END,"
               " d.key, d.version, d.id, i.business_key,"
               " t.activity, t.activity_name, t.retries, t.error, t.created, t.due, coalesce(t.worker, n.name),"
               " CASE WHEN t.worker IS NULL THEN n.expires ELSE t.due END, t.topic",
    .joins = "LEFT JOIN definition d ON d.id = t.definition LEFT JOIN instance i ON i.id = t.instance"
             " LEFT JOIN node n ON n.id = t.owner",
    .shelving = &shelvings::jobs,
};

const Collection stray_triggers = {
    .noun = "stray triggers",
    .table = "stray_trigger",
    .condition = "TRUE",
    .identity = {"t.root", "t.id"},
    .filters = at_an_activity,
    .sorts = {{"id", ""}, {"received", "t.received"}},
    .columns = "t.root, t.id, t.instance, t.execution, t.activity, t.received, t.reason, t.variables",
};

const Collection messages = {
    .noun = "messages",
    .table = "message",
    .condition = "TRUE",
    .identity = {"t.id"},
    .filters = {
        {"id", Filter::key, "t.id = {0}"},
        {"name", Filter::text, "t.name"},
        {"businessKey", Filter::text, "t.business_key"},
        {"withException", Filter::only_if, "t.error <> ''"},
        {"receivedBefore", Filter::time, "t.received < {0}"},
        {"receivedAfter", Filter::time, "t.received > {0}"},
        {"expiresBy", Filter::time, "t.expires <= {0}"},
        {"expiresAfter", Filter::time, "t.expires > {0}"},
    },
    .sorts = {{"received", "t.place"}, {"expires", "t.expires"}, {"name", "t.name"}},
    .columns = "t.id, t.name, t.expires, t.due, t.failures, t.envelope, t.variables, t.received, t.error",
};

// clang-format on

}  // namespace sluice::persistence::collections
