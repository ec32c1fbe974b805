#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ostream>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

#include "definitions/time/iso8601.hpp"
#include "definitions/values/json_limits.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice {
namespace {

namespace text = definitions::text;
using definitions::Numeral;

constexpr std::array<std::string_view, 16> type_names{
    "null",   "boolean", "short",   "integer",   "long",          "double", "bigInteger", "bigDecimal",
    "string", "date",    "instant", "localDate", "localDateTime", "uuid",   "json",       "binary"};

std::string within_size(std::string content) {
  if (content.size() <= Value::max_size) return content;
  throw InvalidArgument(
      fmt::format("a value of {} bytes is past the limit of {} MiB", content.size(), Value::max_size >> 20U));
}

void check_utf8(std::string_view content) {
  if (!is_utf8(content))
    throw InvalidArgument(text::quote(content) + " is not UTF-8: convert it, or store it as bytes");
}

/// Refuses a document that could not be read back as it is. Returns the number of its values.
std::size_t check_document(const Json& json, std::size_t depth) {
  std::size_t count = 1;
  if (json.kind() == Json::Kind::string) {
    check_utf8(json.text());
  } else if (json.kind() == Json::Kind::array) {
    definitions::check_json_depth(depth);
    for (const Json& item : json.items()) count += check_document(item, depth + 1);
  } else if (json.kind() == Json::Kind::object) {
    definitions::check_json_depth(depth);
    for (const auto& [name, member] : json.members()) {
      check_utf8(name);
      count += check_document(member, depth + 1);
    }
  }
  definitions::check_json_values(count);
  return count;
}

Value from_json_number(const std::string& digits) {
  if (const auto integer = definitions::read_integer(digits)) {
    return std::in_range<std::int32_t>(*integer) ? Value(static_cast<std::int32_t>(*integer)) : Value(*integer);
  }
  const auto written = Numeral::read(digits);
  if (written && written->is_integer()) return Value::parse(Type::big_integer, digits);
  if (const auto number = definitions::read_double(digits); number && written) {
    const std::string shortest = definitions::format_double(*number);
    const auto kept = Numeral::read(shortest);
    if (kept && kept->significant_digits() == written->significant_digits()) return *number;
  }
  return Value::decimal(digits);
}

[[noreturn]] void refuse(Type type, std::string_view content, std::string_view expected) {
  throw InvalidArgument(
      fmt::format("{} is not a valid {}: expected {}", text::quote(content), type_name(type), expected));
}

template <class Integer>
Value parse_integer(Type type, std::string_view content) {
  const auto number = definitions::read_integer(content);
  if (number && std::in_range<Integer>(*number)) return static_cast<Integer>(*number);
  using Limits = std::numeric_limits<Integer>;
  refuse(type, content, fmt::format("a whole number from {} to {}", Limits::min(), Limits::max()));
}

std::string parse_big_integer(std::string_view content) {
  auto numeral = Numeral::read(content);
  if (!numeral || !numeral->is_integer() || !numeral->within_limits()) {
    refuse(Type::big_integer, content, fmt::format("a whole number of at most {} digits", Numeral::max_digits));
  }
  return numeral->whole.empty() ? "0" : numeral->to_json();
}

std::string parse_decimal(std::string_view content) {
  const auto numeral = Numeral::read(content);
  if (numeral && numeral->within_limits()) return numeral->to_json();
  refuse(Type::decimal, content,
         fmt::format("a number of at most {0} digits, with an exponent from -{1} to {1}", Numeral::max_digits,
                     Numeral::max_exponent));
}

std::string parse_uuid(std::string_view content) {
  const auto fits = [](char c, char shape) {
    return shape == '-' ? c == '-' : text::is_digit(c) || (c >= 'a' && c <= 'f');
  };
  constexpr std::string_view example = "123e4567-e89b-12d3-a456-426614174000";
  if (!std::ranges::equal(content, example, fits, text::lower)) {
    refuse(Type::uuid, content, fmt::format("one like {}", example));
  }
  std::string uuid(content);
  std::ranges::transform(uuid, uuid.begin(), text::lower);
  return uuid;
}

std::string parse_temporal(Type type, std::string_view content) {
  const auto read = definitions::DateTime::parse(content);
  if (type == Type::instant) return read.in_utc().format_instant();
  if (read.offset) refuse(type, content, "no offset from UTC");
  if (type == Type::local_date_time) return read.format_local();
  if (read.has_time) refuse(type, content, "a date with no time, such as 2025-03-01");
  return read.format_date();
}

[[noreturn]] void wrong_type(const Value& value, std::string_view expected) {
  throw InvalidArgument(fmt::format("expected {}, but the value is of type {}", expected, type_name(value.type())));
}

bool is_machine_integer(Type type) { return type == Type::int16 || type == Type::int32 || type == Type::int64; }

}  // namespace

std::string_view type_name(Type type) { return type_names.at(static_cast<std::size_t>(type)); }

std::optional<Type> type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) return std::nullopt;
  return static_cast<Type>(found - type_names.begin());
}

Value::Value(double value) : type_(Type::float64), bits_(std::bit_cast<std::int64_t>(value)) {}

Value::Value(std::string value) : type_(Type::string), text_(within_size(std::move(value))) { check_utf8(text_); }

Value::Value(Time value) : type_(Type::date), bits_(value.time_since_epoch().count()) {
  definitions::DateTime::of(value).check_year();
}

Value::Value(const Json& value) {
  switch (value.kind()) {
    case Json::Kind::null:
      break;
    case Json::Kind::boolean:
      *this = value.boolean();
      break;
    case Json::Kind::number:
      *this = from_json_number(value.text());
      break;
    case Json::Kind::string:
      *this = value.text();
      break;
    case Json::Kind::array:
    case Json::Kind::object:
      check_document(value, 1);
      *this = from_parts(Type::json, 0, within_size(value.dump()));
      break;
  }
}

Value Value::bytes(std::string content) { return from_parts(Type::bytes, 0, within_size(std::move(content))); }

Value Value::from_parts(Type type, std::int64_t bits, std::string text) {
  Value value;
  value.type_ = type;
  value.bits_ = bits;
  value.text_ = std::move(text);
  return value;
}

Value Value::parse(Type type, std::string_view text) {
  switch (type) {
    case Type::null:
      if (!text.empty()) refuse(type, text, "nothing");
      return {};
    case Type::boolean:
      if (text != "true" && text != "false") refuse(type, text, "true or false");
      return text == "true";
    case Type::int16:
      return parse_integer<std::int16_t>(type, text);
    case Type::int32:
      return parse_integer<std::int32_t>(type, text);
    case Type::int64:
      return parse_integer<std::int64_t>(type, text);
    case Type::float64:
      if (const auto number = definitions::read_double(text)) return *number;
      refuse(type, text, "a number within a double's range");
    case Type::big_integer:
      return from_parts(type, 0, parse_big_integer(text));
    case Type::decimal:
      return from_parts(type, 0, parse_decimal(text));
    case Type::string:
      return text;
    case Type::date:
      return parse_time(text);
    case Type::instant:
    case Type::local_date:
    case Type::local_date_time:
      return from_parts(type, 0, parse_temporal(type, text));
    case Type::uuid:
      return from_parts(type, 0, parse_uuid(text));
    case Type::json:
      return Json::parse(text);
    case Type::bytes:
      if (auto content = definitions::text::from_base64(text)) return bytes(std::move(*content));
      refuse(type, text, "Base64");
  }
  throw InvalidArgument(fmt::format("{} is not the number of a type", static_cast<int>(type)));
}

std::string Value::to_string() const {
  if (is_machine_integer(type_)) return std::to_string(bits_);
  switch (type_) {
    case Type::boolean:
      return bits_ != 0 ? "true" : "false";
    case Type::float64:
      return definitions::format_double(to_double());
    case Type::date:
      return definitions::DateTime::of(to_time()).format_instant();
    case Type::bytes:
      return definitions::text::to_base64(text_);
    default:
      return text_;
  }
}

Json Value::to_json() const {
  if (is_machine_integer(type_)) return bits_;
  switch (type_) {
    case Type::null:
      return {};
    case Type::boolean:
      return bits_ != 0;
    case Type::float64:
      return to_double();
    case Type::big_integer:
    case Type::decimal:
      return Json::number(text_);
    case Type::json:
      return Json::parse(text_);
    default:
      return to_string();
  }
}

bool Value::to_boolean() const {
  if (type_ != Type::boolean) wrong_type(*this, "a boolean");
  return bits_ != 0;
}

std::int64_t Value::to_integer() const {
  if (is_machine_integer(type_)) return bits_;
  if (type_ != Type::big_integer) wrong_type(*this, "an integer");
  if (const auto number = definitions::read_integer(text_)) return *number;
  throw_out_of_range();
}

double Value::to_double() const {
  if (type_ == Type::float64) return std::bit_cast<double>(bits_);
  if (is_machine_integer(type_)) return static_cast<double>(bits_);
  if (type_ != Type::big_integer && type_ != Type::decimal) wrong_type(*this, "a number");
  if (const auto number = definitions::read_double(text_)) return *number;
  throw_out_of_range();
}

std::string Value::to_text() const {
  if (type_ <= Type::float64) wrong_type(*this, "a string");
  return type_ == Type::bytes ? text_ : to_string();
}

Time Value::to_time() const {
  if (type_ == Type::date) return Time(Duration(bits_));
  if (type_ != Type::instant) wrong_type(*this, "a date or an instant");
  return parse_time(text_);
}

void Value::throw_out_of_range() const {
  throw InvalidArgument(definitions::text::quote(to_string()) + " does not fit the type that it is read as");
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  return out << (value.is_null() ? "null" : value.to_string());
}

Variables to_variables(const Json& object) {
  if (object.kind() != Json::Kind::object) {
    throw InvalidArgument(fmt::format("variables must be a JSON object, not {}", object.kind_name()));
  }
  Variables variables;
  for (const auto& [name, member] : object.members()) variables.insert_or_assign(name, Value(member));
  return variables;
}

Json to_json(const Variables& variables) {
  Json::Object members;
  members.reserve(variables.size());
  for (const auto& [name, value] : variables) members.emplace_back(name, value.to_json());
  return members;
}

}  // namespace sluice
