#include "definitions/expression/functions.hpp"

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

#include "definitions/expression/encodings.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

/// Null unless the variable is a JSON array.
const Json::Array* items(const Call& call) {
  const auto* node = std::get_if<JsonNode>(&call.receiver);
  return node != nullptr && node->get().kind() == Json::Kind::array ? &node->get().items() : nullptr;
}

bool has_no_items(const Call& call) {
  return items(call) != nullptr ? items(call)->empty() : is_nothing(call.subject());
}

Operand not_equals(Call& call) { return !is_null(call.receiver) && !same(call.subject(), call.value(0)); }

template <Operator Op>
Operand compare(Call& call) {
  const Value other = call.value(0);
  return !is_null(call.receiver) && !other.is_null() && satisfies(Op, natural_order(call.subject(), other));
}

bool occurs(const Call& call, const Value& wanted) {
  if (items(call) != nullptr) return index_of(*items(call), wanted) >= 0;
  const auto* value = std::get_if<Value>(&call.receiver);
  return value != nullptr && value->type() == Type::string && !wanted.is_null() &&
         text::find(value->text(), wanted.to_string()) != std::string_view::npos;
}

template <bool All>
Operand contains(Call& call) {
  for (std::size_t at = 0; call.has(at); ++at) {
    if (occurs(call, call.value(at)) != All) return !All;
  }
  return All;
}

Operand base64(Call& call) {
  const Value value = call.subject();
  if (value.is_null()) return {};
  if (value.type() == Type::string || value.type() == Type::bytes) return text::to_base64(value.text());
  throw InvalidArgument("expected a string or bytes, but found " + describe(value));
}

Operand format_date(Call& call) {
  const Value value = call.subject();
  if (value.is_null()) return {};
  if (is_temporal(value.type()) || value.type() == Type::string) {
    return Value::parse(Type::instant, value.to_string()).text();
  }
  throw InvalidArgument("expected a date, but found " + describe(value));
}

Operand get_task(Call& call) {
  return to_operand(call.evaluation.ask(call.evaluation.scope(), &Context::find_task, call.subject().to_string()));
}

template <FieldPart::Encoding How>
Operand encoded(Call& call) {
  return Value(encode(call.subject(), How));
}

constexpr auto variable_functions = std::to_array<Function>({
    {"get", {1}, [](Call& call) { return call.receiver; }},
    {"getOrDefault", {2}, [](Call& call) { return is_null(call.receiver) ? call.arguments.front() : call.receiver; }},
    {"exists exist", {1}, [](Call& call) -> Operand { return !is_null(call.receiver); }},
    {"isEmpty empty", {1}, [](Call& call) -> Operand { return has_no_items(call); }},
    {"isNotEmpty notEmpty", {1}, [](Call& call) -> Operand { return !has_no_items(call); }},
    {"equals eq", {2}, [](Call& call) -> Operand { return same(call.subject(), call.value(0)); }},
    {"notEquals ne", {2}, not_equals},
    {"lowerThan lessThan lt", {2}, compare<Operator::less>},
    {"lowerThanOrEquals lessThanOrEquals lte", {2}, compare<Operator::less_or_equal>},
    {"greaterThan gt", {2}, compare<Operator::greater>},
    {"greaterThanOrEquals gte", {2}, compare<Operator::greater_or_equal>},
    {"contains", {2, Arity::any}, contains<true>},
    {"containsAny", {2, Arity::any}, contains<false>},
    {"base64", {1}, base64},
});
constexpr std::array date_functions{Function{"format", {1}, format_date, false}};
constexpr std::array task_functions{Function{"get", {1}, get_task, false}};
constexpr std::array url_functions{Function{"encode", {1}, encoded<FieldPart::Encoding::url>, false}};
constexpr std::array json_functions{Function{"encode", {1}, encoded<FieldPart::Encoding::json>, false}};
constexpr std::array secret_functions{Function{"get", {1}, [](Call&) -> Operand { return Value(secret_mask); }}};

std::span<const Function> functions_under(std::string_view prefix) {
  if (prefix == "vars" || prefix == "var" || prefix == "variables") return variable_functions;
  if (prefix == "date") return date_functions;
  if (prefix == "task") return task_functions;
  if (prefix == "url") return url_functions;
  if (prefix == "json") return json_functions;
  if (prefix == "secret") return secret_functions;
  return {};
}

}  // namespace

const Function* find_function(std::string_view prefix, std::string_view name) {
  for (const Function& function : functions_under(prefix)) {
    if (std::ranges::contains(text::split(function.names, ' '), name)) return &function;
  }
  return nullptr;
}

}  // namespace sluice::definitions::juel
