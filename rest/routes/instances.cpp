// Running process instances.
#include "rest/api/listing.hpp"
#include "rest/routes/repairs.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response list_instances(const Call& call) {
  Listing listing(call);
  const IncludedVariables included(listing);
  return listing.answer(call.engine.runtime().instances(), [&](const ProcessInstance& instance) {
    return show(call, instance, included.of(call.engine, instance.id));
  });
}

Response get_instance(const Call& call) { return json_reply(show(call, running_instance(call, call.id()), {})); }

Response change_instance(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "name", "businessKey", "businessStatus"});
  const auto given = [&](std::string_view name) {
    return body[name].is_null() ? std::nullopt : std::optional(body.text(name));
  };
  const InstanceUpdate update{given("name"), given("businessKey"), given("businessStatus")};
  if (body.text("action").empty()) {
    call.engine.runtime().update_instance(call.id(), update);
  } else if (update.name || update.business_key || update.business_status) {
    throw InvalidArgument("give either an action or the fields to change");
  } else if (body.action({"suspend", "activate"}) == "suspend") {
    repairs_for(call).suspend(call.id());
  } else {
    repairs_for(call).resume(call.id());
  }
  // What was kept for it while it was suspended may have ended it.
  return json_reply(show(call, find(call.engine.history().instances(), call.id(), "process instance"), {}));
}

Response delete_instance(const Call& call) {
  repairs_for(call).cancel(call.id(), call.parameter("deleteReason"));
  return empty_reply();
}

Response delete_instances(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "instanceIds", "deleteReason"});
  body.action({"delete"});
  const std::string reason = body.text("deleteReason");
  const auto ids = body.ids("instanceIds");
  for (const Id& id : ids) running_instance(call, id);
  for (const Id& id : ids) {
    try {
      repairs_for(call).cancel(id, reason);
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
      {"GET", "runtime/process-instances", list_instances, Access::read,
       paged("listInstances", "List running instances", "ProcessInstance", Listed::instances,
             instance_list_parameters)},
      {"POST", "query/process-instances", list_instances, Access::read,
       paged("queryInstances", "Search running instances", "ProcessInstance", Listed::instances,
             instance_list_parameters)},
      {"POST",
       "runtime/process-instances/delete",
       delete_instances,
       Access::admin,
       {"deleteInstances", "Cancel several running instances", "204", "InstanceDeletion"}},
      {"GET",
       "runtime/process-instances/{id}",
       get_instance,
       Access::read,
       {"getInstance", "Get a running instance", "200:ProcessInstance"}},
      {"DELETE",
       "runtime/process-instances/{id}",
       delete_instance,
       Access::admin,
       {"deleteInstance", "Cancel a running instance, and keep its history", "204", "", "deleteReason"}},
      {"PUT",
       "runtime/process-instances/{id}",
       change_instance,
       Access::admin,
       {"changeInstance", "Suspend, activate or rename an instance", "200:ProcessInstance", "InstanceChange"}},
      {"POST",
       "runtime/process-instances/{id}/evaluate-conditions",
       evaluate_conditions,
       Access::call,
       {"evaluateConditions", "Test an instance's conditional events", "200"}},
  };
}

}  // namespace sluice::rest
