// The API's routes, in one file for each group.
#pragma once

#include "rest/api/router.hpp"
#include "rest/api/schemas.hpp"

namespace sluice::rest {

/// All that are served under the bases of the process API, and under those of the external worker API.
Routes process_routes();
Routes worker_routes();
/// Relative to /connectors/. They get every request there, with no login and no cross-site check whatever their
/// `access`, under the limits of callbacks. Neither the path nor the query is logged.
Routes connector_routes();

Routes start_routes();
Routes callback_routes();
Routes message_routes();
Routes repository_routes();
Routes instance_routes();
Routes execution_routes();
Routes variable_routes();
Routes task_routes();
Routes job_routes();
Routes history_routes();
Routes repair_routes();
Routes start_trigger_routes();
Routes insight_routes();
Routes session_routes();

/// A call of Flowable's that is answered with a 400 that names the missing feature.
Route refused(std::string_view method, std::string pattern, Access access, std::string id, std::string_view feature);

/// What the lists of running and of historic instances take beside filters.
inline constexpr std::string_view instance_list_parameters =
    "includeProcessVariables:boolean includeProcessVariablesNames:string[] variables:VariableFilter[]";

/// Throws NotFound if there is none with this id, or it has ended.
ProcessInstance running_instance(const Call& call, const Id& id);

/// The content of a binary variable. Throws NotFound for another type.
Response binary_reply(const std::string& name, const Value& value);

}  // namespace sluice::rest
