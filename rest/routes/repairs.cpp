// An operator's repairs, and their audit trail.
#include "rest/routes/repairs.hpp"

#include <algorithm>

#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

using Ids = std::vector<std::string>;

Json list_of(const Ids& texts) { return Json::Array(texts.begin(), texts.end()); }

Query<Job> chosen_dead_letters(const Call& call, const Body& body) {
  Query<Job> jobs = call.engine.management().jobs();
  if (!body["jobIds"].is_null()) jobs.where("ids", list_of(body.ids("jobIds")));
  if (const Json& filter = body["filter"]; !filter.is_null()) {
    if (filter.kind() != Json::Kind::object) throw InvalidArgument("'filter' must be an object");
    for (const auto& [name, value] : filter.members()) {
      // Leaving it out would take more than was meant.
      if (value.is_null()) throw InvalidArgument("the filter '" + name + "' is null; give a value, or leave it out");
      jobs.where(name, value);
    }
  }
  if (jobs.criteria().filters.empty() && !body.flag("all")) {
    throw InvalidArgument("say which dead letters: give 'jobIds', a 'filter' or \"all\": true");
  }
  return jobs;
}

BulkOptions bulk_options(const Body& body) {
  constexpr std::int64_t most_per_call = 50'000;
  const auto number = [&](std::string_view name, std::int64_t otherwise) {
    return body[name].is_null() ? otherwise : integer_of(name, body[name], 1, 1'000'000'000);
  };
  const bool dry_run = body.flag("dryRun");
  return {.dry_run = dry_run,
          .rate_per_second = number("ratePerSecond", 0),
          .variables = body.variables("variables"),
          .cancel_instances = body.flag("cancelInstances"),
          .as_of = body["asOf"].is_null() ? std::nullopt : std::optional(parse_time(body.text("asOf"))),
          .after = body.text("after"),
          .limit = std::min(number("limit", most_per_call), dry_run ? 1000 : most_per_call),
          .time_limit = std::chrono::seconds(1)};
}

std::string message_in(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const Error& caught) {
    return caught.what();
  }
  return {};
}

Response resend(const Call& call) {
  call.read_body().allow_only({});
  repairs_for(call).resend(call.id());
  return empty_reply();
}

Response moved(const Ids& warnings) { return json_reply(Shape().add("warnings", list_of(warnings)).done()); }

Response change_instance_state(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"cancelActivityIds", "startActivityIds", "dryRun"});
  const Ids from = body.ids("cancelActivityIds");
  return moved(repairs_for(call).move(call.id(), from, body.ids("startActivityIds"), body.flag("dryRun")));
}

Response change_execution_state(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"startActivityIds", "dryRun"});
  return moved(repairs_for(call).move_execution(call.id(), body.ids("startActivityIds"), body.flag("dryRun")));
}

Id target_of(const Call& call, const Body& body) {
  check_no_tenant(body.text("toProcessDefinitionTenantId"));
  Id id = body.text("toProcessDefinitionId");
  const std::string key = body.text("toProcessDefinitionKey");
  const Json& version = body["toProcessDefinitionVersion"];
  if (!id.empty()) return id;
  if (key.empty() || version.is_null()) {
    throw InvalidArgument("give 'toProcessDefinitionId', or 'toProcessDefinitionKey' and 'toProcessDefinitionVersion'");
  }
  const std::int64_t number = integer_of("toProcessDefinitionVersion", version, 1, INT32_MAX);
  const auto found = call.engine.repository().definitions().process_key(key).where("version", number).find();
  if (!found) throw NotFound("the process '" + key + "' has no version " + version.text());
  return found->id;
}

/// From the member of this name, or its plural, whose order matters.
Ids activities_in(const Body& mapping, const std::string& name) {
  const Json& several = mapping[name + 's'];
  if (several.is_null()) return {mapping.required_text(name)};
  if (several.kind() != Json::Kind::array || !mapping[name].is_null()) {
    throw InvalidArgument("a mapping has either '" + name + "', or '" + name + "s' as an array");
  }
  Ids ids;
  for (const Json& id : several.items()) ids.push_back(text_of(name, id));
  return ids;
}

ActivityMapping read_mapping(const Json& given) {
  if (given.kind() != Json::Kind::object) throw InvalidArgument("each of 'activityMappings' must be an object");
  const Body mapping(given);
  if (mapping["localVariables"] != Json(Json::Object())) mapping.refuse({"localVariables"});
  mapping.refuse({"newAssignee", "inSubProcessOfCallActivityId", "callActivityProcessDefinitionVersion",
                  "inParentProcessOfCallActivityId"});
  return {activities_in(mapping, "fromActivityId"), activities_in(mapping, "toActivityId")};
}

Migration read_migration(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"toProcessDefinitionId", "toProcessDefinitionKey", "toProcessDefinitionVersion",
                       "activityMappings", "processInstanceVariables", "dryRun", "cursor", "after"});
  body.refuse({"enableActivityMappings", "preUpgradeScript", "preUpgradeJavaDelegate",
               "preUpgradeJavaDelegateExpression", "postUpgradeScript", "postUpgradeJavaDelegate",
               "postUpgradeJavaDelegateExpression"});
  Migration migration{.to_definition_id = target_of(call, body),
                      .variables = body.variables("processInstanceVariables"),
                      .dry_run = body.flag("dryRun"),
                      .after = body.text("after")};
  if (body.flag("cursor")) migration.time_limit = std::chrono::seconds(1);
  const Json& mappings = body["activityMappings"];
  if (mappings.is_null()) return migration;
  if (mappings.kind() != Json::Kind::array) throw InvalidArgument("'activityMappings' must be an array");
  std::ranges::transform(mappings.items(), std::back_inserter(migration.mappings), read_mapping);
  return migration;
}

Response migrate_instance(const Call& call) {
  return json_reply(Shape().add("notes", list_of(repairs_for(call).migrate(call.id(), read_migration(call)))).done());
}

Response migrate_definition(const Call& call) {
  const MigrationResult result = repairs_for(call).migrate_all(call.id(), read_migration(call));
  Json::Array refused;
  for (const auto& [id, reason] : result.refused) {
    refused.push_back(Shape().add("processInstanceId", id).add("reason", reason).done());
  }
  return json_reply(Shape()
                        .add("matched", result.matched)
                        .text("next", result.next)
                        .add("migrated", result.migrated)
                        .add("refused", std::move(refused))
                        .add("refusedCount", result.refused_count)
                        .add("notes", list_of(result.notes))
                        .done());
}

Response list_audit(const Call& call) {
  return Listing(call).answer(call.engine.repairs().audit(), [](const AuditEntry& entry) {
    return Shape()
        .add("id", entry.id)
        .time("time", entry.time)
        .text("user", entry.user)
        .add("action", entry.action)
        .text("target", entry.target)
        .text("processInstanceId", entry.process_instance_id)
        .text("detail", entry.detail)
        .done();
  });
}

}  // namespace

Response change_dead_letters(const Call& call) {
  const Body body = call.read_body();
  // A mistyped filter or dry run would change what was not meant.
  body.allow_only({"action", "filter", "jobIds", "all", "dryRun", "ratePerSecond", "variables", "cancelInstances",
                   "after", "limit", "asOf"});
  const bool retries = body.action({"retry", "delete"}) == "retry";
  const Query<Job> jobs = chosen_dead_letters(call, body);
  Repairs repairs = repairs_for(call);
  const BulkOptions options = bulk_options(body);
  const BulkResult result = retries ? repairs.retry(jobs, options) : repairs.delete_dead_letters(jobs, options);
  return json_reply(Shape()
                        .add("matched", result.matched)
                        .time("asOf", result.as_of)
                        .time("dueDate", result.due)
                        .add("done", result.done)
                        .add("skipped", result.skipped)
                        .text("next", result.next)
                        .add("stuck", result.stuck)
                        .add("cancelled", result.cancelled)
                        .text("exceptionMessage", message_in(result.first_error))
                        .done());
}

Routes repair_routes() {
  const auto post = [](std::string pattern, Response (*answer)(const Call&), Operation operation) {
    return Route{"POST", std::move(pattern), answer, Access::admin, std::move(operation)};
  };
  return {
      post("runtime/executions/{id}/resend", resend,
           {"resend", "Send a triggerable task's request again, or restore a deleted job", "204"}),
      post("runtime/process-instances/{id}/change-state", change_instance_state,
           {"changeInstanceState", "Move an instance's tokens", "200:Moved", "InstanceMove"}),
      post("runtime/executions/{id}/change-state", change_execution_state,
           {"changeExecutionState", "Move one token", "200:Moved", "Move"}),
      post("runtime/process-instances/{id}/migrate", migrate_instance,
           {"migrateInstance", "Put an instance on another definition", "200:Migrated", "Migration"}),
      post("repository/process-definitions/{id}/migrate", migrate_definition,
           {"migrateDefinition", "Put a definition's instances on another", "200:AllMigrated", "Migration"}),
      post("repository/process-definitions/{id}/batch-migrate", migrate_definition,
           {"batchMigrateDefinition", "The same as migrateDefinition", "200:AllMigrated", "Migration"}),
      {"GET", "management/audit", list_audit, Access::read,
       paged("listAudit", "List who has repaired what", "AuditEntry", Listed::audit)},
  };
}

const Schemas repair_schemas = {
    {"BulkChange",
     "action!:retry|delete filter:object jobIds:string[] all:boolean dryRun:boolean ratePerSecond:integer "
     "variables:Variables cancelInstances:boolean after limit:integer asOf:time"},
    {"BulkResult",
     "asOf!:time matched!:integer done!:integer skipped!:integer next stuck!:integer cancelled!:integer "
     "exceptionMessage dueDate:time"},
    {"Move", "startActivityIds!:string[] dryRun:boolean"},
    {"InstanceMove", "cancelActivityIds!:string[]", "Move"},
    {"Moved", "warnings!:string[]"},
    {"ActivityMapping", "fromActivityId fromActivityIds:string[] toActivityId toActivityIds:string[]"},
    {"Migration",
     "toProcessDefinitionId toProcessDefinitionKey toProcessDefinitionVersion:integer "
     "activityMappings:ActivityMapping[] processInstanceVariables:Variables dryRun:boolean cursor:boolean after"},
    {"Migrated", "notes!:string[]"},
    {"MigrationRefusal", "processInstanceId! reason!"},
    {"AllMigrated", "matched!:integer next migrated!:integer refused!:MigrationRefusal[] refusedCount!:integer",
     "Migrated"},
    {"AuditEntry", "id! time!:time user action! target processInstanceId detail"},
};

}  // namespace sluice::rest
