#include "rest/api/shapes.hpp"

#include "rest/api/wire_variables.hpp"

namespace sluice::rest {
namespace {

Json milliseconds_between(Time start, std::optional<Time> end) { return end ? Json((*end - start).count()) : Json(); }

/// Binary values are fetched from history, where they outlive the instance.
Json instance_variables(const Call& call, const Id& instance_id, const Variables& variables, WireScope scope) {
  if (variables.empty()) return Json::Array();
  return write_variables(variables, scope, call.url(paths::historic_instances, instance_id));
}

/// What running and historic instances have in common.
Shape instance_shape(const Call& call, std::string_view collection, const ProcessInstance& instance,
                     const Variables& variables) {
  Shape shape;
  shape.self(call, collection, instance.id)
      .text("name", instance.name)
      .text("businessKey", instance.business_key)
      .link(call, "processDefinition", paths::definitions, instance.definition_id)
      .text("processDefinitionName", instance.process_name)
      .text("processDefinitionDescription", instance.process_description)
      .text("startUserId", instance.start_user)
      .time("startTime", instance.start_time)
      .text("superProcessInstanceId", instance.parent_instance_id)
      .add("variables", instance_variables(call, instance.id, variables, WireScope::local))
      .text("businessStatus", instance.business_status)
      .nulls({"callbackId", "callbackType", "referenceId", "referenceType", "propagatedStageInstanceId"})
      .add("tenantId", "");
  return shape;
}

}  // namespace

Shape& Shape::add(std::string name, Json value) {
  members_.emplace_back(std::move(name), std::move(value));
  return *this;
}

Shape& Shape::text(std::string name, const std::string& value) {
  return add(std::move(name), value.empty() ? Json() : Json(value));
}

Shape& Shape::time(std::string name, std::optional<Time> value) {
  return add(std::move(name), value ? Json(format_time(*value)) : Json());
}

Shape& Shape::nulls(std::initializer_list<const char*> names) {
  for (const char* name : names) add(name, nullptr);
  return *this;
}

Shape& Shape::self(const Call& call, std::string_view collection, const Id& id) {
  return add("id", id).add("url", call.url(collection, id));
}

Shape& Shape::link(const Call& call, const std::string& name, std::string_view collection, const Id& id) {
  return text(name + "Id", id).add(name + "Url", id.empty() ? Json() : Json(call.url(collection, id)));
}

std::string resource_url(const Call& call, const Id& deployment_id, std::string_view view, std::string_view name) {
  std::string url = call.url(paths::deployments, deployment_id).append("/").append(view).append("/");
  http::append_segment(url, name);
  return url;
}

std::string_view collection_of(JobState state) {
  if (state == JobState::dead) return paths::dead_letters;
  if (state == JobState::suspended) return paths::suspended_jobs;
  return state == JobState::scheduled ? paths::timer_jobs : paths::jobs;
}

Json show(const Call& call, const Deployment& deployment) {
  return Shape()
      .self(call, paths::deployments, deployment.id)
      .text("name", deployment.name)
      .time("deploymentTime", deployment.time)
      .nulls({"category"})
      .add("parentDeploymentId", deployment.id)
      .add("tenantId", "")
      .done();
}

Json show(const Call& call, const ProcessDefinition& definition) {
  const auto resource = [&](const std::string& name) {
    return name.empty() ? "" : resource_url(call, definition.deployment_id, "resources", name);
  };
  return Shape()
      .self(call, paths::definitions, definition.id)
      .add("key", definition.key)
      .add("version", definition.version)
      .text("name", definition.name)
      .text("description", definition.description)
      .link(call, "deployment", paths::deployments, definition.deployment_id)
      .add("resource", resource(definition.resource_name))
      .text("diagramResource", resource(definition.diagram_name))
      .text("category", definition.category)
      .add("graphicalNotationDefined", definition.has_diagram)
      .add("suspended", definition.suspended)
      .add("startFormDefined", definition.has_start_form)
      .add("tenantId", "")
      .done();
}

Json show(const Call& call, const ProcessInstance& instance, const Variables& variables) {
  return instance_shape(call, paths::instances, instance, variables)
      .nulls({"activityId"})
      .add("suspended", instance.suspended)
      .add("ended", instance.ended())
      .add("completed", instance.ended())
      .done();
}

Json show_historic(const Call& call, const ProcessInstance& instance, const Variables& variables) {
  return instance_shape(call, paths::historic_instances, instance, variables)
      .time("endTime", instance.end_time)
      .add("durationInMillis", milliseconds_between(instance.start_time, instance.end_time))
      .text("startActivityId", instance.start_activity_id)
      .text("endActivityId", instance.end_activity_id)
      .text("deleteReason", instance.delete_reason)
      .done();
}

Json show(const Call& call, const Execution& execution) {
  return Shape()
      .self(call, paths::executions, execution.id)
      .link(call, "parent", paths::executions, execution.parent_id)
      .link(call, "superExecution", paths::executions, execution.super_execution_id)
      .link(call, "processInstance", paths::instances, execution.process_instance_id)
      .add("suspended", execution.suspended)
      .text("activityId", execution.activity_id)
      .add("tenantId", "")
      .text("businessKey", execution.business_key)
      .text("waitsFor", execution.waits_for)
      .time("since", execution.since)
      .done();
}

Json show(const Call& call, const EventSubscription& subscription) {
  return Shape()
      .self(call, paths::subscriptions, subscription.id)
      .add("eventType", subscription.type)
      .text("eventName", subscription.name)
      .text("activityId", subscription.activity_id)
      .link(call, "execution", paths::executions, subscription.execution_id)
      .link(call, "processInstance", paths::instances, subscription.process_instance_id)
      .link(call, "processDefinition", paths::definitions, subscription.definition_id)
      .nulls({"scopeId", "scopeType", "subScopeId", "scopeDefinitionId"})
      .time("created", subscription.created)
      .text("configuration", subscription.execution_id.empty() ? subscription.definition_id : "")
      .add("tenantId", "")
      .done();
}

Json show(const Call& call, const UserTask& task, const Variables& process_variables) {
  return Shape()
      .self(call, paths::tasks, task.id)
      .text("owner", task.owner)
      .text("assignee", task.assignee)
      .text("name", task.name)
      .text("description", task.description)
      .time("createTime", task.created)
      .time("dueDate", task.due)
      .add("priority", task.priority)
      .add("suspended", task.suspended)
      .text("delegationState", delegation_states.at(static_cast<std::size_t>(task.delegation)))
      .time("claimTime", task.claimed)
      .text("taskDefinitionKey", task.activity_id)
      .text("category", task.category)
      .text("formKey", task.form_key)
      .link(call, "execution", paths::executions, task.execution_id)
      .link(call, "processInstance", paths::instances, task.process_instance_id)
      .link(call, "processDefinition", paths::definitions, task.definition_id)
      .nulls({"parentTaskId", "parentTaskUrl", "scopeDefinitionId", "scopeId", "subScopeId", "scopeType",
              "propagatedStageInstanceId"})
      .add("variables", instance_variables(call, task.process_instance_id, process_variables, WireScope::global))
      .add("tenantId", "")
      .done();
}

Json show(const Call& call, const Job& job) {
  return Shape()
      .self(call, collection_of(job.state), job.id)
      .add("correlationId", job.id)
      .link(call, "processInstance", paths::instances, job.process_instance_id)
      .link(call, "processDefinition", paths::definitions, job.definition_id)
      .link(call, "execution", paths::executions, job.execution_id)
      .text("elementId", job.activity_id)
      .text("elementName", job.activity_name)
      .text("handlerType", job.type)
      .add("retries", job.retries)
      .text("exceptionMessage", job.error)
      .time("dueDate", job.due)
      .time("createTime", job.created)
      .text("lockOwner", job.owner)
      .time("lockExpirationTime", job.lease_end)
      .add("tenantId", "")
      .add("state", to_string(job.state))
      .text("handler", job.handler)
      .add("unserved", job.unserved)
      .text("topic", job.topic)
      .text("processDefinitionKey", job.process_key)
      .text("businessKey", job.business_key)
      .done();
}

Json show(const Call& call, const StrayTrigger& trigger) {
  return Shape()
      .add("id", trigger.id)
      .link(call, "processInstance", paths::historic_instances, trigger.process_instance_id)
      .text("executionId", trigger.execution_id)
      .text("activityId", trigger.activity_id)
      .time("receivedTime", trigger.received)
      .text("reason", trigger.reason)
      .add("variables", to_json(trigger.variables))
      .done();
}

Json show(const Call& call, const ActivityInstance& activity) {
  return Shape()
      .add("id", activity.id)
      .add("activityId", activity.activity_id)
      .text("activityName", activity.activity_name)
      .add("activityType", activity.activity_type)
      .link(call, "processDefinition", paths::definitions, activity.definition_id)
      .link(call, "processInstance", paths::historic_instances, activity.process_instance_id)
      .text("executionId", activity.execution_id)
      .text("taskId", activity.task_id)
      .text("calledProcessInstanceId", activity.called_instance_id)
      .text("assignee", activity.assignee)
      .time("startTime", activity.start_time)
      .time("endTime", activity.end_time)
      .add("durationInMillis", milliseconds_between(activity.start_time, activity.end_time))
      .add("tenantId", "")
      .text("deleteReason", activity.delete_reason)
      .done();
}

Json show(const Call& call, const VariableInstance& variable) {
  const bool global = variable.task_id.empty() && variable.execution_id == variable.process_instance_id;
  Json shown = write_variable(variable.name, variable.value, global ? WireScope::global : WireScope::local, {});
  if (variable.value.type() == Type::bytes) {
    shown.set("valueUrl", call.url(paths::historic_variables, variable.id) + "/data");
  }
  return Shape()
      .add("id", variable.id)
      .link(call, "processInstance", paths::historic_instances, variable.process_instance_id)
      .text("taskId", variable.task_id)
      .text("executionId", variable.execution_id)
      .add("variable", std::move(shown))
      .done();
}

Json show(const HistoryEvent& event) {
  return Shape()
      .time("time", event.time)
      .add("event", event.what)
      .text("activityId", event.activity_id)
      .text("detail", event.detail)
      .done();
}

Json show(const Problem& problem) {
  return Shape()
      .add("file", problem.file)
      .add("line", problem.line)
      .text("elementId", problem.element_id)
      .add("message", problem.message)
      .done();
}

}  // namespace sluice::rest
