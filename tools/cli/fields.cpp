#include "fields.hpp"

#include <optional>
#include <string>

namespace sluice::cli {
namespace {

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
      {"name", or_null(definition.name), "NAME"},
      {"resourceName", definition.resource_name, "RESOURCE"},
      {"deploymentId", definition.deployment_id},
      {"suspended", definition.suspended},
  };
}

Fields fields(const ProcessInstance& instance) {
  return {
      {"id", instance.id, "ID"},
      {"processKey", instance.process_key, "PROCESS"},
      {"businessKey", or_null(instance.business_key), "BUSINESS KEY"},
      {"state", state_of(instance), "STATE"},
      {"started", or_null(instance.start_time), "STARTED"},
      {"ended", or_null(instance.end_time), "ENDED"},
      {"name", or_null(instance.name)},
      {"businessStatus", or_null(instance.business_status)},
      {"definitionId", instance.definition_id},
      {"parentInstanceId", or_null(instance.parent_instance_id)},
      {"startUser", or_null(instance.start_user)},
      {"endActivityId", or_null(instance.end_activity_id)},
      {"deleteReason", or_null(instance.delete_reason)},
  };
}

Fields fields(const Execution& execution) {
  return {
      {"id", execution.id, "EXECUTION"},
      {"processInstanceId", execution.process_instance_id, "INSTANCE"},
      {"processKey", execution.process_key, "PROCESS"},
      {"businessKey", or_null(execution.business_key), "BUSINESS KEY"},
      {"activityId", or_null(execution.activity_id), "ACTIVITY"},
      {"waitsFor", or_null(execution.waits_for), "WAITS FOR"},
      {"since", or_null(execution.since), "SINCE"},
      {"state", execution.suspended ? Json("suspended") : Json(), "STATE"},
  };
}

Fields fields(const OpenWait& wait) {
  Fields all = fields(static_cast<const Execution&>(wait));
  all.push_back({"jobState", or_null(wait.job_state()), "JOB"});
  all.push_back({"error", wait.failed_job ? Json(wait.failed_job->error) : Json(), "ERROR"});
  return all;
}

Fields fields(const EventSubscription& subscription) {
  return {
      {"executionId", or_null(subscription.execution_id), "EXECUTION"},
      {"activityId", subscription.activity_id, "ACTIVITY"},
      {"type", subscription.type, "TYPE"},
      {"name", or_null(subscription.name), "NAME"},
      {"since", or_null(subscription.created), "SINCE"},
      {"id", subscription.id},
  };
}

Fields fields(const Job& job, Time now) {
  const bool is_overdue = job.state == JobState::scheduled && job.due <= now;
  return {
      {"id", job.id, "JOB"},
      {"state", to_string(job.state)},
      {"", is_overdue ? "overdue" : to_string(job.state), "STATE"},
      {"processKey", job.process_key, "PROCESS"},
      {"activityId", job.activity_id, "ACTIVITY"},
      {"processInstanceId", or_null(job.process_instance_id), "INSTANCE"},
      {"businessKey", or_null(job.business_key), "BUSINESS KEY"},
      {"due", or_null(job.due), "DUE"},
      {"error", or_null(job.error), "ERROR"},
      {"warning", job.unserved ? Json("no running executor has the handler '" + job.handler + "'") : Json(), "WARNING"},
      {"handler", or_null(job.handler)},
      {"unserved", job.unserved},
      {"topic", or_null(job.topic)},
      {"overdue", is_overdue},
      {"attemptsLeft", job.retries},
      {"type", job.type},
      {"executionId", or_null(job.execution_id)},
      {"definitionId", job.definition_id},
      {"created", or_null(job.created)},
      {"owner", or_null(job.owner)},
      {"leaseEnd", or_null(job.lease_end)},
  };
}

Fields fields(const JobGroup& group) {
  return {
      {"count", group.count, "COUNT"},
      {"processKey", group.process_key, "PROCESS"},
      {"activityId", group.activity_id, "ACTIVITY"},
      {"error", or_null(group.error), "ERROR"},
  };
}

Fields fields(const FailedAttempt& attempt) {
  return {
      {"time", or_null(attempt.time), "TIME"},
      {"error", attempt.error, "ERROR"},
  };
}

Fields fields(const StrayTrigger& trigger) {
  return {
      {"id", trigger.id, "ID"},
      {"processInstanceId", trigger.process_instance_id, "INSTANCE"},
      {"executionId", trigger.execution_id, "EXECUTION"},
      {"activityId", or_null(trigger.activity_id), "ACTIVITY"},
      {"received", or_null(trigger.received), "RECEIVED"},
      {"reason", trigger.reason, "REASON"},
      {"variables", sluice::to_json(trigger.variables), "VARIABLES"},
  };
}

Fields fields(const HistoryEvent& event) {
  return {
      {"time", or_null(event.time), "TIME"},
      {"activityId", or_null(event.activity_id), "ACTIVITY"},
      {"event", event.what, "EVENT"},
      {"detail", or_null(event.detail), "DETAIL"},
  };
}

Fields fields(const BufferedMessage& message) {
  return {
      {"id", message.id, "ID"},
      {"name", message.name, "NAME"},
      {"businessKey", or_null(message.to.business_key), "BUSINESS KEY"},
      {"processInstanceId", or_null(message.to.process_instance_id), "INSTANCE"},
      {"processKey", or_null(message.to.process_key), "PROCESS"},
      {"correlation", message.to.correlation.empty() ? Json() : sluice::to_json(message.to.correlation), "CORRELATION"},
      {"state", message.expired ? "expired" : "waiting", "STATE"},
      {"received", format_time(message.received), "RECEIVED"},
      {"expires", format_time(message.expires), "EXPIRES"},
      {"error", or_null(message.error), "ERROR"},
      {"variables", sluice::to_json(message.variables)},
  };
}

Fields fields(const AuditEntry& entry) {
  return {
      {"id", entry.id},
      {"time", format_time(entry.time), "TIME"},
      {"user", or_null(entry.user), "USER"},
      {"action", entry.action, "ACTION"},
      {"target", or_null(entry.target), "TARGET"},
      {"processInstanceId", or_null(entry.process_instance_id)},
      {"detail", or_null(entry.detail), "DETAIL"},
  };
}

Fields fields(const StartTrigger& trigger) {
  return {
      {"name", trigger.name, "NAME"},
      {"kind", or_null(trigger.kind), "KIND"},
      {"state", to_string(trigger.state), "STATE"},
      {"target", or_null(trigger.target), "TARGET"},
      {"address", or_null(trigger.address), "ADDRESS"},
      {"runningInstances", trigger.running_instances, "RUNNING"},
      {"setAside", trigger.set_aside, "SET ASIDE"},
      {"nextTime", or_null(trigger.next_time), "NEXT"},
      {"lastEventTime", or_null(trigger.last_event_time)},
      {"version", or_null(trigger.version)},
      {"origin", or_null(trigger.origin)},
      {"node", or_null(trigger.node)},
      {"fileError", or_null(trigger.file_error), "FILE ERROR"},
      {"lastErrorTime", or_null(trigger.last_error_time)},
      {"lastError", or_null(trigger.last_error), "LAST ERROR"},
  };
}

Fields fields(const StartRequest& request) {
  return {
      {"id", request.id, "ID"},
      {"trigger", request.trigger, "TRIGGER"},
      {"time", format_time(request.time), "TIME"},
      {"label", or_null(request.label), "LABEL"},
      {"status", to_string(request.status), "STATUS"},
      {"processInstanceId", or_null(request.process_instance_id), "INSTANCE"},
      {"messageId", or_null(request.message_id), "MESSAGE"},
      {"error", or_null(request.error), "ERROR"},
  };
}

Fields fields(const SimulatedRecord& record) {
  return {
      {"label", or_null(record.label)},     {"processKey", or_null(record.process_key)},
      {"message", or_null(record.message)}, {"businessKey", or_null(record.business_key)},
      {"error", or_null(record.error)},
  };
}

Fields fields(const Problem& problem) {
  return {
      {"file", problem.file},
      {"line", problem.line},
      {"severity", problem.severity == Problem::Severity::error ? "error" : "warning"},
      {"elementId", or_null(problem.element_id)},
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
  for (const Field& field : record) {
    if (!field.name.empty()) members.emplace_back(field.name, field.value);
  }
  return members;
}

Json to_json(const std::vector<Fields>& records) {
  Json::Array items;
  items.reserve(records.size());
  for (const Fields& record : records) items.push_back(to_json(record));
  return items;
}

}  // namespace sluice::cli
