#include "fields.hpp"

#include <optional>
#include <string>

namespace sluice::cli {
namespace {

Json text(const std::string& value) { return value.empty() ? Json() : Json(value); }

Json date(const std::optional<Time>& value) { return value ? Json(format_time(*value)) : Json(); }

std::string_view state_of(const ProcessInstance& instance) {
  if (!instance.ended()) return instance.suspended ? "suspended" : "running";
  return instance.delete_reason.empty() ? "completed" : "deleted";
}

}  // namespace

Fields fields(const ProcessDefinition& definition) {
  return {
      {"id", definition.id, "ID"},
      {"key", definition.key, "KEY"},
      {"version", definition.version, "VERSION"},
      {"name", text(definition.name), "NAME"},
      {"resourceName", definition.resource_name, "RESOURCE"},
      {"deploymentId", definition.deployment_id},
      {"suspended", definition.suspended},
  };
}

Fields fields(const ProcessInstance& instance) {
  return {
      {"id", instance.id, "ID"},
      {"processKey", instance.process_key, "PROCESS"},
      {"businessKey", text(instance.business_key), "BUSINESS KEY"},
      {"state", state_of(instance), "STATE"},
      {"started", date(instance.start_time), "STARTED"},
      {"ended", date(instance.end_time), "ENDED"},
      {"name", text(instance.name)},
      {"businessStatus", text(instance.business_status)},
      {"definitionId", instance.definition_id},
      {"parentInstanceId", text(instance.parent_instance_id)},
      {"startUser", text(instance.start_user)},
      {"endActivityId", text(instance.end_activity_id)},
      {"deleteReason", text(instance.delete_reason)},
  };
}

Fields fields(const Execution& execution) {
  return {
      {"id", execution.id, "EXECUTION"},
      {"processInstanceId", execution.process_instance_id, "INSTANCE"},
      {"processKey", execution.process_key, "PROCESS"},
      {"businessKey", text(execution.business_key), "BUSINESS KEY"},
      {"activityId", text(execution.activity_id), "ACTIVITY"},
      {"waitsFor", text(execution.waits_for), "WAITS FOR"},
      {"since", date(execution.since), "SINCE"},
      {"state", execution.suspended ? Json("suspended") : Json(), "STATE"},
  };
}

Fields fields(const EventSubscription& subscription) {
  return {
      {"executionId", text(subscription.execution_id), "EXECUTION"},
      {"activityId", subscription.activity_id, "ACTIVITY"},
      {"type", subscription.type, "TYPE"},
      {"name", text(subscription.name), "NAME"},
      {"since", date(subscription.created), "SINCE"},
      {"id", subscription.id},
  };
}

Fields fields(const Job& job) {
  return {
      {"id", job.id, "JOB"},
      {"state", to_string(job.state), "STATE"},
      {"processKey", job.process_key, "PROCESS"},
      {"activityId", job.activity_id, "ACTIVITY"},
      {"processInstanceId", text(job.process_instance_id), "INSTANCE"},
      {"businessKey", text(job.business_key), "BUSINESS KEY"},
      {"due", date(job.due), "DUE"},
      {"error", text(job.error), "ERROR"},
      {"warning", job.unserved ? Json("no running executor has the handler '" + job.handler + "'") : Json(), "WARNING"},
      {"handler", text(job.handler)},
      {"unserved", job.unserved},
      {"topic", text(job.topic)},
      {"attemptsLeft", job.retries},
      {"type", job.type},
      {"executionId", text(job.execution_id)},
      {"definitionId", job.definition_id},
      {"created", date(job.created)},
      {"owner", text(job.owner)},
      {"leaseEnd", date(job.lease_end)},
  };
}

Fields fields(const JobGroup& group) {
  return {
      {"count", group.count, "COUNT"},
      {"processKey", group.process_key, "PROCESS"},
      {"activityId", group.activity_id, "ACTIVITY"},
      {"error", text(group.error), "ERROR"},
  };
}

Fields fields(const FailedAttempt& attempt) {
  return {
      {"time", date(attempt.time), "TIME"},
      {"error", attempt.error, "ERROR"},
  };
}

Fields fields(const StrayTrigger& trigger) {
  return {
      {"id", trigger.id, "ID"},
      {"processInstanceId", trigger.process_instance_id, "INSTANCE"},
      {"executionId", trigger.execution_id, "EXECUTION"},
      {"activityId", text(trigger.activity_id), "ACTIVITY"},
      {"received", date(trigger.received), "RECEIVED"},
      {"reason", trigger.reason, "REASON"},
      {"variables", sluice::to_json(trigger.variables), "VARIABLES"},
  };
}

Fields fields(const HistoryEvent& event) {
  return {
      {"time", date(event.time), "TIME"},
      {"activityId", text(event.activity_id), "ACTIVITY"},
      {"event", event.what, "EVENT"},
      {"detail", text(event.detail), "DETAIL"},
  };
}

Fields fields(const Problem& problem) {
  return {
      {"file", problem.file},
      {"line", problem.line},
      {"severity", problem.severity == Problem::Severity::error ? "error" : "warning"},
      {"elementId", text(problem.element_id)},
      {"message", problem.message},
  };
}

Fields fields(const Variables::value_type& variable) {
  return {
      {"name", variable.first, "NAME"},
      {"type", type_name(variable.second.type()), "TYPE"},
      {"value", variable.second.to_json(), "VALUE"},
  };
}

Json to_json(const Fields& record) {
  Json::Object members;
  members.reserve(record.size());
  for (const Field& field : record) members.emplace_back(field.name, field.value);
  return members;
}

Json to_json(const std::vector<Fields>& records) {
  Json::Array items;
  items.reserve(records.size());
  for (const Fields& record : records) items.push_back(to_json(record));
  return items;
}

}  // namespace sluice::cli
