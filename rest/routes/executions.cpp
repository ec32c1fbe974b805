// Executions, and what moves them on.
#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response list_executions(const Call& call) { return list(call, call.engine.runtime().executions()); }

Response get_execution(const Call& call) {
  return json_reply(show(call, find(call.engine.runtime().executions(), call.id(), "execution")));
}

Response get_activities(const Call& call) {
  const auto activities = call.engine.runtime().active_activities(call.id());
  return json_reply(Json::Array(activities.begin(), activities.end()));
}

StepOptions step_options(const Call& call, const Body& body) {
  return call.from_caller(StepOptions{.transient_variables = body.variables("transientVariables")});
}

std::string event_name(const Body& body, const char* member) {
  std::string name = body.text(member);
  if (name.empty()) throw InvalidArgument(std::string("give '") + member + "'");
  return name;
}

/// `target` is an execution id or a Wait.
template <class Target>
Response trigger(const Call& call, const Target& target, const Body& body) {
  const TriggerResult result =
      call.engine.runtime().trigger(target, body.variables("variables"), step_options(call, body));
  if (!result.execution) return empty_reply();
  Json reply = show(call, *result.execution);
  reply.set("held", result.held);
  return json_reply(reply);
}

Response act_on_execution(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "signalName", "messageName", "variables", "transientVariables"});
  const std::string action = body.action({"trigger", "signal", "signalEventReceived", "messageEventReceived"});
  if (!action.ends_with("EventReceived")) return trigger(call, call.id(), body);
  const bool is_signal = action == "signalEventReceived";
  const auto execution = (call.engine.runtime().*(is_signal ? &Runtime::send_signal : &Runtime::send_message))(
      call.id(), event_name(body, is_signal ? "signalName" : "messageName"), body.variables("variables"),
      step_options(call, body));
  return execution ? json_reply(show(call, *execution)) : empty_reply();
}

Response broadcast(const Call& call, const Body& body) {
  body.check_spelling({"action", "signalName", "variables", "tenantId", "async"});
  check_no_tenant(body.text("tenantId"));
  const bool async = body.flag("async");
  call.engine.runtime().broadcast(event_name(body, "signalName"), body.variables("variables"),
                                  call.from_caller(BroadcastOptions{async}));
  return empty_reply(async ? 202 : 204);
}

Response send_signal(const Call& call) { return broadcast(call, call.read_body()); }

Response act_on_all_executions(const Call& call) {
  const Body body = call.read_body();
  body.action({"signalEventReceived"});
  return broadcast(call, body);
}

Response trigger_wait(const Call& call) {
  const Body body = call.read_body();
  // A mistyped member would widen the search, and could trigger another wait.
  body.allow_only(
      {"processInstanceId", "businessKey", "activityId", "processDefinitionKey", "variables", "transientVariables"});
  const Wait wait{.process_instance_id = body.text("processInstanceId"),
                  .business_key = body.text("businessKey"),
                  .activity_id = body.text("activityId"),
                  .process_key = body.text("processDefinitionKey")};
  if (wait.process_instance_id.empty() && wait.business_key.empty()) {
    throw InvalidArgument("give 'processInstanceId' or 'businessKey'");
  }
  return trigger(call, wait, body);
}

Response list_subscriptions(const Call& call) { return list(call, call.engine.runtime().event_subscriptions()); }

Response get_subscription(const Call& call) {
  return json_reply(show(call, find(call.engine.runtime().event_subscriptions(), call.id(), "event subscription")));
}

}  // namespace

Routes execution_routes() {
  return {
      {"GET", "runtime/executions", list_executions, Access::read},
      {"POST", "query/executions", list_executions, Access::read},
      {"GET", "runtime/executions/{id}", get_execution, Access::read},
      {"PUT", "runtime/executions/{id}", act_on_execution, Access::call},
      {"POST", "runtime/executions/{id}", act_on_execution, Access::call},
      {"GET", "runtime/executions/{id}/activities", get_activities, Access::read},
      {"POST", "runtime/trigger", trigger_wait, Access::call},
      {"GET", "runtime/event-subscriptions", list_subscriptions, Access::read},
      {"GET", "runtime/event-subscriptions/{id}", get_subscription, Access::read},
      {"PUT", "runtime/executions", act_on_all_executions, Access::call},
      {"POST", "runtime/signals", send_signal, Access::call},
      {"POST", "runtime/executions/{id}/change-state", refusing("moving tokens by hand"), Access::admin},
  };
}

}  // namespace sluice::rest
