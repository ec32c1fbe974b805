// Executions, and what moves them on.
#include "rest/api/batch.hpp"
#include "rest/api/listing.hpp"
#include "rest/api/session_cookie.hpp"
#include "rest/routes/repairs.hpp"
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

/// A person at the console is audited, and a program doing its work is not.
bool is_audited(const Call& call) { return session_use_of(call.request) == SessionUse::cookie; }

Response trigger_reply(const Call& call, const TriggerResult& result) {
  if (!result.execution) return empty_reply();
  Json reply = show(call, *result.execution);
  reply.set("held", result.held);
  return json_reply(reply);
}

/// `target` is an execution id or a Wait.
template <class Target>
Response trigger(const Call& call, const Target& target, const Body& body) {
  const Variables variables = body.variables("variables");
  const StepOptions options = step_options(call, body);
  return trigger_reply(call, is_audited(call) ? repairs_for(call).trigger(target, variables, options)
                                              : call.engine.runtime().trigger(target, variables, options));
}

Response act_on_execution(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "signalName", "messageName", "variables", "transientVariables"});
  const std::string action = body.action({"trigger", "signal", "signalEventReceived", "messageEventReceived"});
  if (!action.ends_with("EventReceived")) return trigger(call, call.id(), body);
  const bool is_signal = action == "signalEventReceived";
  const auto execution = (call.engine.runtime().*(is_signal ? &Runtime::send_signal : &Runtime::send_message))(
      call.id(), body.required_text(is_signal ? "signalName" : "messageName"), body.variables("variables"),
      step_options(call, body));
  return execution ? json_reply(show(call, *execution)) : empty_reply();
}

Response broadcast(const Call& call, const Body& body) {
  body.check_spelling({"action", "signalName", "variables", "tenantId", "async"});
  check_no_tenant(body.text("tenantId"));
  const bool async = body.flag("async");
  call.engine.runtime().broadcast(body.required_text("signalName"), body.variables("variables"),
                                  call.from_caller(BroadcastOptions{async}));
  return empty_reply(async ? 202 : 204);
}

Response send_signal(const Call& call) { return broadcast(call, call.read_body()); }

Response act_on_all_executions(const Call& call) {
  const Body body = call.read_body();
  body.action({"signalEventReceived"});
  return broadcast(call, body);
}

std::variant<Id, Wait> target_of(const Body& body) {
  if (Id id = body.text("executionId"); !id.empty()) {
    body.allow_only({"executionId", "variables", "transientVariables"});
    return id;
  }
  // A mistyped member would widen the search, and could trigger another wait.
  body.allow_only({"executionId", "processInstanceId", "businessKey", "activityId", "processDefinitionKey", "variables",
                   "transientVariables"});
  Wait wait{.process_instance_id = body.text("processInstanceId"),
            .business_key = body.text("businessKey"),
            .activity_id = body.text("activityId"),
            .process_key = body.text("processDefinitionKey")};
  if (wait.process_instance_id.empty() && wait.business_key.empty()) {
    throw InvalidArgument("give 'processInstanceId' or 'businessKey', or else 'executionId'");
  }
  return wait;
}

Response trigger_wait(const Call& call) {
  const Body body = call.read_body();
  return std::visit([&](const auto& target) { return trigger(call, target, body); }, target_of(body));
}

Response trigger_all(const Call& call) {
  std::vector<TriggerCall> triggers;
  read_batch(call, "triggers", [&](const Body& item, std::string key) {
    triggers.push_back({target_of(item), item.variables("variables"), step_options(call, item)});
    triggers.back().options.idempotency_key = std::move(key);
  });
  const auto results =
      is_audited(call) ? repairs_for(call).trigger_all(triggers) : call.engine.runtime().trigger_all(triggers);
  return batch_reply(results.size(), [&](std::size_t place) { return trigger_reply(call, results[place].get()); });
}

Response list_subscriptions(const Call& call) { return list(call, call.engine.runtime().event_subscriptions()); }

Response get_subscription(const Call& call) {
  return json_reply(show(call, find(call.engine.runtime().event_subscriptions(), call.id(), "event subscription")));
}

}  // namespace

Routes execution_routes() {
  constexpr auto variable_filters = "variables:VariableFilter[] processInstanceVariables:VariableFilter[]";
  return {
      {"GET", "runtime/executions", list_executions, Access::read,
       paged("listExecutions", "List executions", "Execution", Listed::executions, variable_filters)},
      {"POST", "query/executions", list_executions, Access::read,
       paged("queryExecutions", "Search executions", "Execution", Listed::executions, variable_filters)},
      {"GET",
       "runtime/executions/{id}",
       get_execution,
       Access::read,
       {"getExecution", "Get an execution", "200:Execution"}},
      {"PUT", "runtime/executions/{id}", act_on_execution, Access::call,
       with_key({"actOnExecution", "Trigger an execution, or send it a message or signal", "200:TriggeredExecution 204",
                 "ExecutionAction"})},
      {"POST", "runtime/executions/{id}", act_on_execution, Access::call,
       with_key({"actOnExecutionByPost", "Trigger an execution, or send it a message or signal",
                 "200:TriggeredExecution 204", "ExecutionAction"})},
      {"GET",
       "runtime/executions/{id}/activities",
       get_activities,
       Access::read,
       {"getActiveActivities", "List the activities at and under an execution", "200:string[]"}},
      {"POST", "runtime/trigger", trigger_wait, Access::call,
       with_key(
           {"trigger", "Trigger a wait by its instance or business key", "200:TriggeredExecution 204", "Trigger"})},
      {"POST", "runtime/trigger/batch", trigger_all, Access::call,
       with_batch_key({"triggerAll", "Trigger up to 1,000 waits", "200:BatchResults", "TriggerBatch"})},
      {"GET", "runtime/event-subscriptions", list_subscriptions, Access::read,
       paged("listEventSubscriptions", "List what waits for an event", "EventSubscription", Listed::subscriptions)},
      {"GET",
       "runtime/event-subscriptions/{id}",
       get_subscription,
       Access::read,
       {"getEventSubscription", "Get an event subscription", "200:EventSubscription"}},
      {"PUT", "runtime/executions", act_on_all_executions, Access::call,
       with_key({"signalExecutions", "Broadcast a signal, as an action", "202 204", "SignalAction"})},
      {"POST", "runtime/signals", send_signal, Access::call,
       with_key({"sendSignal", "Broadcast a signal", "202 204", "Signal"})},
  };
}

}  // namespace sluice::rest
