// What running and finished instances have done.
#include <sluice/insight.hpp>

#include "rest/api/listing.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response list_historic_instances(const Call& call) {
  Listing listing(call);
  const IncludedVariables included(listing);
  return listing.answer(call.engine.history().instances(), [&](const ProcessInstance& instance) {
    return show_historic(call, instance, included.of(call.engine, instance.id));
  });
}

ProcessInstance instance_of(const Call& call, const Id& id) {
  return find(call.engine.history().instances(), id, "process instance");
}

Response get_historic_instance(const Call& call) {
  return json_reply(show_historic(call, instance_of(call, call.id()), {}));
}

Response get_timeline(const Call& call) {
  Json::Array events;
  for (const auto& event : call.engine.history().timeline(call.id())) events.push_back(show(event));
  return json_reply(std::move(events));
}

Response list_events(const Call& call) {
  return Listing(call).answer(call.engine.insight().timeline(call.id()),
                              [](const HistoryEvent& event) { return show(event); });
}

Response get_path(const Call& call) {
  const auto ids = call.engine.insight().path(call.id());
  return json_reply(Json::Array(ids.begin(), ids.end()));
}

Response get_instance_data(const Call& call) {
  const Variables variables = call.engine.history().variables_of(call.id());
  const auto found = variables.find(call.name());
  if (found == variables.end()) throw NotFound("'" + call.id() + "' has no variable '" + call.name() + "'");
  return binary_reply(found->first, found->second);
}

Response delete_historic_instance(const Call& call) {
  call.engine.history().delete_instance(call.id());
  return empty_reply();
}

Response delete_historic_instances(const Call& call) {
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
Response list_historic_variables(const Call& call) { return list(call, call.engine.history().variables()); }

Response get_variable_data(const Call& call) {
  const VariableInstance variable = find(call.engine.history().variables(), call.id(), "variable");
  return binary_reply(variable.name, variable.value);
}

}  // namespace

Routes history_routes() {
  return {
      {"GET", "history/historic-process-instances", list_historic_instances, Access::read,
       paged("listHistoricInstances", "List running and finished instances", "HistoricInstance", Listed::instances,
             instance_list_parameters)},
      {"POST", "query/historic-process-instances", list_historic_instances, Access::read,
       paged("queryHistoricInstances", "Search running and finished instances", "HistoricInstance", Listed::instances,
             instance_list_parameters)},
      {"POST",
       "history/historic-process-instances/delete",
       delete_historic_instances,
       Access::admin,
       {"deleteHistoricInstances", "Delete the history of several finished instances", "204", "HistoryDeletion"}},
      {"GET",
       "history/historic-process-instances/{id}",
       get_historic_instance,
       Access::read,
       {"getHistoricInstance", "Get a running or finished instance", "200:HistoricInstance"}},
      {"DELETE",
       "history/historic-process-instances/{id}",
       delete_historic_instance,
       Access::admin,
       {"deleteHistoricInstance", "Delete the history of a finished instance", "204"}},
      {"GET",
       "history/historic-process-instances/{id}/timeline",
       get_timeline,
       Access::read,
       {"getTimeline", "List what happened to an instance, oldest first", "200:HistoryEvent[]"}},
      {"GET", "history/historic-process-instances/{id}/events", list_events, Access::read,
       paged("listInstanceEvents", "List what happened to an instance, a page at a time", "HistoryEvent",
             std::nullopt)},
      {"GET",
       "history/historic-process-instances/{id}/path",
       get_path,
       Access::read,
       {"getInstancePath", "List the nodes and flows that an instance has passed or is at", "200:string[]"}},
      {"GET",
       "history/historic-process-instances/{id}/variables/{name}/data",
       get_instance_data,
       Access::read,
       {"getHistoricInstanceVariableData", "Get the bytes of an instance's binary variable", "200:binary"}},
      {"GET", "history/historic-activity-instances", list_activities, Access::read,
       paged("listHistoricActivities", "List visits to activities", "HistoricActivity", Listed::activities,
             "processInstanceVariables:VariableFilter[]")},
      {"POST", "query/historic-activity-instances", list_activities, Access::read,
       paged("queryHistoricActivities", "Search visits to activities", "HistoricActivity", Listed::activities,
             "processInstanceVariables:VariableFilter[]")},
      {"GET", "history/historic-variable-instances", list_historic_variables, Access::read,
       paged("listHistoricVariables", "List the variables of all instances", "HistoricVariable", Listed::variables,
             "variables:VariableFilter[]")},
      {"POST", "query/historic-variable-instances", list_historic_variables, Access::read,
       paged("queryHistoricVariables", "Search the variables of all instances", "HistoricVariable", Listed::variables,
             "variables:VariableFilter[]")},
      {"GET",
       "history/historic-variable-instances/{id}/data",
       get_variable_data,
       Access::read,
       {"getHistoricVariableData", "Get the bytes of a binary variable", "200:binary"}},
  };
}

}  // namespace sluice::rest
