// The variables of a process instance or an execution.
#include <algorithm>
#include <array>

#include "rest/api/shapes.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/routes/repairs.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

/// The instance or execution in a call's path.
struct Owner {
  Id id;
  std::string url;
  bool is_instance = false;

  /// Writes are local unless they say otherwise.
  Scope write_scope(WireScope scope) const {
    if (scope != WireScope::global) return Scope::local;
    if (is_instance) throw InvalidArgument("a process instance has no global scope; use 'local', or leave it out");
    return Scope::outer;
  }
};

Owner instance_owner(const Call& call) {
  return {running_instance(call, call.id()).id, call.url(paths::instances, call.id()), true};
}

Owner execution_owner(const Call& call) {
  const Execution execution = find(call.engine.runtime().executions(), call.id(), "execution");
  return {execution.id, call.url(paths::executions, execution.id), execution.id == execution.process_instance_id};
}

WireScope scope_parameter(const Call& call) { return read_scope(call.parameter("scope")); }
WireScope or_local(WireScope scope) { return scope == WireScope::unstated ? WireScope::local : scope; }

Response list_variables(const Call& call, const Owner& owner) {
  const WireScope scope = scope_parameter(call);
  Runtime& runtime = call.engine.runtime();
  if (scope == WireScope::global) {
    return json_reply(write_variables(owner.is_instance ? Variables() : runtime.variables(owner.id), scope, owner.url));
  }
  const Variables own = runtime.variables(owner.id, Scope::local);
  Json::Array all = write_variables(own, WireScope::local, owner.url);
  if (scope == WireScope::unstated && !owner.is_instance) {
    for (const auto& [name, value] : runtime.variables(owner.id, Scope::outer)) {
      if (!own.contains(name)) all.push_back(write_variable(name, value, WireScope::global, owner.url));
    }
  }
  return json_reply(std::move(all));
}

WireVariable named_variable(const Call& call, const Owner& owner) {
  const WireScope scope = scope_parameter(call);
  Runtime& runtime = call.engine.runtime();
  if (scope != WireScope::global) {
    if (auto value = runtime.variable(owner.id, call.name(), Scope::local)) {
      return {call.name(), std::move(*value), WireScope::local};
    }
  }
  if (scope != WireScope::local && !owner.is_instance) {
    if (auto value = runtime.variable(owner.id, call.name(), Scope::outer)) {
      return {call.name(), std::move(*value), WireScope::global};
    }
  }
  throw NotFound("'" + owner.id + "' has no variable '" + call.name() + "'" +
                 (scope == WireScope::unstated ? "" : " in that scope"));
}

Response get_variable(const Call& call, const Owner& owner) {
  const WireVariable variable = named_variable(call, owner);
  return json_reply(write_variable(variable.name, variable.value, variable.scope, owner.url));
}

Response get_data(const Call& call, const Owner& owner) {
  return binary_reply(call.name(), named_variable(call, owner).value);
}

/// True for {name, value}, which as a plain object would set two variables that nobody meant.
bool is_one_variable(const Json& body) {
  constexpr auto members = std::to_array<std::string_view>({"name", "value", "type", "scope", "valueUrl"});
  return body["name"].kind() == Json::Kind::string && body.find("value") != nullptr &&
         std::ranges::all_of(body.members(),
                             [&](const auto& given) { return std::ranges::count(members, given.first); });
}

/// An account that may only call is a program, whose writes are the process's own work and are not audited.
template <class Edit>
void edit_variables(const Call& call, Edit edit) {
  if (!call.may_read) return edit(call.engine.runtime());
  Repairs audited = repairs_for(call);
  edit(audited);
}

void remove_variables(const Call& call, const Owner& owner, const std::vector<std::string>& names, Scope scope) {
  edit_variables(call, [&](auto& service) { service.remove_variables(owner.id, names, scope); });
}

/// Returns them as they are to be shown.
Json::Array store(const Call& call, const Owner& owner, std::vector<WireVariable> given, WriteMode mode) {
  if (given.empty()) throw InvalidArgument("the body holds no variable");
  const WireScope unstated = or_local(scope_parameter(call));
  const auto scope_of = [&](const WireVariable& one) {
    return one.scope == WireScope::unstated ? unstated : one.scope;
  };
  const WireScope scope = scope_of(given.front());
  Variables variables;
  Json::Array shown;
  for (WireVariable& variable : given) {
    if (scope_of(variable) != scope) throw InvalidArgument("all variables of one call must have the same scope");
    shown.push_back(write_variable(variable.name, variable.value, scope, owner.url));
    variables.insert_or_assign(std::move(variable.name), std::move(variable.value));
  }
  edit_variables(call,
                 [&](auto& service) { service.set_variables(owner.id, variables, owner.write_scope(scope), mode); });
  return shown;
}

Json store_one(const Call& call, const Owner& owner, WireVariable variable, WriteMode mode) {
  std::vector<WireVariable> one;
  one.push_back(std::move(variable));
  return std::move(store(call, owner, std::move(one), mode).front());
}

template <WriteMode Mode>
Response set_variables(const Call& call, const Owner& owner) {
  if (call.request.is_form()) {
    return json_reply(store_one(call, owner, read_variable(call.request.read_form(), {}), Mode), 201);
  }
  const Json body = call.read_json();
  if (is_one_variable(body)) throw InvalidArgument("put the variable in an array: [{\"name\": ..., \"value\": ...}]");
  return json_reply(store(call, owner, read_variables("variables", body), Mode), 201);
}

Response update_variable(const Call& call, const Owner& owner) {
  WireVariable variable =
      call.request.is_form() ? read_variable(call.request.read_form(), call.name()) : read_variable(call.read_json());
  if (variable.name != call.name()) {
    throw InvalidArgument("the body names the variable '" + variable.name + "', and the URL '" + call.name() + "'");
  }
  return json_reply(store_one(call, owner, std::move(variable), WriteMode::update));
}

Response delete_variable(const Call& call, const Owner& owner) {
  remove_variables(call, owner, {call.name()}, owner.write_scope(scope_parameter(call)));
  return empty_reply();
}

Response delete_variables(const Call& call, const Owner& owner) {
  if (scope_parameter(call) == WireScope::global) throw InvalidArgument("delete global variables one by one, by name");
  std::vector<std::string> names;
  for (const auto& variable : call.engine.runtime().variables(owner.id, Scope::local)) names.push_back(variable.first);
  if (!names.empty()) remove_variables(call, owner, names, Scope::local);
  return empty_reply();
}

/// Flowable leaves these writes to a job. Here they are done at once, which a caller cannot tell from a quick job.
template <Response (*Write)(const Call&, const Owner&), int Status>
Response without_body(const Call& call, const Owner& owner) {
  Write(call, owner);
  return empty_reply(Status);
}

struct OwnerRoute {
  std::string_view method;
  const char* pattern;
  Response (*answer)(const Call&, const Owner&);
  Access access;
  Operation operation;
};

std::vector<OwnerRoute> owner_routes() {
  return {
      {"GET",
       "variables",
       list_variables,
       Access::read,
       {"list{}Variables", "List the variables of {}", "200:Variable[]"}},
      {"POST",
       "variables",
       set_variables<WriteMode::create>,
       Access::call,
       {"create{}Variables", "Create variables on {}", "201:Variable[]", "Variables"}},
      {"PUT",
       "variables",
       set_variables<WriteMode::create_or_update>,
       Access::call,
       {"set{}Variables", "Create or overwrite variables on {}", "201:Variable[]", "Variables"}},
      {"DELETE",
       "variables",
       delete_variables,
       Access::call,
       {"delete{}Variables", "Delete the local variables of {}", "204"}},
      {"GET",
       "variables/{name}",
       get_variable,
       Access::read,
       {"get{}Variable", "Get a variable of {}", "200:Variable"}},
      {"PUT",
       "variables/{name}",
       update_variable,
       Access::call,
       {"update{}Variable", "Overwrite a variable of {}", "200:Variable", "Variable"}},
      {"DELETE",
       "variables/{name}",
       delete_variable,
       Access::call,
       {"delete{}Variable", "Delete a variable of {}", "204"}},
      {"GET",
       "variables/{name}/data",
       get_data,
       Access::read,
       {"get{}VariableData", "Get the bytes of a binary variable of {}", "200:binary"}},
      {"POST",
       "variables-async",
       without_body<set_variables<WriteMode::create>, 201>,
       Access::call,
       {"create{}VariablesAsync", "Create variables on {}, with no reply body", "201", "Variables"}},
      {"PUT",
       "variables-async",
       without_body<set_variables<WriteMode::create_or_update>, 201>,
       Access::call,
       {"set{}VariablesAsync", "Create or overwrite variables on {}, with no reply body", "201", "Variables"}},
      {"PUT",
       "variables-async/{name}",
       without_body<update_variable, 204>,
       Access::call,
       {"update{}VariableAsync", "Overwrite a variable of {}, with no reply body", "204", "Variable"}},
  };
}

}  // namespace

Response binary_reply(const std::string& name, const Value& value) {
  if (value.type() != Type::bytes) throw NotFound("the variable '" + name + "' is not binary, so it has no data");
  return file_reply(value.text(), "application/octet-stream");
}

Routes variable_routes() {
  Routes routes;
  const auto add_under = [&](const std::string& collection, Owner (*owner_of)(const Call&), const char* name,
                             const char* noun) {
    for (const OwnerRoute& route : owner_routes()) {
      routes.push_back({route.method, collection + "/{id}/" + route.pattern,
                        [owner_of, answer = route.answer](const Call& call) { return answer(call, owner_of(call)); },
                        route.access, for_collection(route.operation, name, noun)});
      routes.back().operation.parameters = "scope:local|global";
    }
  };
  add_under(paths::instances, instance_owner, "Instance", "an instance");
  add_under(paths::executions, execution_owner, "Execution", "an execution");
  return routes;
}

}  // namespace sluice::rest
