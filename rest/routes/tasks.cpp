// User tasks.
#include <algorithm>
#include <array>
#include <limits>

#include "rest/api/listing.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr auto text_fields = std::to_array<std::pair<std::string_view, std::optional<std::string> TaskUpdate::*>>({
    {"name", &TaskUpdate::name},
    {"description", &TaskUpdate::description},
    {"assignee", &TaskUpdate::assignee},
    {"owner", &TaskUpdate::owner},
    {"category", &TaskUpdate::category},
    {"formKey", &TaskUpdate::form_key},
});

Response list_tasks(const Call& call) {
  Listing listing(call);
  const IncludedVariables included(listing);
  // A task gets variables of its own only as it completes, so an open one has none to include.
  listing.take_flag("includeTaskLocalVariables");
  if (!listing.take("variables").is_null()) throw InvalidArgument("give 'processInstanceVariables' or 'taskVariables'");
  return listing.answer(call.engine.tasks().query(), [&](const UserTask& task) {
    return show(call, task, included.of(call.engine, task.process_instance_id));
  });
}

UserTask task_of(const Call& call) { return find(call.engine.tasks().query(), call.id(), "open task"); }

Response get_task(const Call& call) { return json_reply(show(call, task_of(call))); }

/// `end` completes or resolves it.
void end_work(const Call& call, const Body& body, decltype(&Tasks::complete) end) {
  body.refuse({"outcome", "formDefinitionId"});
  Variables variables;
  auto options = call.from_caller(CompleteOptions{.transient_variables = body.variables("transientVariables")});
  for (auto& [name, value, scope] : read_variables("variables", body["variables"])) {
    (scope == WireScope::local ? options.local_variables : variables).insert_or_assign(name, std::move(value));
  }
  (call.engine.tasks().*end)(call.id(), variables, options);
}

Response act_on_task(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "assignee", "variables", "transientVariables", "outcome", "formDefinitionId"});
  const std::string action = body.action({"complete", "claim", "delegate", "resolve"});
  if (action == "claim") {
    call.engine.tasks().claim(call.id(), body.text("assignee"));
  } else if (action == "delegate") {
    call.engine.tasks().delegate(call.id(), body.text("assignee"));
  } else {
    end_work(call, body, action == "complete" ? &Tasks::complete : &Tasks::resolve);
  }
  return empty_reply(200);
}

Delegation read_delegation(const std::string& state) {
  const auto* found = std::ranges::find(delegation_states, state);
  if (found == delegation_states.end())
    throw InvalidArgument("'delegationState' must be 'pending', 'resolved' or null");
  return static_cast<Delegation>(found - delegation_states.begin());
}

Response update_task(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"name", "description", "assignee", "owner", "dueDate", "priority", "category", "formKey",
                       "delegationState", "parentTaskId", "tenantId"});
  body.refuse({"tenantId", "parentTaskId"});
  TaskUpdate update;
  if (body.mentions("delegationState")) update.delegation = read_delegation(body.text("delegationState"));
  for (const auto& [name, field] : text_fields) {
    if (body.mentions(name)) update.*field = body.text(name);
  }
  if (!body["priority"].is_null()) {
    using Range = std::numeric_limits<int>;
    update.priority = static_cast<int>(integer_of("priority", body["priority"], Range::min(), Range::max()));
  }
  if (body.mentions("dueDate")) {
    update.due.emplace(body["dueDate"].is_null() ? std::nullopt : std::optional(time_of("dueDate", body["dueDate"])));
  }
  call.engine.tasks().update(call.id(), update);
  return get_task(call);
}

Response delete_task(const Call& call) {
  throw http::Refusal(403, "the task belongs to the process instance '" + task_of(call).process_instance_id +
                               "'; complete the task, or delete the instance");
}

}  // namespace

Routes task_routes() {
  constexpr auto list_parameters =
      "includeProcessVariables:boolean includeProcessVariablesNames:string[] "
      "processInstanceVariables:VariableFilter[] taskVariables:VariableFilter[]";
  return {
      {"GET", "runtime/tasks", list_tasks, Access::read,
       paged("listTasks", "List open user tasks", "Task", Listed::tasks, list_parameters)},
      {"POST", "query/tasks", list_tasks, Access::read,
       paged("queryTasks", "Search open user tasks", "Task", Listed::tasks, list_parameters)},
      {"GET", "runtime/tasks/{id}", get_task, Access::read, {"getTask", "Get an open user task", "200:Task"}},
      {"POST", "runtime/tasks/{id}", act_on_task, Access::call,
       with_key({"actOnTask", "Complete, claim, delegate or resolve a task", "200", "TaskAction"})},
      {"PUT",
       "runtime/tasks/{id}",
       update_task,
       Access::call,
       {"changeTask", "Change a task's fields", "200:Task", "TaskChange"}},
      {"DELETE",
       "runtime/tasks/{id}",
       delete_task,
       Access::admin,
       {"deleteTask", "Always a 403, because a task belongs to its instance"}},
      refused("GET", "runtime/tasks/{id}/form", Access::read, "getTaskForm", "forms"),
      refused("GET", "form/form-data", Access::read, "getFormData", "forms"),
      refused("POST", "form/form-data", Access::call, "submitFormData", "forms"),
  };
}

}  // namespace sluice::rest
