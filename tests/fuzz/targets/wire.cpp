// Text from a caller, read as JSON and as variables and filters in the wire form, or else as a value's text form.
#include "rest/api/wire_variables.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace rest;

/// The first byte chooses the type.
void check_text_form(std::string_view input) {
  if (input.empty()) return;
  const auto type = static_cast<Type>(static_cast<unsigned char>(input.front()) % (static_cast<int>(Type::bytes) + 1));
  Value value;
  if (accepts<InvalidArgument>([&] { value = Value::parse(type, input.substr(1)); })) check_value(value);
}

void check_variable(const WireVariable& variable) {
  check_value(variable.value);
  // A plain object can have such a member, which the engine refuses.
  if (variable.name.empty()) return;
  const std::string sent = write_variable(variable.name, variable.value, variable.scope, "http://host/1").dump();
  const WireVariable again = read_variable(Json::parse(sent));
  require(again.name == variable.name && again.value == variable.value && again.scope == variable.scope,
          "a variable comes back from its wire form", sent);
}

}  // namespace

void fuzz_wire(std::string_view input) {
  Json json;
  if (!accepts<InvalidArgument>([&] { json = Json::parse(input); })) return check_text_form(input);
  for (const bool indented : {false, true}) require(Json::parse(json.dump(indented)) == json, "JSON comes back");

  std::vector<WireVariable> variables;
  accepts<InvalidArgument>([&] { variables = read_variables("variables", json); });
  for (const WireVariable& variable : variables) check_variable(variable);

  std::vector<VariableFilter> filters;
  accepts<InvalidArgument>([&] { filters = read_variable_filters("variables", json); });
  for (const VariableFilter& filter : filters) check_value(filter.value);
}

}  // namespace sluice::fuzz
