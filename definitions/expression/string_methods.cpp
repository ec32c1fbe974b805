// The methods of Java's String. Lengths and places count Unicode characters.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

#include "definitions/expression/methods.hpp"
#include "definitions/expression/regex.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view self(const Call& call) { return call.self().text(); }
int length(std::string_view content) { return static_cast<int>(text::length(content)); }

/// The bytes in the first `count` characters, or in all if there are fewer.
std::size_t offset_of(std::string_view content, std::int64_t count) {
  std::size_t offset = 0;
  for (; count > 0 && offset < content.size(); --count) offset += text::character_size(content.substr(offset));
  return offset;
}

Operand slice(std::string_view content, std::int64_t begin, std::int64_t end) {
  if (begin < 0 || begin > end || end > length(content)) {
    throw InvalidArgument(fmt::format("the range {} to {} is outside {}, which has {} characters", begin, end,
                                      text::quote(content), length(content)));
  }
  content.remove_prefix(offset_of(content, begin));
  return Value(content.substr(0, offset_of(content, end - begin)));
}

Operand substring(Call& call) {
  return slice(self(call), call.integer(0), call.has(1) ? call.integer(1) : length(self(call)));
}

Operand character_at(Call& call) {
  const std::int64_t place = call.value(0).get<int>();
  return slice(self(call), place, place + 1);
}

Operand place_of(std::string_view content, std::size_t offset) {
  return offset == npos ? -1 : length(content.substr(0, offset));
}

Operand first_index_of(Call& call) {
  const std::size_t from = call.has(1) ? offset_of(self(call), call.integer(1)) : 0;
  return place_of(self(call), text::find(self(call), call.text(0), from));
}

Operand last_index_of(Call& call) {
  const std::string part = call.text(0);
  const std::size_t from_end =
      text::find(std::string(self(call).rbegin(), self(call).rend()), std::string(part.rbegin(), part.rend()));
  return place_of(self(call), from_end == npos ? npos : self(call).size() - from_end - part.size());
}

Operand replace(Call& call) {
  const std::string target = call.text(0);
  const std::string replacement = call.text(1);
  std::string_view rest = self(call);
  std::string result;
  for (auto at = text::find(rest, target); at != npos; at = text::find(rest, target)) {
    text::append(result, rest.substr(0, at));
    text::append(result, replacement);
    rest.remove_prefix(at + target.size());
    if (!target.empty()) continue;
    // An empty target matches before each character and at the end.
    if (rest.empty()) break;
    result += rest.substr(0, offset_of(rest, 1));
    rest.remove_prefix(offset_of(rest, 1));
  }
  return std::move(result.append(rest));
}

Operand repeat(Call& call) {
  const std::int64_t count = call.integer(0);
  if (count < 0) throw InvalidArgument(fmt::format("a string cannot be repeated {} times", count));
  std::string result;
  for (std::int64_t done = 0; done < count && !self(call).empty(); ++done) text::append(result, self(call));
  return result;
}

Operand equals_ignoring_case(Call& call) {
  const auto folded = [](std::string_view content) { return text::to_lower(text::to_upper(content)); };
  return !is_null(call.arguments.front()) && folded(self(call)) == folded(call.text(0));
}

template <bool All>
Operand replace_matches(Call& call) {
  return regex::replace(self(call), call.text(0), call.text(1), All);
}

Operand split(Call& call) { return to_list(regex::split(self(call), call.text(0), call.has(1) ? call.integer(1) : 0)); }
Operand trim(Call& call) { return Value(text::trim(self(call))); }

constexpr auto of_string = std::to_array<Method>({
    {"equalsIgnoreCase", {1}, equals_ignoring_case},
    {"concat", {1}, [](Call& call) -> Operand { return call.self().text() + call.text(0); }},
    {"contains", {1}, [](Call& call) -> Operand { return text::find(self(call), call.text(0)) != npos; }},
    {"startsWith", {1}, [](Call& call) -> Operand { return self(call).starts_with(call.text(0)); }},
    {"endsWith", {1}, [](Call& call) -> Operand { return self(call).ends_with(call.text(0)); }},
    {"length", {0}, [](Call& call) -> Operand { return length(self(call)); }},
    {"isEmpty", {0}, [](Call& call) -> Operand { return self(call).empty(); }},
    {"isBlank", {0}, [](Call& call) -> Operand { return text::trim(self(call)).empty(); }},
    {"substring", {1, 2}, substring},
    {"charAt", {1}, character_at},
    {"indexOf", {1, 2}, first_index_of},
    {"lastIndexOf", {1}, last_index_of},
    {"trim", {0}, trim},
    {"strip", {0}, trim},
    {"toUpperCase", {0}, [](Call& call) -> Operand { return text::to_upper(self(call)); }},
    {"toLowerCase", {0}, [](Call& call) -> Operand { return text::to_lower(self(call)); }},
    {"repeat", {1}, repeat},
    {"replace", {2}, replace},
    {"replaceAll", {2}, replace_matches<true>},
    {"replaceFirst", {2}, replace_matches<false>},
    {"matches", {1}, [](Call& call) -> Operand { return regex::matches(self(call), call.text(0)); }},
    {"split", {1, 2}, split},
    {"getBytes", {0}, [](Call& call) -> Operand { return Value::bytes(call.self().text()); }},
});

}  // namespace

Methods string_methods() { return of_string; }

}  // namespace sluice::definitions::juel
