#include "definitions/expression/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sluice/error.hpp>

#include "definitions/expression/decimal.hpp"
#include "definitions/time/iso8601.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

bool either(Type type, const Value& left, const Value& right) { return left.type() == type || right.type() == type; }

/// Beside a decimal, a string keeps all of its digits.
Value to_number_beside(const Value& value, const Value& other) {
  const bool exact = other.type() == Type::decimal && value.type() == Type::string && Numeral::read(value.text());
  return exact ? Value::decimal(value.text()) : to_number(value);
}

double calculate_doubles(Operator op, double left, double right) {
  if (op == Operator::add) return left + right;
  if (op == Operator::subtract) return left - right;
  if (op == Operator::multiply) return left * right;
  return op == Operator::divide ? left / right : std::fmod(left, right);
}

/// Nothing on overflow.
std::optional<std::int64_t> calculate_longs(Operator op, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (op == Operator::add && __builtin_add_overflow(left, right, &result)) return std::nullopt;
  if (op == Operator::subtract && __builtin_sub_overflow(left, right, &result)) return std::nullopt;
  if (op == Operator::multiply && __builtin_mul_overflow(left, right, &result)) return std::nullopt;
  if (op == Operator::remainder) {
    if (right == 0) throw InvalidArgument("division by zero");
    // The lowest long divided by -1 would trap.
    if (right != -1) result = left % right;
  }
  return result;
}

Value calculate(Operator op, const Value& left, const Value& right) {
  const bool has_decimal = either(Type::decimal, left, right);
  const bool has_big_integer = either(Type::big_integer, left, right);
  if (op == Operator::divide ? has_decimal || has_big_integer : has_decimal && op != Operator::remainder) {
    return decimal::calculate(op, left, right);
  }
  if (op == Operator::divide || has_decimal || either(Type::float64, left, right)) {
    return calculate_doubles(op, left.get<double>(), right.get<double>());
  }
  if (!has_big_integer) {
    if (const auto result = calculate_longs(op, left.bits(), right.bits())) return *result;
  }
  return Value::parse(Type::big_integer, decimal::calculate(op, left, right).text());
}

std::partial_ordering compare_numbers(const Value& left, const Value& right) {
  if (either(Type::decimal, left, right)) return decimal::compare(left, right);
  if (either(Type::float64, left, right)) return left.get<double>() <=> right.get<double>();
  if (either(Type::big_integer, left, right)) return decimal::compare(left, right);
  return left.bits() <=> right.bits();
}

std::partial_ordering compare_as_numbers(const Value& left, const Value& right) {
  return compare_numbers(to_number_beside(left, right), to_number_beside(right, left));
}

bool are_moments(const Value& left, const Value& right) {
  const auto is_moment = [](Type type) { return type == Type::date || type == Type::instant; };
  return is_moment(left.type()) && is_moment(right.type());
}

/// The order of an object's members does not matter.
bool same_json(const Json& left, const Json& right) {
  if (left.kind() != right.kind()) return false;
  if (left.kind() == Json::Kind::number) return same(left, right);
  if (left.kind() == Json::Kind::array) return std::ranges::equal(left.items(), right.items(), same_json);
  if (left.kind() != Json::Kind::object) return left == right;

  std::map<std::string_view, const Json*> others;
  for (const auto& [name, member] : right.members()) others.emplace(name, &member);
  return left.members().size() == others.size() && std::ranges::all_of(left.members(), [&](const Json::Member& member) {
           const auto other = others.find(member.first);
           return other != others.end() && same_json(member.second, *other->second);
         });
}

bool equal(const Value& left, const Value& right) {
  if (left.type() == Type::string && right.type() == Type::string) return left.text() == right.text();
  if (either(Type::null, left, right)) return left.type() == right.type();
  if (is_number(left.type()) || is_number(right.type())) return std::is_eq(compare_as_numbers(left, right));
  if (either(Type::boolean, left, right)) return to_boolean(left) == to_boolean(right);
  if (either(Type::string, left, right)) return left.to_string() == right.to_string();
  return same(left, right);
}

std::partial_ordering order(const Value& left, const Value& right) {
  if (either(Type::null, left, right)) {
    return left.type() == right.type() ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
  }
  if (is_number(left.type()) || is_number(right.type())) return compare_as_numbers(left, right);
  if (either(Type::string, left, right)) return left.to_string() <=> right.to_string();
  return natural_order(left, right);
}

}  // namespace

std::string describe(const Value& value) {
  if (value.is_null()) return "null";
  if (value.type() == Type::bytes) return "a binary value";
  return fmt::format("the {} {}", type_name(value.type()), text::quote(value.to_string(), 60));
}

bool to_boolean(const Value& value) {
  if (value.type() == Type::boolean || value.is_null()) return value.bits() != 0;
  if (value.type() == Type::string) return text::same_letters(value.text(), "true");
  throw InvalidArgument("expected a boolean, but found " + describe(value));
}

Value to_number(const Value& value) {
  if (is_number(value.type())) return value;
  if (is_nothing(value)) return std::int64_t{0};
  if (value.type() == Type::string) {
    if (const auto integer = read_integer(value.text())) return *integer;
    if (const auto numeral = Numeral::read(value.text())) {
      return Value::parse(numeral->is_integer() ? Type::big_integer : Type::float64, value.text());
    }
  }
  throw InvalidArgument("expected a number, but found " + describe(value));
}

std::int64_t to_long(const Value& value) {
  const Value number = to_number(value);
  if (number.type() <= Type::int64) return number.bits();
  return Value::parse(Type::int64, decimal::round(number, 0, "DOWN").text()).bits();
}

Value operate(Operator op, const Value& left, const Value& right) {
  if (op == Operator::equal || op == Operator::not_equal) return equal(left, right) == (op == Operator::equal);
  if (op >= Operator::less) return satisfies(op, order(left, right));
  return calculate(op, to_number_beside(left, right), to_number_beside(right, left));
}

Value negate(const Value& value) {
  const Value number = to_number(value);
  if (number.type() == Type::float64) return -number.get<double>();
  Value result = calculate(Operator::multiply, number, -1);
  if (number.type() == Type::int16 && std::in_range<std::int16_t>(result.bits())) return result.get<std::int16_t>();
  if (number.type() == Type::int32 && std::in_range<std::int32_t>(result.bits())) return result.get<std::int32_t>();
  return result;
}

bool same(const Value& left, const Value& right) {
  if ((is_number(left.type()) && is_number(right.type())) || are_moments(left, right)) {
    return std::is_eq(natural_order(left, right));
  }
  if (left == right) return true;
  return left.type() == Type::json && right.type() == Type::json && same_json(left.to_json(), right.to_json());
}

std::partial_ordering natural_order(const Value& left, const Value& right) {
  if (is_number(left.type()) && is_number(right.type())) return compare_numbers(left, right);
  const bool alike = left.type() == right.type();
  if (are_moments(left, right) || (alike && is_temporal(left.type()))) {
    const DateTime a = DateTime::parse(left.to_string());
    const DateTime b = DateTime::parse(right.to_string());
    return a.civil == b.civil ? a.fraction <=> b.fraction : (a.civil - b.civil) <=> 0;
  }
  if (alike && left.type() == Type::boolean) return left.bits() <=> right.bits();
  if (alike && (left.type() == Type::string || left.type() == Type::uuid)) return left.text() <=> right.text();
  throw InvalidArgument(fmt::format("{} cannot be compared with {}", describe(left), describe(right)));
}

bool satisfies(Operator op, std::partial_ordering order) {
  if (op == Operator::less) return std::is_lt(order);
  if (op == Operator::less_or_equal) return std::is_lteq(order);
  return op == Operator::greater ? std::is_gt(order) : std::is_gteq(order);
}

int index_of(const Json::Array& items, const Value& wanted) {
  const Json json = wanted.to_json();
  const auto found = std::ranges::find_if(items, [&](const Json& item) { return same_json(item, json); });
  return found == items.end() ? -1 : static_cast<int>(found - items.begin());
}

}  // namespace sluice::definitions::juel
