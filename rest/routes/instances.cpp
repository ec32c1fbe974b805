// Running process instances.
#include <algorithm>
#include <array>

#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response start(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"processDefinitionId", "processDefinitionKey", "message", "businessKey", "name", "variables",
                       "transientVariables", "returnVariables", "tenantId", "overrideDefinitionTenantId",
                       "startFormVariables", "outcome"});
  check_no_tenant(body.text("tenantId"));
  body.refuse({"overrideDefinitionTenantId", "startFormVariables", "outcome"});
  const std::string message = body.text("message");
  const std::string key = body.text("processDefinitionKey");
  const std::string definition_id = body.text("processDefinitionId");
  if (std::ranges::count(std::array{key, definition_id, message}, "") != 2) {
    throw InvalidArgument("give exactly one of 'processDefinitionKey', 'processDefinitionId' and 'message'");
  }
  const StartOptions options{.business_key = body.text("businessKey"),
                             .variables = body.variables("variables"),
                             .name = body.text("name"),
                             .transient_variables = body.variables("transientVariables"),
                             .user = call.user,
                             .return_variables = body.flag("returnVariables")};
  Runtime& runtime = call.engine.runtime();
  try {
    const auto instance = !key.empty()       ? runtime.start(key, options)
                          : !message.empty() ? runtime.start_by_message(message, options)
                                             : runtime.start_definition(definition_id, options);
    return json_reply(show(call, instance, instance.variables), 201);
  } catch (const NotFound& error) {
    // What is missing was named in the body. The path exists, so Flowable answers 400.
    throw InvalidArgument(error.what());
  }
}

Response list_instances(const Call& call) {
  Listing listing(call);
  const IncludedVariables included(listing);
  return listing.answer(call.engine.runtime().instances(), [&](const ProcessInstance& instance) {
    return show(call, instance, included.of(call.engine, instance.id));
  });
}

Response get_instance(const Call& call) { return json_reply(show(call, running_instance(call, call.id()), {})); }

std::string reason_or_default(const std::string& given) { return given.empty() ? "process instance deleted" : given; }

Response delete_instance(const Call& call) {
  call.engine.runtime().delete_instance(call.id(), reason_or_default(call.parameter("deleteReason")));
  return empty_reply();
}

Response delete_instances(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "instanceIds", "deleteReason"});
  body.action({"delete"});
  const std::string reason = reason_or_default(body.text("deleteReason"));
  const auto ids = body.ids("instanceIds");
  for (const Id& id : ids) running_instance(call, id);
  for (const Id& id : ids) {
    try {
      call.engine.runtime().delete_instance(id, reason);
    } catch (const NotFound&) {
      // It has ended since the check, perhaps with the instance that called it.
      continue;
    }
  }
  return empty_reply();
}

Response evaluate_conditions(const Call& call) {
  call.engine.runtime().evaluate_conditions(call.id());
  return empty_reply(200);
}

}  // namespace

ProcessInstance running_instance(const Call& call, const Id& id) {
  return find(call.engine.runtime().instances(), id, "running process instance");
}

Routes instance_routes() {
  return {
      {"POST", "runtime/process-instances", start},
      {"GET", "runtime/process-instances", list_instances},
      {"POST", "query/process-instances", list_instances},
      {"POST", "runtime/process-instances/delete", delete_instances},
      {"GET", "runtime/process-instances/{id}", get_instance},
      {"DELETE", "runtime/process-instances/{id}", delete_instance},
      {"PUT", "runtime/process-instances/{id}", refusing("suspending an instance or changing its name or key")},
      {"POST", "runtime/process-instances/{id}/change-state", refusing("moving tokens by hand")},
      {"POST", "runtime/process-instances/{id}/migrate", refusing("migration")},
      {"POST", "runtime/process-instances/{id}/evaluate-conditions", evaluate_conditions},
  };
}

}  // namespace sluice::rest
