#include "persistence/queries/variable_condition.hpp"

#include <fmt/core.h>

#include <array>

#include "definitions/expression/operators.hpp"
#include "definitions/values/text.hpp"
#include "persistence/queries/like.hpp"

namespace sluice::persistence {
namespace {

namespace juel = definitions::juel;
using definitions::text::to_lower;

bool is_for_strings(Is operation) { return operation >= Is::equal_ignoring_case; }
bool is_ordering(Is operation) { return operation >= Is::less && operation <= Is::at_least; }
bool ignores_case(Is operation) { return is_for_strings(operation) && operation != Is::like; }

VariableFilter parse(std::string_view condition) {
  // A sign comes before those that it starts with.
  constexpr auto signs = std::to_array<std::pair<std::string_view, Is>>({{"!=", Is::not_equal},
                                                                         {"<=", Is::at_most},
                                                                         {">=", Is::at_least},
                                                                         {"=", Is::equal},
                                                                         {"<", Is::less},
                                                                         {">", Is::greater},
                                                                         {"~", Is::like}});
  const std::size_t at = std::min(condition.find_first_of("!<>=~"), condition.size());
  for (const auto& [sign, operation] : signs) {
    if (at == 0 || !condition.substr(at).starts_with(sign)) continue;
    return {std::string(condition.substr(0, at)), operation, condition.substr(at + sign.size())};
  }
  throw InvalidArgument(fmt::format("filter variable: '{}' is not a name, one of = != < <= > >= ~, and a value",
                                    printable(condition, 60)));
}

void check(const VariableFilter& filter) {
  const Type type = filter.value.type();
  if (filter.name.empty() && filter.operation != Is::equal) throw InvalidArgument("only 'equals' may have no name");
  if (is_for_strings(filter.operation) && type != Type::string) {
    throw InvalidArgument("a pattern, or a comparison that ignores case, needs a string");
  }
  if (is_ordering(filter.operation) && type != Type::string && !juel::is_number(type) && !juel::is_temporal(type)) {
    throw InvalidArgument(fmt::format("values of type {} have no order", type_name(type)));
  }
  if (filter.operation == Is::like || filter.operation == Is::like_ignoring_case) check_pattern(filter.value.text());
}

std::partial_ordering order_of(const Value& left, const Value& right) {
  const auto both = [&](auto test) { return test(left.type()) && test(right.type()); };
  if (both([](Type type) { return type == Type::string; })) return left.text() <=> right.text();
  const bool are_moments = both([](Type type) { return type == Type::date || type == Type::instant; });
  const bool have_order =
      both(juel::is_number) || are_moments || (both(juel::is_temporal) && left.type() == right.type());
  return have_order ? juel::natural_order(left, right) : std::partial_ordering::unordered;
}

}  // namespace

std::vector<VariableCondition> VariableCondition::of(const Criteria& criteria) {
  std::vector<VariableCondition> conditions;
  conditions.reserve(criteria.variables.size());
  for (const VariableFilter& filter : criteria.variables) conditions.push_back({filter, false});
  for (const auto& [name, value] : criteria.filters) {
    if (name == filter_name) conditions.push_back({parse(value.to_string()), true});
  }
  return conditions;
}

VariableCondition::VariableCondition(VariableFilter filter, bool is_untyped)
    : filter_(std::move(filter)), is_untyped_(is_untyped) {
  try {
    check(filter_);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("the filter on the variable '{}': {}", printable(name(), 60), error.what()));
  }
  if (ignores_case(filter_.operation)) filter_.value = to_lower(filter_.value.text());
}

Value VariableCondition::operand_for(Type type) const {
  // JSON has no other way to write a date or a UUID than as a string.
  const bool is_written_as_string = juel::is_temporal(type) || type == Type::uuid;
  if (filter_.value.type() != Type::string || type == Type::null || !(is_untyped_ || is_written_as_string)) {
    return filter_.value;
  }
  try {
    return juel::is_number(type) ? Value(Json::parse(filter_.value.text())) : Value::parse(type, filter_.value.text());
  } catch (const InvalidArgument&) {
    return filter_.value;
  }
}

std::vector<Value> VariableCondition::sought() const {
  std::vector<Value> values;
  for (int type = 0; filter_.operation == Is::equal && type <= static_cast<int>(Type::bytes); ++type) {
    values.push_back(operand_for(static_cast<Type>(type)));
  }
  return values;
}

bool VariableCondition::accepts_text(const std::string& text) const {
  const std::string& wanted = filter_.value.text();
  if (filter_.operation == Is::like) return is_like(text, wanted);
  if (filter_.operation == Is::like_ignoring_case) return is_like(to_lower(text), wanted);
  return (to_lower(text) == wanted) == (filter_.operation == Is::equal_ignoring_case);
}

bool VariableCondition::accepts(const Value& variable) const {
  const Is operation = filter_.operation;
  if (is_for_strings(operation)) return variable.type() == Type::string && accepts_text(variable.text());
  const Value operand = operand_for(variable.type());
  if (!is_ordering(operation)) return juel::same(variable, operand) == (operation == Is::equal);
  const std::partial_ordering order = order_of(variable, operand);
  if (std::is_eq(order)) return operation == Is::at_most || operation == Is::at_least;
  return operation == Is::less || operation == Is::at_most ? std::is_lt(order) : std::is_gt(order);
}

}  // namespace sluice::persistence
