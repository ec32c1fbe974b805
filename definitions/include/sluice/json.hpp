#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace sluice {

/// A JSON document that keeps the order of members and the digits of numbers, so it is written as it was read.
class Json {
 public:
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };
  using Member = std::pair<std::string, Json>;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  static constexpr std::size_t max_depth = 200;
  static constexpr std::size_t max_values = 2'000'000;

  Json() = default;
  Json(std::nullptr_t) {}
  Json(bool value);
  template <std::integral Integer>
  Json(Integer value) : Json(Kind::number, std::to_string(value)) {}
  /// NaN and the infinities, which JSON lacks, become the strings "NaN", "Infinity" and "-Infinity".
  Json(double value);
  Json(std::string value) : Json(Kind::string, std::move(value)) {}
  Json(std::string_view value) : Json(std::string(value)) {}
  Json(const char* value) : Json(std::string(value)) {}
  Json(Array items) : kind_(Kind::array), content_(std::move(items)) {}
  /// The names must differ.
  Json(Object members) : kind_(Kind::object), content_(std::move(members)) {}

  /// Throws InvalidArgument, with the position, for bad JSON or a document past the limits. Of two members with one
  /// name, the last value wins.
  static Json parse(std::string_view text);
  /// A number with exactly these digits, which must be a JSON number.
  static Json number(std::string digits) { return {Kind::number, std::move(digits)}; }

  Kind kind() const { return kind_; }
  /// "a string", "an array" and so on, for messages.
  std::string_view kind_name() const;
  bool is_null() const { return kind_ == Kind::null; }

  // These throw InvalidArgument for another kind.

  /// A string's content, a number's digits, or "true" or "false".
  const std::string& text() const;
  bool boolean() const;
  const Array& items() const;
  Array& items();
  const Object& members() const;
  Object& members();
  /// Replaces or appends a member.
  void set(std::string name, Json value);

  /// The member with this name; nullptr if there is none, or if this is not an object.
  const Json* find(std::string_view name) const;
  /// The member with this name, or a null.
  const Json& operator[](std::string_view name) const;

  /// On one line, or indented by two spaces. Bytes that are not UTF-8 become U+FFFD.
  std::string dump(bool indented = false) const;

  bool operator==(const Json&) const = default;

 private:
  Json(Kind kind, std::string text) : kind_(kind), content_(std::move(text)) {}

  Kind kind_ = Kind::null;
  std::variant<std::string, Array, Object> content_;
};

}  // namespace sluice
