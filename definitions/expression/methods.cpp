#include "definitions/expression/methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

#include "definitions/expression/operators.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

Operand compare_to(Call& call) { return sign_of(natural_order(call.subject(), call.value(0))); }

constexpr auto common_methods = std::to_array<Method>({
    {"equals", {1}, [](Call& call) -> Operand { return same(call.subject(), call.value(0)); }},
    {"toString", {0}, [](Call& call) -> Operand { return call.subject().to_string(); }},
    {"compareTo", {1}, compare_to},
});

constexpr auto boolean_methods = std::to_array<Method>({
    {"booleanValue", {0}, [](Call& call) { return call.receiver; }},
});

Methods methods_of(const Operand& receiver) {
  if (std::holds_alternative<JsonNode>(receiver)) return json_methods();
  if (std::holds_alternative<Scope>(receiver)) return scope_methods();
  if (std::holds_alternative<VariableMap>(receiver)) return variable_map_methods();
  const Type type = std::get<Value>(receiver).type();
  if (type == Type::string) return string_methods();
  if (type == Type::boolean) return boolean_methods;
  if (is_number(type)) return number_methods();
  return is_temporal(type) ? date_methods() : Methods();
}

std::optional<Operand> call_from(Methods methods, Call& call, std::string_view name) {
  const auto method = std::ranges::find(methods, name, &Method::name);
  if (method == methods.end()) return std::nullopt;
  const std::size_t count = call.arguments.size();
  if (!method->arity.allows(count)) throw InvalidArgument(method->arity.complaint(name, count));
  return method->run(call);
}

std::optional<Operand> try_method(Call& call, std::string_view name) {
  // An item of a JSON array stands in for an item of a Java list, so a leaf has its value's methods first.
  if (const auto* node = std::get_if<JsonNode>(&call.receiver); node != nullptr && !node->is_container()) {
    Call on_value{call.evaluation, call.subject(), call.arguments};
    if (auto result = call_from(methods_of(on_value.receiver), on_value, name)) return result;
  }
  if (auto result = call_from(methods_of(call.receiver), call, name)) return result;
  if (auto result = call_from(common_methods, call, name)) return result;
  return std::holds_alternative<Scope>(call.receiver) ? call_accessor(call, name) : std::nullopt;
}

[[noreturn]] void fail_missing(const Call& call, std::string_view what, std::string_view name) {
  const std::string owner =
      std::holds_alternative<Scope>(call.receiver) ? "the execution or task" : describe(call.subject());
  throw InvalidArgument(fmt::format("{} has no {} {}", owner, what, text::quote(name)));
}

}  // namespace

std::string Arity::complaint(std::string_view name, std::size_t count) const {
  if (least == most) return fmt::format("{} takes {} argument{}, not {}", name, least, least == 1 ? "" : "s", count);
  if (most == any) return fmt::format("{} takes at least {} arguments, not {}", name, least, count);
  return fmt::format("{} takes {} to {} arguments, not {}", name, least, most, count);
}

std::int64_t Call::integer(std::size_t at) const { return to_long(value(at)); }

Operand call_method(Call& call, std::string_view name) {
  if (auto result = try_method(call, name)) return std::move(*result);
  fail_missing(call, "method", name);
}

Operand read_member(Evaluation& evaluation, Operand base, const Value& key) {
  if (const auto* node = std::get_if<JsonNode>(&base)) return read_json_member(*node, key);
  Call call{evaluation, std::move(base), {}};
  if (std::holds_alternative<VariableMap>(call.receiver)) {
    call.arguments.push_back(to_operand(key));
    return call_method(call, "get");
  }
  std::string property = key.to_string();
  if (!property.empty()) property.front() = text::upper(property.front());
  for (const char* verb : {"get", "is"}) {
    if (auto result = try_method(call, verb + property)) return std::move(*result);
  }
  fail_missing(call, "property", key.to_string());
}

}  // namespace sluice::definitions::juel
