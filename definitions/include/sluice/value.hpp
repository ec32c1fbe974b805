#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <sluice/json.hpp>
#include <sluice/time.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sluice {

/// A variable's type. The numbers are stored in databases: never change one.
enum class Type : std::uint8_t {
  null = 0,
  boolean = 1,
  int16 = 2,
  int32 = 3,
  int64 = 4,
  float64 = 5,
  big_integer = 6,
  decimal = 7,
  string = 8,
  date = 9,
  instant = 10,
  local_date = 11,
  local_date_time = 12,
  uuid = 13,
  json = 14,
  bytes = 15,
};

/// Flowable's name for a type: "null", "boolean", "short", "integer", "long", "double", "bigInteger", "bigDecimal",
/// "string", "date", "instant", "localDate", "localDateTime", "uuid", "json" or "binary".
std::string_view type_name(Type type);
std::optional<Type> type_named(std::string_view name);

bool is_utf8(std::string_view text);
/// `text` cut to at most `limit` bytes between two characters, with bytes that are not UTF-8 replaced.
std::string printable(std::string_view text, std::size_t limit);

/// True if `given` is not `known`, but differs from it only in case and by two edits, or by one if `known` has fewer
/// than five letters.
bool is_near_miss(std::string_view given, std::string_view known);

/// A typed value, which is stored and read back exactly.
class Value {
 public:
  /// The largest text or byte string that a variable holds.
  static constexpr std::size_t max_size = std::size_t{64} << 20U;

  Value() = default;
  Value(std::nullptr_t) {}
  Value(bool value) : type_(Type::boolean), bits_(value ? 1 : 0) {}
  /// `short` and `int` keep their width. An unsigned value past int64's range becomes a big integer.
  template <std::integral Integer>
  Value(Integer value) {
    if (std::in_range<std::int64_t>(value)) {
      constexpr std::size_t width = sizeof(Integer) * (std::is_signed_v<Integer> ? 1 : 2);
      type_ = width <= 2 ? Type::int16 : (width <= 4 ? Type::int32 : Type::int64);
      bits_ = static_cast<std::int64_t>(value);
    } else {
      *this = parse(Type::big_integer, std::to_string(value));
    }
  }
  Value(double value);
  /// Throws InvalidArgument unless it is UTF-8 within max_size.
  Value(std::string value);
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  /// A date. Throws InvalidArgument unless it is in the years 0000 to 9999.
  Value(Time value);
  /// An object or array is of type json. A scalar takes its own type; a number takes the first of int32, int64 and
  /// big integer that holds it, or float64 if it has a fraction or exponent, or decimal if a double would lose digits.
  Value(const Json& value);
  Value(const nlohmann::json& value);

  static Value bytes(std::string content);
  /// An exact decimal such as "1.10". It has at most 1,000 digits, as a big integer does, and an exponent within
  /// ±1,000.
  static Value decimal(std::string_view digits) { return parse(Type::decimal, digits); }
  /// Reads the text form of any type. Throws InvalidArgument if it is malformed or out of the type's range.
  static Value parse(Type type, std::string_view text);

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }

  /// T is bool, an integer type, double, std::string, Time, Json or nlohmann::json. Throws InvalidArgument if the value
  /// is of another kind or does not fit. Each type but null, booleans and machine numbers can be read as a string.
  template <class T>
  T get() const {
    if constexpr (std::is_same_v<T, bool>) {
      return to_boolean();
    } else if constexpr (std::is_integral_v<T>) {
      const std::int64_t number = to_integer();
      if (!std::in_range<T>(number)) throw_out_of_range();
      return static_cast<T>(number);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(to_double());
    } else if constexpr (std::is_same_v<T, std::string>) {
      return to_text();
    } else if constexpr (std::is_same_v<T, Time>) {
      return to_time();
    } else if constexpr (std::is_same_v<T, Json>) {
      return to_json();
    } else {
      return T::parse(to_json().dump());
    }
  }

  /// The text form, which `parse` reads back. Null is empty and bytes are Base64.
  std::string to_string() const;
  /// As plain JSON: every kind of number is a number, dates are ISO 8601 strings and bytes are a Base64 string.
  Json to_json() const;

  /// Equal if both the type and the content are.
  bool operator==(const Value&) const = default;

  // The stored form: booleans, integers, doubles (their bit pattern) and dates (milliseconds since 1970) are in `bits`,
  // everything else is in `text`. `from_parts` checks nothing.
  std::int64_t bits() const { return bits_; }
  const std::string& text() const { return text_; }
  static Value from_parts(Type type, std::int64_t bits, std::string text);

 private:
  bool to_boolean() const;
  std::int64_t to_integer() const;
  double to_double() const;
  std::string to_text() const;
  Time to_time() const;
  [[noreturn]] void throw_out_of_range() const;

  Type type_ = Type::null;
  std::int64_t bits_ = 0;
  std::string text_;
};

std::ostream& operator<<(std::ostream& out, const Value& value);

using Variables = std::map<std::string, Value, std::less<>>;

/// One variable for each member of a JSON object. Throws InvalidArgument for anything but an object.
Variables to_variables(const Json& object);
/// A plain JSON object with one member for each variable.
Json to_json(const Variables& variables);

}  // namespace sluice
