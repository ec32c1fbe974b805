#include "definitions/expression/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <sluice/error.hpp>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel::decimal {
namespace {

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int_backend<>, mp::et_off>;

/// units * 10^-scale
struct Decimal {
  Integer units;
  std::int64_t scale = 0;

  /// The units at a scale that is no smaller.
  Integer at(std::int64_t finer) const {
    return finer == scale ? units : units * mp::pow(Integer(10), static_cast<unsigned>(finer - scale));
  }
};

Decimal read(const Value& number) {
  const std::string content = number.to_string();
  const auto numeral = Numeral::read(content);
  if (!numeral || !numeral->within_limits()) {
    throw InvalidArgument(text::quote(content) + " is not a number that a bigDecimal can hold");
  }
  // Boost reads digits after a leading zero as octal.
  std::string digits = std::string(numeral->whole).append(numeral->fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  const Integer units = digits.empty() ? Integer(0) : Integer(digits);
  return {numeral->negative ? -units : units, std::ssize(numeral->fraction) - numeral->exponent};
}

std::string format_plain(const Decimal& number) {
  const std::int64_t scale = std::max<std::int64_t>(number.scale, 0);
  std::string digits = mp::abs(number.at(scale)).str();
  if (const auto places = static_cast<std::size_t>(scale); places > 0) {
    if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
    digits.insert(digits.size() - places, ".");
  }
  return number.units < 0 ? "-" + digits : digits;
}

/// Laid out as Java does.
Value write(const Decimal& number) {
  const std::int64_t more_digits = std::ssize(mp::abs(number.units).str()) - 1;
  const std::int64_t exponent = more_digits - number.scale;
  if (number.scale >= 0 && exponent >= -6) return Value::decimal(format_plain(number));
  return Value::decimal(fmt::format("{}E{:+}", format_plain({number.units, more_digits}), exponent));
}

/// Whether an inexact quotient moves away from zero. `half` compares the remainder with half of the divisor.
bool rounds_away(std::string_view mode, bool negative, int half, bool odd) {
  if (mode == "UP" || mode == "DOWN") return mode == "UP";
  if (mode == "CEILING" || mode == "FLOOR") return negative == (mode == "FLOOR");
  if (mode == "HALF_UP") return half >= 0;
  if (mode == "HALF_DOWN") return half > 0;
  if (mode == "HALF_EVEN") return half > 0 || (half == 0 && odd);
  if (mode == "UNNECESSARY") throw InvalidArgument("the result needs rounding; pass a mode such as 'HALF_UP'");
  throw InvalidArgument(text::quote(mode) +
                        " is not a rounding mode: use UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN or HALF_EVEN");
}

void check_divisor(const Decimal& divisor) {
  if (divisor.units == 0) throw InvalidArgument("division by zero");
}

Decimal quotient(const Decimal& dividend, const Decimal& divisor, std::int64_t scale, std::string_view mode) {
  check_divisor(divisor);
  const std::int64_t common = std::max(dividend.scale - scale, divisor.scale);
  const Integer top = mp::abs(dividend.at(common + scale));
  const Integer bottom = mp::abs(divisor.at(common));
  const bool negative = (dividend.units < 0) != (divisor.units < 0);
  Integer units = top / bottom;
  const Integer rest = top % bottom;
  if (rest != 0 && rounds_away(mode, negative, (rest * 2).compare(bottom), mp::bit_test(units, 0))) ++units;
  return {negative ? -units : units, scale};
}

}  // namespace

Value calculate(Operator op, const Value& left, const Value& right) {
  const Decimal a = read(left);
  const Decimal b = read(right);
  if (op == Operator::multiply) return write({a.units * b.units, a.scale + b.scale});
  if (op == Operator::divide) return write(quotient(a, b, a.scale, "HALF_UP"));
  const std::int64_t scale = std::max(a.scale, b.scale);
  if (op == Operator::add) return write({a.at(scale) + b.at(scale), scale});
  if (op == Operator::subtract) return write({a.at(scale) - b.at(scale), scale});
  check_divisor(b);
  return write({a.at(scale) % b.at(scale), scale});
}

std::strong_ordering compare(const Value& left, const Value& right) {
  const Decimal a = read(left);
  const Decimal b = read(right);
  const std::int64_t scale = std::max(a.scale, b.scale);
  return a.at(scale).compare(b.at(scale)) <=> 0;
}

std::int64_t scale(const Value& number) { return read(number).scale; }

Value round(const Value& number, std::int64_t scale, std::string_view mode) { return divide(number, 1, scale, mode); }

Value divide(const Value& dividend, const Value& divisor, std::int64_t scale, std::string_view mode) {
  if (scale < -Numeral::max_exponent || scale > Numeral::max_exponent) {
    throw InvalidArgument(fmt::format("the scale {0} is outside -{1} to {1}", scale, Numeral::max_exponent));
  }
  return write(quotient(read(dividend), read(divisor), scale, mode));
}

Value strip_zeros(const Value& number) {
  Decimal result = read(number);
  if (result.units == 0) return write({});
  for (; result.units % 10 == 0; --result.scale) result.units /= 10;
  return write(result);
}

std::string plain_text(const Value& number) { return format_plain(read(number)); }

}  // namespace sluice::definitions::juel::decimal
