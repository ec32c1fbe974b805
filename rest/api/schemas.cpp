#include "rest/api/schemas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "rest/api/wire_variables.hpp"
#include "rest/http/url.hpp"

namespace sluice::rest {
namespace {

// tests/clients compares the replies below with those of a server.
const Schemas common_schemas = {
    {"Error", "message! exception!"},
    {"Status", "status!"},
    {"Engine", "name! version! resourceUrl exception"},
    {"Variable", "name! type value:any valueUrl scope"},
    {"Deployment", "id! url! name deploymentTime:time category parentDeploymentId tenantId"},
    {"NewDeployment", "warnings!:Problem[]", "Deployment"},
    {"Problem", "file line:integer elementId message!"},
    {"Resource", "id! url! contentUrl! mediaType! type!"},
    {"ProcessDefinition",
     "id! url! key! version!:integer name description deploymentId deploymentUrl resource diagramResource category "
     "graphicalNotationDefined:boolean suspended!:boolean startFormDefined:boolean tenantId"},
    {"AnyInstance",
     "id! url! name businessKey processDefinitionId processDefinitionUrl processDefinitionName "
     "processDefinitionDescription startUserId startTime:time superProcessInstanceId variables!:Variable[] "
     "businessStatus callbackId callbackType referenceId referenceType propagatedStageInstanceId tenantId"},
    {"ProcessInstance", "activityId suspended!:boolean ended!:boolean completed!:boolean", "AnyInstance"},
    {"InstanceResult", "awaited:reached|ended|timedOut endActivityId deleteReason resultUrl", "ProcessInstance"},
    {"HistoricInstance", "endTime:time durationInMillis:integer startActivityId endActivityId deleteReason",
     "AnyInstance"},
    {"Execution",
     "id! url! parentId parentUrl superExecutionId superExecutionUrl processInstanceId processInstanceUrl "
     "suspended!:boolean activityId tenantId businessKey waitsFor since:time"},
    {"TriggeredExecution", "held:boolean", "Execution"},
    {"EventSubscription",
     "id! url! eventType! eventName activityId executionId executionUrl processInstanceId processInstanceUrl "
     "processDefinitionId processDefinitionUrl scopeId scopeType subScopeId scopeDefinitionId created:time "
     "configuration tenantId"},
    {"Task",
     "id! url! owner assignee name description createTime:time dueDate:time priority!:integer suspended!:boolean "
     "delegationState:pending|resolved claimTime:time taskDefinitionKey category formKey executionId executionUrl "
     "processInstanceId processInstanceUrl processDefinitionId processDefinitionUrl parentTaskId parentTaskUrl "
     "scopeDefinitionId scopeId subScopeId scopeType propagatedStageInstanceId variables!:Variable[] tenantId"},
    {"AnyJob",
     "id! url! correlationId processInstanceId processDefinitionId executionId elementId elementName retries!:integer "
     "exceptionMessage dueDate:time createTime:time lockOwner lockExpirationTime:time tenantId topic businessKey"},
    {"Job",
     "processInstanceUrl processDefinitionUrl executionUrl handlerType state!:ready|scheduled|running|dead|suspended "
     "handler unserved!:boolean processDefinitionKey",
     "AnyJob"},
    {"ExternalJob", "scopeId subScopeId scopeDefinitionId scopeType", "AnyJob"},
    {"LockedJob", "variables!:Variable[] fields!:object idempotencyKey! callbackUrl traceparent tracestate",
     "ExternalJob"},
    {"Lock", "lockExpirationTime!:time"},
    {"StrayTrigger",
     "id! processInstanceId processInstanceUrl executionId activityId receivedTime:time reason variables!:object"},
    {"HistoricActivity",
     "id! activityId! activityName activityType! processDefinitionId processDefinitionUrl processInstanceId "
     "processInstanceUrl executionId taskId calledProcessInstanceId assignee startTime:time endTime:time "
     "durationInMillis:integer tenantId deleteReason"},
    {"HistoricVariable", "id! processInstanceId processInstanceUrl taskId executionId variable!:Variable"},
    {"HistoryEvent", "time!:time event! activityId detail"},
    {"Message",
     "id! url! messageName! businessKey processInstanceId processDefinitionKey correlationVariables!:Variable[] "
     "variables!:Variable[] receiveTime:time expireTime:time expired!:boolean exceptionMessage"},
    {"MessageOutcome", "outcome!:delivered|started|buffered processInstanceId processInstanceUrl messageId messageUrl"},
    {"CallbackReceipt", "accepted!:boolean repeat!:boolean"},
    {"CallbackUrl", "callbackUrl!"},
    {"BatchResults", "failed!:integer results!:BatchResult[]"},
    {"BatchResult", "status!:integer body:object"},

    // Requests.
    {"Upload", "file!:binary"},
    {"DefinitionChange", "action:suspend|activate includeProcessInstances:boolean date:time category"},
    {"Step", "variables:Variables transientVariables:Variables"},
    {"AnyStart",
     "processDefinitionKey processDefinitionId message businessKey name returnVariables:boolean "
     "uniqueBusinessKey:boolean",
     "Step"},
    {"Start", "wait:Wait", "AnyStart"},
    {"BatchedStart", "idempotencyKey", "AnyStart"},
    {"StartBatch", "starts!:BatchedStart[]"},
    {"Wait", "timeout:duration activityId"},
    {"InstanceChange", "action:suspend|activate name businessKey businessStatus"},
    {"HistoryDeletion", "action!:delete| instanceIds!:string[]"},
    {"InstanceDeletion", "deleteReason", "HistoryDeletion"},
    {"ExecutionAction", "action!:trigger|signal|signalEventReceived|messageEventReceived signalName messageName",
     "Step"},
    {"Trigger", "executionId processInstanceId businessKey activityId processDefinitionKey", "Step"},
    {"BatchedTrigger", "idempotencyKey", "Trigger"},
    {"TriggerBatch", "triggers!:BatchedTrigger[]"},
    {"Signal", "signalName! variables:Variables async:boolean"},
    {"SignalAction", "action!:signalEventReceived|", "Signal"},
    {"NewMessage",
     "messageName! businessKey processInstanceId processDefinitionKey correlationVariables:Variables "
     "variables:Variables timeToLive:duration startIfAbsent:boolean"},
    {"CallbackFailure", "errorMessage"},
    {"CallbackError", "errorCode! variables:Variables", "CallbackFailure"},
    {"TaskAction", "action!:complete|claim|delegate|resolve assignee", "Step"},
    {"TaskChange",
     "name description assignee owner category formKey dueDate:time priority:integer delegationState:pending|resolved"},
    {"JobAction", "action!:execute|move|reschedule dueDate"},
    {"Requeue", "action!:move| jobIds!:string[]"},
    {"Worker", "workerId!"},
    {"LockExtension", "lockDuration!:duration", "Worker"},
    {"Acquisition", "topic! numberOfTasks:integer waitTime:duration", "LockExtension"},
    {"WorkerResult", "variables:Variables", "Worker"},
    {"WorkerError", "errorCode", "WorkerResult"},
    {"WorkerFailure", "errorMessage errorDetails retries:integer retryTimeout:duration", "Worker"},
};

const Named& named(std::string_view name) {
  for (const Schemas* schemas :
       {&common_schemas, &repair_schemas, &start_trigger_schemas, &insight_schemas, &session_schemas}) {
    if (const auto found = std::ranges::find(*schemas, name, &Named::name); found != schemas->end()) return *found;
  }
  throw std::logic_error(fmt::format("there is no schema '{}'", name));
}

std::vector<Member> members_of(std::string_view name) {
  const Named& found = named(name);
  std::vector<Member> members = found.base.empty() ? std::vector<Member>() : members_of(found.base);
  std::ranges::move(read_members(found.members), std::back_inserter(members));
  return members;
}

Json formatted(const char* type, const char* format) { return Json::Object{{"type", type}, {"format", format}}; }

Json or_null(Json schema) {
  if (schema.find("type") == nullptr) return schema;
  schema.set("nullable", true);
  if (Json words = schema["enum"]; !words.is_null()) {
    words.items().emplace_back();
    schema.set("enum", std::move(words));
  }
  return schema;
}

}  // namespace

std::vector<Member> read_members(std::string_view members) {
  std::vector<Member> all;
  for (const std::string_view member : http::split(members, ' ')) {
    const std::size_t colon = member.find(':');
    const std::string_view name = member.substr(0, colon);
    all.push_back({std::string(name.substr(0, name.find('!'))),
                   std::string(colon == std::string_view::npos ? "string" : member.substr(colon + 1)),
                   name.ends_with('!')});
  }
  return all;
}

Json schema_of(std::string_view type) {
  if (type.ends_with("[]")) {
    return Json::Object{{"type", "array"}, {"items", schema_of(type.substr(0, type.size() - 2))}};
  }
  if (type.contains('|')) {
    Json::Array words;
    for (const std::string_view word : http::split(type, '|')) words.emplace_back(word);
    return Json::Object{{"type", "string"}, {"enum", std::move(words)}};
  }
  if (type.front() <= 'Z') return Json::Object{{"$ref", fmt::format("#/components/schemas/{}", type)}};
  if (type == "any") return Json::Object();
  if (type == "object") return Json::Object{{"type", "object"}, {"additionalProperties", true}};
  if (type == "integer") return formatted("integer", "int64");
  if (type == "time") return formatted("string", "date-time");
  if (type == "binary") return formatted("string", "binary");
  if (type == "duration") return Json::Object{{"type", "string"}, {"description", "ISO 8601, such as PT30S"}};
  return Json::Object{{"type", type}};
}

Json object_schema(const std::vector<Member>& members) {
  Json::Object properties;
  Json::Array required;
  for (const auto& [name, type, is_required] : members) {
    properties.emplace_back(name, is_required ? schema_of(type) : or_null(schema_of(type)));
    if (is_required) required.emplace_back(name);
  }
  Json schema = Json::Object{{"type", "object"}, {"properties", std::move(properties)}};
  if (!required.empty()) schema.set("required", std::move(required));
  return schema;
}

Json named_schema(std::string_view name) {
  if (name == "Variables") return Json::Object{{"oneOf", Json::Array{schema_of("Variable[]"), schema_of("object")}}};
  if (name == "VariableFilter") {
    return object_schema(
        read_members(fmt::format("name operation!:{} value:any type", fmt::join(operation_names(), "|"))));
  }
  if (constexpr std::string_view page = "Page"; name.ends_with(page)) {
    return object_schema(read_members(fmt::format("data!:{}[] total!:integer start!:integer sort! order! size!:integer",
                                                  name.substr(0, name.size() - page.size()))));
  }
  return object_schema(members_of(name));
}

}  // namespace sluice::rest
