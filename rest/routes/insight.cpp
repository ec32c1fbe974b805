// What an operator looks at: counts, waits, groups of dead letters, and the indexes on variables.
#include <sluice/insight.hpp>

#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Shape& add_counts(Shape& shape, const Tallies& tallies) {
  return shape.add("waiting", tallies.waiting)
      .add("retrying", tallies.retrying)
      .add("deadLetters", tallies.dead_letters)
      .add("stuck", tallies.stuck)
      .add("userTasks", tallies.user_tasks);
}

Json show_wait(const OpenWait& wait) {
  return Shape()
      .add("id", wait.id)
      .add("executionId", wait.id)
      .add("processInstanceId", wait.process_instance_id)
      .add("processDefinitionId", wait.definition_id)
      .add("processDefinitionKey", wait.process_key)
      .text("businessKey", wait.business_key)
      .add("activityId", wait.activity_id)
      .add("waitsFor", wait.waits_for)
      .time("since", wait.since)
      .add("suspended", wait.suspended)
      .add("canResend", wait.can_resend)
      .text("jobState", wait.job_state())
      .text("exceptionMessage", wait.failed_job ? wait.failed_job->error : "")
      .done();
}

Response get_overview(const Call& call) {
  const std::string period = call.parameter("period");
  const Overview overview = call.engine.insight().overview(duration_of("period", period.empty() ? "PT1H" : period));
  Json::Array series;
  for (const auto& [time, started, finished] : overview.series) {
    series.push_back(Shape().time("time", time).add("started", started).add("finished", finished).done());
  }
  Shape shape;
  shape.add("bucketMillis", overview.bucket.count()).add("series", std::move(series)).add("running", overview.running);
  return json_reply(add_counts(shape, overview)
                        .add("unmatchedMessages", overview.unmatched_messages)
                        .add("oldestWait", overview.oldest_wait ? show_wait(*overview.oldest_wait) : Json())
                        .done());
}

Response list_definition_statistics(const Call& call) {
  return Listing(call).answer(call.engine.insight().definitions(), [](const DefinitionSummary& summary) {
    const ProcessDefinition& definition = summary.definition;
    Shape shape;
    shape.add("processDefinitionId", definition.id)
        .add("key", definition.key)
        .text("name", definition.name)
        .add("version", definition.version)
        .add("suspended", definition.suspended)
        .add("running", summary.running);
    return add_counts(shape, summary).done();
  });
}

Response get_statistics(const Call& call) {
  const DefinitionStatistics statistics = call.engine.insight().statistics(call.id());
  Json::Array activities;
  for (const ActivityStatistics& activity : statistics.activities) {
    Shape shape;
    activities.push_back(
        add_counts(shape.add("activityId", activity.activity_id).add("active", activity.active), activity)
            .add("typicalMillis", activity.typical ? Json(activity.typical->count()) : Json())
            .add("samples", activity.samples)
            .done());
  }
  Shape shape;
  return json_reply(
      add_counts(shape.add("running", statistics.running), statistics).add("activities", std::move(activities)).done());
}

Response list_groups(const Call& call) {
  Listing listing(call);
  const bool by_error = listing.take_flag("byError") || call.parameter("byError").empty();
  return listing.answer(call.engine.insight().dead_letter_groups(by_error), [](const JobGroup& group) {
    return Shape()
        .add("processDefinitionKey", group.process_key)
        .add("activityId", group.activity_id)
        .add("exceptionMessage", group.error)
        .add("count", group.count)
        .add("errors", group.errors)
        .done();
  });
}

Response list_waits(const Call& call) { return Listing(call).answer(call.engine.insight().waits(), show_wait); }

Response list_all_jobs(const Call& call) { return list(call, call.engine.management().jobs()); }

Response get_attempts(const Call& call) {
  find(call.engine.management().jobs(), call.id(), "job");
  Json::Array attempts;
  for (const auto& [time, error] : call.engine.management().attempts(call.id())) {
    attempts.push_back(Shape().time("time", time).add("error", error).done());
  }
  return json_reply(Shape().add("attempts", std::move(attempts)).done());
}

Json show_index(const IndexedVariable& variable) {
  return Shape().add("name", variable.name).add("ready", variable.is_ready).done();
}

Response list_indexes(const Call& call) {
  Json::Array all;
  for (const IndexedVariable& variable : call.engine.insight().indexed_variables()) all.push_back(show_index(variable));
  return json_reply(std::move(all));
}

Response add_index(const Call& call) {
  const IndexedVariable variable = call.engine.insight().index_variable(call.id());
  return json_reply(show_index(variable), variable.is_ready ? 200 : 202);
}

Response drop_index(const Call& call) {
  call.engine.insight().drop_variable_index(call.id());
  return empty_reply();
}

}  // namespace

Routes insight_routes() {
  return {
      {"GET",
       "management/overview",
       get_overview,
       Access::read,
       {"getOverview",
        "Count what runs, waits and has failed, and what started and finished over time",
        "200:Overview",
        {},
        "period:duration"}},
      {"GET", "management/definition-statistics", list_definition_statistics, Access::read,
       paged("listDefinitionStatistics", "List definitions with their counts", "DefinitionSummary",
             Listed::definitions)},
      {"GET",
       "repository/process-definitions/{id}/statistics",
       get_statistics,
       Access::read,
       {"getDefinitionStatistics", "Get the counts and typical time of each activity", "200:DefinitionStatistics"}},
      {"GET", "management/deadletter-groups", list_groups, Access::read,
       paged("listDeadLetterGroups", "Count dead letters by process, activity and error", "DeadLetterGroup",
             std::nullopt, "processDefinitionKey processDefinitionId activityId errorContains byError:boolean")},
      {"GET", "runtime/waits", list_waits, Access::read,
       paged("listWaits", "List what waits, oldest first", "OpenWait", Listed::executions, "olderThan:duration")},
      {"GET", "management/all-jobs", list_all_jobs, Access::read,
       paged("listAllJobs", "List jobs in any state", "Job", Listed::jobs)},
      {"GET",
       "management/jobs/{id}/attempts",
       get_attempts,
       Access::read,
       {"getJobAttempts", "List the failed attempts of a job in any state", "200:Attempts"}},
      {"GET",
       "management/variable-indexes",
       list_indexes,
       Access::read,
       {"listVariableIndexes", "List the variables that have an index", "200:VariableIndex[]"}},
      {"PUT",
       "management/variable-indexes/{name}",
       add_index,
       Access::admin,
       {"addVariableIndex", "Index a variable", "200:VariableIndex 202:VariableIndex"}},
      {"DELETE",
       "management/variable-indexes/{name}",
       drop_index,
       Access::admin,
       {"dropVariableIndex", "Drop the index of a variable", "204"}},
  };
}

const Schemas insight_schemas = {
    {"Counts", "waiting!:integer retrying!:integer deadLetters!:integer stuck!:integer userTasks!:integer"},
    {"OpenWait",
     "id! executionId! processInstanceId! processDefinitionId! processDefinitionKey! businessKey activityId! waitsFor! "
     "since!:time suspended!:boolean canResend!:boolean jobState:dead|retrying exceptionMessage"},
    {"Bucket", "time!:time started!:integer finished!:integer"},
    {"Overview",
     "bucketMillis!:integer series!:Bucket[] running!:integer unmatchedMessages!:integer oldestWait:OpenWait",
     "Counts"},
    {"DefinitionSummary", "processDefinitionId! key! name version!:integer suspended!:boolean running!:integer",
     "Counts"},
    {"ActivityStatistics", "activityId! active!:integer typicalMillis:integer samples!:integer", "Counts"},
    {"DefinitionStatistics", "running!:integer activities!:ActivityStatistics[]", "Counts"},
    {"DeadLetterGroup", "processDefinitionKey! activityId! exceptionMessage! count!:integer errors!:integer"},
    {"Attempt", "time!:time error!"},
    {"Attempts", "attempts!:Attempt[]"},
    {"VariableIndex", "name! ready!:boolean"},
};

}  // namespace sluice::rest
