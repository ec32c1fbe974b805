// What running and finished instances have done.
#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response list_instances(const Call& call) {
  Listing listing(call);
  const IncludedVariables included(listing);
  return listing.answer(call.engine.history().instances(), [&](const ProcessInstance& instance) {
    return show_historic(call, instance, included.of(call.engine, instance.id));
  });
}

ProcessInstance instance_of(const Call& call, const Id& id) {
  return find(call.engine.history().instances(), id, "process instance");
}

Response get_instance(const Call& call) { return json_reply(show_historic(call, instance_of(call, call.id()), {})); }

Response get_timeline(const Call& call) {
  Json::Array events;
  for (const auto& event : call.engine.history().timeline(call.id())) events.push_back(show(event));
  return json_reply(std::move(events));
}

Response get_instance_data(const Call& call) {
  const Variables variables = call.engine.history().variables_of(call.id());
  const auto found = variables.find(call.name());
  if (found == variables.end()) throw NotFound("'" + call.id() + "' has no variable '" + call.name() + "'");
  return binary_reply(found->first, found->second);
}

Response delete_instance(const Call& call) {
  call.engine.history().delete_instance(call.id());
  return empty_reply();
}

Response delete_instances(const Call& call) {
  const Body body = call.read_body();
  body.action({"delete"});
  const auto ids = body.ids("instanceIds");
  for (const Id& id : ids) {
    if (!instance_of(call, id).ended()) throw Conflict("process instance '" + id + "' still runs; end it first");
  }
  for (const Id& id : ids) {
    try {
      call.engine.history().delete_instance(id);
    } catch (const NotFound&) {
      // It has been deleted since the check, perhaps with the instance that called it.
      continue;
    }
  }
  return empty_reply();
}

Response list_activities(const Call& call) { return list(call, call.engine.history().activities()); }
Response list_variables(const Call& call) { return list(call, call.engine.history().variables()); }

Response get_variable_data(const Call& call) {
  const VariableInstance variable = find(call.engine.history().variables(), call.id(), "variable");
  return binary_reply(variable.name, variable.value);
}

}  // namespace

Routes history_routes() {
  return {
      {"GET", "history/historic-process-instances", list_instances, Access::read},
      {"POST", "query/historic-process-instances", list_instances, Access::read},
      {"POST", "history/historic-process-instances/delete", delete_instances, Access::admin},
      {"GET", "history/historic-process-instances/{id}", get_instance, Access::read},
      {"DELETE", "history/historic-process-instances/{id}", delete_instance, Access::admin},
      {"GET", "history/historic-process-instances/{id}/timeline", get_timeline, Access::read},
      {"GET", "history/historic-process-instances/{id}/variables/{name}/data", get_instance_data, Access::read},
      {"GET", "history/historic-activity-instances", list_activities, Access::read},
      {"POST", "query/historic-activity-instances", list_activities, Access::read},
      {"GET", "history/historic-variable-instances", list_variables, Access::read},
      {"POST", "query/historic-variable-instances", list_variables, Access::read},
      {"GET", "history/historic-variable-instances/{id}/data", get_variable_data, Access::read},
  };
}

}  // namespace sluice::rest
