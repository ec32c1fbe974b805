// The methods of Java's Number, BigInteger and BigDecimal, which here serve every number.
#include <algorithm>
#include <array>
#include <cmath>

#include "definitions/expression/decimal.hpp"
#include "definitions/expression/methods.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/values/numeral.hpp"

namespace sluice::definitions::juel {
namespace {

template <Operator Op>
Operand arithmetic(Call& call) {
  return operate(Op, call.self(), call.value(0));
}

template <Type Target>
Operand truncate(Call& call) {
  return Value::parse(Target, decimal::round(call.self(), 0, "DOWN").text());
}

int sign(const Value& number) { return sign_of(natural_order(number, 0)); }

template <Operator Op>
Operand extreme(Call& call) {
  const Value other = to_number(call.value(0));
  return satisfies(Op, natural_order(other, call.self())) ? other : call.self();
}

/// A RoundingMode's name, or the number of one of BigDecimal's ROUND_ constants.
std::string rounding_mode(const Call& call, std::size_t at) {
  constexpr std::array modes{"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"};
  if (!call.has(at)) return modes.back();
  std::string given = call.text(at);
  const std::int64_t number = read_integer(given).value_or(-1);
  return number >= 0 && number < std::ssize(modes) ? modes.at(static_cast<std::size_t>(number)) : given;
}

Operand set_scale(Call& call) { return decimal::round(call.self(), call.integer(0), rounding_mode(call, 1)); }

Operand divide(Call& call) {
  const Value& dividend = call.self();
  const Value divisor = call.value(0);
  if (call.has(2)) return decimal::divide(dividend, divisor, call.integer(1), rounding_mode(call, 2));
  if (call.has(1)) return decimal::divide(dividend, divisor, decimal::scale(dividend), rounding_mode(call, 1));
  if (dividend.type() == Type::big_integer) {
    return Value::parse(Type::big_integer, decimal::divide(dividend, divisor, 0, "DOWN").text());
  }
  // The exact quotient, at the difference of the scales if that holds it.
  const Value exact =
      decimal::strip_zeros(decimal::divide(dividend, divisor, Numeral::max_exponent / 2, "UNNECESSARY"));
  const std::int64_t scale = std::max(decimal::scale(exact), decimal::scale(dividend) - decimal::scale(divisor));
  return decimal::round(exact, scale, "UNNECESSARY");
}

Operand to_double(Call& call) { return call.self().get<double>(); }

constexpr auto of_number = std::to_array<Method>({
    {"shortValue", {0}, truncate<Type::int16>},
    {"intValue", {0}, truncate<Type::int32>},
    {"longValue", {0}, truncate<Type::int64>},
    {"toBigInteger", {0}, truncate<Type::big_integer>},
    {"doubleValue", {0}, to_double},
    {"floatValue", {0}, to_double},
    {"isNaN", {0}, [](Call& call) -> Operand { return std::isnan(call.self().get<double>()); }},
    {"isInfinite", {0}, [](Call& call) -> Operand { return std::isinf(call.self().get<double>()); }},
    {"add", {1}, arithmetic<Operator::add>},
    {"subtract", {1}, arithmetic<Operator::subtract>},
    {"multiply", {1}, arithmetic<Operator::multiply>},
    {"divide", {1, 3}, divide},
    {"negate", {0}, [](Call& call) -> Operand { return negate(call.self()); }},
    {"abs", {0}, [](Call& call) -> Operand { return sign(call.self()) < 0 ? negate(call.self()) : call.self(); }},
    {"signum", {0}, [](Call& call) -> Operand { return sign(call.self()); }},
    {"min", {1}, extreme<Operator::less>},
    {"max", {1}, extreme<Operator::greater>},
    {"scale", {0}, [](Call& call) -> Operand { return static_cast<int>(decimal::scale(call.self())); }},
    {"setScale", {1, 2}, set_scale},
    {"stripTrailingZeros", {0}, [](Call& call) -> Operand { return decimal::strip_zeros(call.self()); }},
    {"toPlainString", {0}, [](Call& call) -> Operand { return decimal::plain_text(call.self()); }},
});

}  // namespace

Methods number_methods() { return of_number; }

}  // namespace sluice::definitions::juel
