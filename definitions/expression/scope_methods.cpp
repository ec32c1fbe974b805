// The methods of an execution or task, and of the map of its variables.
#include <array>

#include "definitions/expression/methods.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

const Scope& scope(const Call& call) { return std::get<Scope>(call.receiver); }
const Variables& map(const Call& call) { return *std::get<VariableMap>(call.receiver); }

template <Reach Where>
Operand get_in(Call& call) {
  return call.evaluation.variable(scope(call), call.text(0), Where).value_or(Operand());
}

template <Reach Where>
Operand has_in(Call& call) {
  return call.evaluation.ask(scope(call), &Context::find, call.text(0), Where).has_value();
}

template <Reach Where>
Operand set(Call& call) {
  call.evaluation.ask(scope(call), &Context::set, call.text(0), call.value(1), Where);
  return {};
}

template <Reach Where>
Operand set_all(Call& call) {
  const auto* given = std::get_if<VariableMap>(&call.arguments.front());
  for (const auto& [name, value] : given != nullptr ? **given : to_variables(call.value(0).to_json())) {
    call.evaluation.ask(scope(call), &Context::set, name, value, Where);
  }
  return {};
}

template <Reach Where>
Operand remove_in(Call& call) {
  call.evaluation.ask(scope(call), &Context::remove, call.text(0), Where);
  return {};
}

template <Reach Where>
Operand all(Call& call) {
  return std::make_shared<const Variables>(call.evaluation.ask(scope(call), &Context::all, Where));
}

Operand names_of(const Variables& variables) {
  Json::Array names;
  for (const auto& entry : variables) names.emplace_back(entry.first);
  return to_list(std::move(names));
}

template <Reach Where>
Operand names_in(Call& call) {
  return names_of(call.evaluation.ask(scope(call), &Context::all, Where));
}

Operand parent(Call& call) { return to_operand(call.evaluation.ask(scope(call), &Context::parent)); }

Operand process_instance(Call& call) {
  Scope top = scope(call);
  while (auto above = call.evaluation.ask(top, &Context::parent)) top = std::move(above);
  return top;
}

Operand map_entry(Call& call) {
  const auto found = map(call).find(call.text(0));
  return found == map(call).end() ? Operand() : to_operand(found->second);
}

using enum Reach;

constexpr auto of_scope = std::to_array<Method>({
    {"getVariable", {1}, get_in<visible>},
    {"getVariableLocal", {1}, get_in<local>},
    {"getTransientVariable", {1}, get_in<transient>},
    {"getTransientVariableLocal", {1}, get_in<transient_local>},
    {"setVariable", {2}, set<visible>},
    {"setVariableLocal", {2}, set<local>},
    {"setTransientVariable", {2}, set<transient>},
    {"setTransientVariableLocal", {2}, set<transient_local>},
    {"hasVariable", {1}, has_in<visible>},
    {"hasVariableLocal", {1}, has_in<local>},
    {"removeVariable", {1}, remove_in<visible>},
    {"removeVariableLocal", {1}, remove_in<local>},
    {"removeTransientVariable", {1}, remove_in<transient>},
    {"removeTransientVariableLocal", {1}, remove_in<transient_local>},
    {"getVariables", {0}, all<visible>},
    {"getVariablesLocal", {0}, all<local>},
    {"getTransientVariables", {0}, all<transient>},
    {"getTransientVariablesLocal", {0}, all<transient_local>},
    {"setVariables", {1}, set_all<visible>},
    {"setVariablesLocal", {1}, set_all<local>},
    {"getVariableNames", {0}, names_in<visible>},
    {"getVariableNamesLocal", {0}, names_in<local>},
    {"getParent", {0}, parent},
    {"getProcessInstance", {0}, process_instance},
});

constexpr auto of_map = std::to_array<Method>({
    {"get", {1}, map_entry},
    {"containsKey", {1}, [](Call& call) -> Operand { return map(call).contains(call.text(0)); }},
    {"size", {0}, [](Call& call) -> Operand { return static_cast<int>(map(call).size()); }},
    {"isEmpty", {0}, [](Call& call) -> Operand { return map(call).empty(); }},
    {"keySet", {0}, [](Call& call) { return names_of(map(call)); }},
});

/// `businessKey` for `getBusinessKey`; empty unless `method` starts with `verb`.
std::string property_after(std::string_view verb, std::string_view method) {
  std::string property(method.starts_with(verb) ? method.substr(verb.size()) : "");
  if (!property.empty()) property.front() = text::lower(property.front());
  return property;
}

}  // namespace

Methods scope_methods() { return of_scope; }
Methods variable_map_methods() { return of_map; }

std::optional<Operand> call_accessor(Call& call, std::string_view name) {
  if (call.arguments.empty()) {
    const std::string property = property_after(name.starts_with("is") ? "is" : "get", name);
    if (auto value = call.evaluation.ask(scope(call), &Context::property, property)) {
      return to_operand(std::move(*value));
    }
  } else if (call.arguments.size() == 1) {
    const std::string property = property_after("set", name);
    if (call.evaluation.ask(scope(call), &Context::set_property, property, call.value(0))) return Operand();
  }
  return std::nullopt;
}

}  // namespace sluice::definitions::juel
