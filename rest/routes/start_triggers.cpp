// Start triggers, and what became of their events.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sluice/start_triggers.hpp>

#include "rest/api/listing.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr const char* triggers_path = "runtime/start-triggers";
constexpr const char* requests_path = "runtime/start-requests";

/// No URL serves these, so bytes are in `value`, as Base64.
Json show_variables(const Variables& variables) {
  Json::Array shown;
  for (const auto& [name, value] : variables) {
    Json& variable = shown.emplace_back(write_variable(name, value, WireScope::unstated, ""));
    if (value.type() != Type::bytes) continue;
    variable.set("value", value.to_json());
    variable.set("valueUrl", nullptr);
  }
  return shown;
}

Json show_trigger(const Call& call, const StartTrigger& trigger) {
  return Shape()
      .add("name", trigger.name)
      .add("url", call.url(triggers_path, trigger.name))
      .text("kind", trigger.kind)
      .text("version", trigger.version)
      .text("target", trigger.target)
      .text("origin", trigger.origin)
      .text("address", trigger.address)
      .add("state", to_string(trigger.state))
      .text("node", trigger.node)
      .time("nextTime", trigger.next_time)
      .text("lastError", trigger.last_error)
      .time("lastErrorTime", trigger.last_error_time)
      .text("fileError", trigger.file_error)
      .time("lastEventTime", trigger.last_event_time)
      .add("runningInstances", trigger.running_instances)
      .add("setAside", trigger.set_aside)
      .done();
}

Json show_request(const Call& call, const StartRequest& request) {
  return Shape()
      .self(call, requests_path, request.id)
      .add("trigger", request.trigger)
      .text("label", request.label)
      .time("time", request.time)
      .add("status", to_string(request.status))
      .text("processInstanceId", request.process_instance_id)
      .text("messageId", request.message_id)
      .text("exceptionMessage", request.error)
      .done();
}

Json show_whole_request(const Call& call, const StartRequest& request) {
  Json shown = show_request(call, request);
  shown.set("result", request.result ? show_variables(*request.result) : Json());
  shown.set("variables", show_variables(call.may_read ? request.variables : Variables()));
  return shown;
}

/// There are few triggers, and they come all at once, by name.
Page<StartTrigger> select(std::vector<StartTrigger> triggers, const Criteria& criteria) {
  static const std::map<std::string, std::string_view (*)(const StartTrigger&)> filters{
      {"name", [](const StartTrigger& trigger) -> std::string_view { return trigger.name; }},
      {"kind", [](const StartTrigger& trigger) -> std::string_view { return trigger.kind; }},
      {"state", [](const StartTrigger& trigger) { return to_string(trigger.state); }},
  };
  for (const auto& [name, value] : criteria.filters) {
    const auto filter = filters.find(name);
    if (filter == filters.end()) {
      throw InvalidArgument(fmt::format("start triggers have no filter '{}'; they have kind, name and state", name));
    }
    const std::string wanted = value.to_string();
    std::erase_if(triggers, [&](const StartTrigger& trigger) { return filter->second(trigger) != wanted; });
  }
  if (!criteria.sort.empty() && criteria.sort != "name") throw InvalidArgument("start triggers sort only by 'name'");
  if (criteria.order == Order::descending) std::ranges::reverse(triggers);
  const std::int64_t total = std::ssize(triggers);
  const std::int64_t first = std::min(criteria.start, total);
  const std::int64_t last = std::min(first + criteria.size.value_or(total), total);
  return {{triggers.begin() + first, triggers.begin() + last}, total, "name"};
}

Response list_triggers(const Call& call) {
  Query<StartTrigger> query(
      [&](const Criteria& criteria) { return select(call.engine.start_triggers().list(), criteria); });
  return Listing(call).answer(std::move(query),
                              [&](const StartTrigger& trigger) { return show_trigger(call, trigger); });
}

Response get_trigger(const Call& call) {
  return json_reply(show_trigger(call, call.engine.start_triggers().get(call.id())));
}

Response change_trigger(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"action", "immediate"});
  const std::string action = body.action({"pause", "resume", "stop"});
  const bool is_immediate = body.flag("immediate");
  if (is_immediate && action != "stop") throw InvalidArgument("'immediate' goes only with the action 'stop'");
  StartTriggers triggers = call.engine.start_triggers().as(call.user);
  std::size_t cancelled = 0;
  if (action == "pause") {
    triggers.pause(call.id());
  } else if (action == "resume") {
    triggers.resume(call.id());
  } else {
    cancelled = triggers.stop(call.id(), is_immediate ? StopMode::immediate : StopMode::graceful);
  }
  Json reply = show_trigger(call, triggers.get(call.id()));
  reply.set("cancelledInstances", cancelled);
  return json_reply(reply);
}

Response remove_trigger(const Call& call) {
  call.engine.start_triggers().remove(call.id());
  return empty_reply();
}

Response fire(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"variables", "businessKey", "wait"});
  FireOptions options{
      .variables = body.variables("variables"), .business_key = body.text("businessKey"), .trace = call.trace()};
  // With another account's key, a caller would get that account's result.
  if (const std::string key = call.idempotency_key(); !key.empty()) options.idempotency_key = call.user + ':' + key;
  if (!body["wait"].is_null()) {
    options.wait = wait_of("wait", body["wait"]);
    options.stop = call.request.begin_long_poll();
  }
  const auto request = call.engine.start_triggers().fire(call.id(), options);
  if (!request) return json_reply(Shape().add("pollAsked", true).done(), 202);
  Json reply = show_whole_request(call, *request);
  reply.set("repeat", request->is_repeat);
  return json_reply(reply, 201);
}

Json show_record(const SimulatedRecord& record) {
  return Shape()
      .text("label", record.label)
      .text("processDefinitionKey", record.process_key)
      .text("messageName", record.message)
      .text("businessKey", record.business_key)
      .add("variables", show_variables(record.variables))
      .text("exceptionMessage", record.error)
      .done();
}

Response simulate(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"limit", "timeout"});
  SimulateOptions options;
  if (!body["limit"].is_null()) options.limit = static_cast<int>(integer_of("limit", body["limit"], 1, 1000));
  if (!body["timeout"].is_null()) options.timeout = wait_of("timeout", body["timeout"]);
  options.stop = call.request.begin_long_poll();
  Json::Array records;
  try {
    for (const SimulatedRecord& record : call.engine.start_triggers().simulate(call.id(), options)) {
      records.push_back(show_record(record));
    }
  } catch (const StepFailed& error) {
    // The source has failed, and not the caller.
    throw http::Refusal(502, error.what());
  }
  return json_reply(Shape().add("records", std::move(records)).done());
}

Response list_requests(const Call& call) {
  return Listing(call).answer(call.engine.start_triggers().requests(),
                              [&](const StartRequest& request) { return show_request(call, request); });
}

Response get_request(const Call& call) {
  return json_reply(show_whole_request(call, call.engine.start_triggers().request(call.id())));
}

Response retry_request(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"action"});
  body.action({"retry"});
  return json_reply(show_whole_request(call, call.engine.start_triggers().as(call.user).retry(call.id())));
}

Response discard_request(const Call& call) {
  call.engine.start_triggers().as(call.user).discard(call.id());
  return empty_reply();
}

}  // namespace

Routes start_trigger_routes() {
  return {
      {"GET", "runtime/start-triggers", list_triggers, Access::read,
       paged("listStartTriggers", "List start triggers", "StartTrigger", std::nullopt, "name kind state")},
      {"GET",
       "runtime/start-triggers/{name}",
       get_trigger,
       Access::read,
       {"getStartTrigger", "Get a start trigger", "200:StartTrigger"}},
      {"POST",
       "runtime/start-triggers/{name}",
       change_trigger,
       Access::admin,
       {"changeStartTrigger", "Pause, resume or stop a start trigger", "200:ChangedStartTrigger",
        "StartTriggerAction"}},
      {"DELETE",
       "runtime/start-triggers/{name}",
       remove_trigger,
       Access::admin,
       {"removeStartTrigger", "Remove a start trigger that is offline", "204"}},
      {"POST", "runtime/start-triggers/{name}/fire", fire, Access::call,
       with_key(
           {"fireStartTrigger", "Submit one event by hand, or ask for a poll", "201:Firing 202:PollAsked", "Fire"})},
      {"POST",
       "runtime/start-triggers/{name}/simulate",
       simulate,
       Access::admin,
       {"simulateStartTrigger", "Show the next events without taking them", "200:Simulation", "Simulate"}},
      {"GET", "runtime/start-requests", list_requests, Access::read,
       paged("listStartRequests", "List the events of start triggers", "StartRequest", Listed::start_requests)},
      {"GET",
       "runtime/start-requests/{id}",
       get_request,
       Access::read,
       {"getStartRequest", "Get an event, with its result or variables", "200:WholeStartRequest"}},
      {"POST",
       "runtime/start-requests/{id}",
       retry_request,
       Access::admin,
       {"retryStartRequest", "Retry an event that was set aside", "200:WholeStartRequest", "StartRequestAction"}},
      {"DELETE",
       "runtime/start-requests/{id}",
       discard_request,
       Access::admin,
       {"discardStartRequest", "Discard an event that was set aside", "204"}},
  };
}

const Schemas start_trigger_schemas = {
    {"StartTrigger",
     "name! url! kind version target origin address "
     "state!:offline|running|failing|waiting|full|finished|error|paused|stopping|stopped node nextTime:time lastError "
     "lastErrorTime:time fileError lastEventTime:time runningInstances!:integer setAside!:integer"},
    {"ChangedStartTrigger", "cancelledInstances!:integer", "StartTrigger"},
    {"StartRequest",
     "id! url! trigger! label time!:time "
     "status!:setAside|running|completed|cancelled|delivered|buffered|discarded|readAgain|expired "
     "processInstanceId messageId exceptionMessage"},
    {"WholeStartRequest", "result:Variable[] variables!:Variable[]", "StartRequest"},
    {"Firing", "repeat!:boolean", "WholeStartRequest"},
    {"PollAsked", "pollAsked!:boolean"},
    {"Simulation", "records!:SimulatedRecord[]"},
    {"SimulatedRecord", "label processDefinitionKey messageName businessKey variables!:Variable[] exceptionMessage"},

    // Requests.
    {"StartTriggerAction", "action!:pause|resume|stop immediate:boolean"},
    {"Fire", "variables:Variables businessKey wait:duration"},
    {"Simulate", "limit:integer timeout:duration"},
    {"StartRequestAction", "action!:retry|"},
};

}  // namespace sluice::rest
