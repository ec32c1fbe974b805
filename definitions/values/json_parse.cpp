// Everything that needs the whole of nlohmann_json, which is slow to compile.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sluice/error.hpp>
#include <sluice/json.hpp>
#include <sluice/value.hpp>
#include <unordered_map>

#include "definitions/values/json_limits.hpp"

namespace sluice {
namespace {

/// The parser refuses a number that overflows its floating type. This one holds every decimal within our limits.
using WideJson =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, long double>;

/// Leaves each name in its first place, with its last value. `first_place(i)` is the first place, at most `i`,
/// that has the name of member `i`.
template <class FirstPlace>
void merge_duplicates(Json::Object& members, FirstPlace first_place) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < members.size(); ++at) {
    if (at != kept) members[kept] = std::move(members[at]);
    const std::size_t first = first_place(kept);
    if (first == kept) {
      ++kept;
    } else {
      members[first].second = std::move(members[kept].second);
    }
  }
  members.erase(members.begin() + static_cast<std::ptrdiff_t>(kept), members.end());
}

void merge_duplicates(Json::Object& members) {
  constexpr std::size_t few = 32;
  if (members.size() <= few) {
    merge_duplicates(members, [&](std::size_t at) {
      return static_cast<std::size_t>(std::ranges::find(members, members[at].first, &Json::Member::first) -
                                      members.begin());
    });
  } else {
    std::unordered_map<std::string_view, std::size_t> places(members.size());
    merge_duplicates(members, [&](std::size_t at) { return places.try_emplace(members[at].first, at).first->second; });
  }
}

/// Receives the SAX events.
class Builder {
 public:
  Json finish() { return std::move(root_); }

  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  /// Only numbers with a minus arrive here.
  bool number_integer(std::int64_t value) { return add(value == 0 ? Json::number("-0") : Json(value)); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(long double /*value*/, std::string digits) {
    // The lexer puts the C locale's decimal point in the place of the full stop.
    if (const auto point = digits.find_first_not_of("0123456789+-eE"); point != std::string::npos) digits[point] = '.';
    return add(Json::number(std::move(digits)));
  }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const WideJson::binary_t& /*value*/) { return false; }

  bool start_array(std::size_t /*size*/) { return open(Json::Array()); }
  bool start_object(std::size_t /*size*/) { return open(Json::Object()); }
  bool key(const std::string& name) {
    open_.back().members().emplace_back(name, Json());
    return true;
  }
  bool end_array() { return close(); }
  bool end_object() {
    merge_duplicates(open_.back().members());
    return close();
  }

  static bool parse_error(std::size_t position, const std::string& /*token*/, const WideJson::exception& error) {
    // The text reads "[json.exception.ID] parse error at line 1, column 2: CAUSE", or has only the cause after the id.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    if (cause.starts_with("parse error")) cause.remove_prefix(cause.find(": ") + 2);
    throw InvalidArgument(fmt::format("bad JSON at byte {}: {}", position, printable(cause, 200)));
  }

 private:
  bool add(Json value) {
    definitions::check_json_values(++values_);
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().kind() == Json::Kind::array) {
      open_.back().items().push_back(std::move(value));
    } else {
      open_.back().members().back().second = std::move(value);
    }
    return true;
  }

  bool open(Json container) {
    open_.push_back(std::move(container));
    definitions::check_json_depth(open_.size());
    return true;
  }

  bool close() {
    Json container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  Json root_;
  std::vector<Json> open_;
  std::size_t values_ = 0;
};

Json convert(const nlohmann::json& source, std::size_t depth) {
  if (source.is_null()) return {};
  if (source.is_boolean()) return source.get<bool>();
  if (source.is_number_unsigned()) return source.get<std::uint64_t>();
  if (source.is_number_integer()) return source.get<std::int64_t>();
  if (source.is_number_float()) return source.get<double>();
  if (source.is_string()) return source.get_ref<const std::string&>();
  if (!source.is_structured()) throw InvalidArgument(fmt::format("a {} value is not JSON", source.type_name()));

  definitions::check_json_depth(depth);
  if (source.is_array()) {
    Json::Array items;
    items.reserve(source.size());
    for (const auto& item : source) items.push_back(convert(item, depth + 1));
    return items;
  }
  Json::Object members;
  members.reserve(source.size());
  for (const auto& member : source.items()) members.emplace_back(member.key(), convert(member.value(), depth + 1));
  return members;
}

}  // namespace

Json Json::parse(std::string_view text) {
  // The lexer would take it for the end of the input.
  if (const auto at = text.find('\0'); at != std::string_view::npos) {
    throw InvalidArgument(fmt::format("bad JSON at byte {}: a NUL byte", at + 1));
  }
  Builder builder;
  WideJson::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.finish();
}

Value::Value(const nlohmann::json& value)
    : Value(value.is_number_float() ? Value(value.get<double>()) : Value(convert(value, 1))) {}

}  // namespace sluice
