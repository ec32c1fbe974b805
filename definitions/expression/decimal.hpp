// Exact arithmetic on numbers of any type. Each is read from its text form, so the double 0.1 counts as 0.1.
#pragma once

#include <compare>
#include <cstdint>
#include <sluice/value.hpp>
#include <string>
#include <string_view>

#include "definitions/expression/tree.hpp"

namespace sluice::definitions::juel::decimal {

/// The scale of the result is as in Java's BigDecimal. A quotient has the dividend's scale and is rounded half up.
Value calculate(Operator op, const Value& left, const Value& right);
std::strong_ordering compare(const Value& left, const Value& right);

/// The number of digits after the point, which is negative for 1E+3.
std::int64_t scale(const Value& number);
/// Rounded to `scale` digits after the point. `mode` is the name of a Java RoundingMode.
Value round(const Value& number, std::int64_t scale, std::string_view mode);
Value divide(const Value& dividend, const Value& divisor, std::int64_t scale, std::string_view mode);
Value strip_zeros(const Value& number);
/// With no exponent.
std::string plain_text(const Value& number);

}  // namespace sluice::definitions::juel::decimal
