// Starting an instance, and waiting for what comes of it.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rest/api/batch.hpp"
#include "rest/api/shapes.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

using Awaited = ProcessInstance::Awaited;

AwaitOptions await_options(const Call& call, const Body& asked) {
  asked.allow_only({"timeout", "activityId"});
  AwaitOptions options{.activity_id = asked.text("activityId")};
  if (!asked["timeout"].is_null()) options.timeout = wait_of("timeout", asked["timeout"]);
  options.stop = call.request.begin_long_poll();
  return options;
}

Response instance_reply(const Call& call, const ProcessInstance& instance, const std::optional<AwaitOptions>& wait,
                        int status) {
  constexpr std::array words{"", "timedOut", "reached", "ended"};
  Json body = show(call, instance, instance.variables);
  if (!wait) return json_reply(body, status);
  body.set("awaited", words.at(static_cast<std::size_t>(instance.awaited)));
  body.set("endActivityId", instance.end_activity_id.empty() ? Json() : instance.end_activity_id);
  body.set("deleteReason", instance.delete_reason.empty() ? Json() : instance.delete_reason);
  std::string again = fmt::format("{}/result?timeout={}", call.url(paths::instances, instance.id),
                                  std::chrono::duration<double>(wait->timeout).count());
  if (!wait->activity_id.empty()) http::append_segment(again += "&activityId=", wait->activity_id);
  body.set("resultUrl", std::move(again));
  return json_reply(body, instance.awaited == Awaited::timed_out ? 202 : status);
}

StartCall read_start(const Call& call, const Body& body) {
  body.check_spelling({"processDefinitionId", "processDefinitionKey", "message", "businessKey", "name", "variables",
                       "transientVariables", "returnVariables", "uniqueBusinessKey", "wait", "tenantId",
                       "overrideDefinitionTenantId", "startFormVariables", "outcome"});
  check_no_tenant(body.text("tenantId"));
  check_no_tenant(body.text("overrideDefinitionTenantId"));
  body.refuse({"startFormVariables", "outcome"});
  const std::string message = body.text("message");
  const std::string key = body.text("processDefinitionKey");
  const std::string definition_id = body.text("processDefinitionId");
  if (std::ranges::count(std::array{key, definition_id, message}, "") != 2) {
    throw InvalidArgument("give exactly one of 'processDefinitionKey', 'processDefinitionId' and 'message'");
  }
  auto options = call.from_caller(StartOptions{.business_key = body.text("businessKey"),
                                               .variables = body.variables("variables"),
                                               .name = body.text("name"),
                                               .transient_variables = body.variables("transientVariables"),
                                               .return_variables = body.flag("returnVariables"),
                                               .unique_business_key = body.flag("uniqueBusinessKey")});
  return {key, definition_id, message, std::move(options)};
}

/// What is missing was named in the body. The path exists, so Flowable answers 400.
ProcessInstance started_by(const std::function<ProcessInstance()>& start) {
  try {
    return start();
  } catch (const NotFound& error) {
    throw InvalidArgument(error.what());
  }
}

Response start(const Call& call) {
  const Body body = call.read_body();
  StartCall asked = read_start(call, body);
  if (const Json& wait = body["wait"]; !wait.is_null()) {
    if (wait.kind() != Json::Kind::object)
      throw InvalidArgument(R"('wait' must be an object, such as {"timeout": "PT30S"})");
    asked.options.wait = await_options(call, Body(wait));
  }
  return instance_reply(call, started_by([&] { return call.engine.runtime().start(asked); }), asked.options.wait, 201);
}

Response start_all(const Call& call) {
  std::vector<StartCall> starts;
  read_batch(call, "starts", [&](const Body& item, std::string key) {
    if (!item["wait"].is_null()) throw InvalidArgument("a start in a batch cannot wait");
    starts.emplace_back(read_start(call, item)).options.idempotency_key = std::move(key);
  });
  const auto results = call.engine.runtime().start_all(starts);
  return batch_reply(results.size(), [&](std::size_t place) {
    return instance_reply(call, started_by([&] { return results[place].get(); }), std::nullopt, 201);
  });
}

Response get_result(const Call& call) {
  if (!call.may_read &&
      find(call.engine.history().instances(), call.id(), "process instance").start_user != call.user) {
    throw http::Refusal(403, "without the role 'read', an account gets the results only of instances that it started");
  }
  Json asked = Json::Object();
  for (const auto& [name, value] : call.query) asked.set(name, value);
  const AwaitOptions wait = await_options(call, Body(asked));
  return instance_reply(call, call.engine.runtime().await(call.id(), wait), wait, 200);
}

}  // namespace

Routes start_routes() {
  return {
      {"POST", "runtime/process-instances", start, Access::call,
       with_key({"startInstance", "Start an instance, and wait for it if asked",
                 "201:InstanceResult 202:InstanceResult", "Start"})},
      {"POST", "runtime/process-instances/batch", start_all, Access::call,
       with_batch_key({"startInstances", "Start up to 1,000 instances", "200:BatchResults", "StartBatch"})},
      {"GET",
       "runtime/process-instances/{id}/result",
       get_result,
       Access::read_or_call,
       {"awaitInstance", "Wait for an instance to end or reach an activity", "200:InstanceResult 202:InstanceResult",
        "", "timeout:duration activityId"}},
  };
}

}  // namespace sluice::rest
