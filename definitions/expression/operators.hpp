// The operators and the coercions that they apply.
#pragma once

#include <compare>
#include <cstdint>
#include <sluice/value.hpp>
#include <string>

#include "definitions/expression/tree.hpp"

namespace sluice::definitions::juel {

inline bool is_number(Type type) { return type >= Type::int16 && type <= Type::decimal; }
inline bool is_temporal(Type type) { return type >= Type::date && type <= Type::local_date_time; }
/// Null or "".
inline bool is_nothing(const Value& value) {
  return value.is_null() || (value.type() == Type::string && value.text().empty());
}

/// "the string 'abc'", for messages.
std::string describe(const Value& value);

bool to_boolean(const Value& value);
Value to_number(const Value& value);
/// Drops a fraction, and fails for a number that does not fit.
std::int64_t to_long(const Value& value);

/// Any operator but the two that short-circuit.
Value operate(Operator op, const Value& left, const Value& right);
Value negate(const Value& value);

/// With no coercion: numbers are equal by amount, and anything else must be of the same kind.
bool same(const Value& left, const Value& right);
/// Likewise. Fails for values that have no order between them.
std::partial_ordering natural_order(const Value& left, const Value& right);
/// As Java gives an order: -1, 0 or 1.
inline int sign_of(std::partial_ordering order) { return order < 0 ? -1 : static_cast<int>(order > 0); }
/// Whether `order` satisfies one of the four relational operators.
bool satisfies(Operator op, std::partial_ordering order);

/// The place of the first item that is the same as `wanted`, or -1.
int index_of(const Json::Array& items, const Value& wanted);

}  // namespace sluice::definitions::juel
