// Reads the JSON objects that callers send, in the body of a request or a line of the command's batch file.
#pragma once

#include <algorithm>
#include <sluice/error.hpp>
#include <sluice/json.hpp>
#include <span>
#include <string>
#include <string_view>

namespace sluice::detail {

/// A string's content or a number's digits. `name` is for the InvalidArgument that any other kind is.
inline const std::string& text_of(std::string_view name, const Json& value) {
  if (value.kind() == Json::Kind::string || value.kind() == Json::Kind::number) return value.text();
  throw InvalidArgument(std::string("'").append(name).append("' must be a string, not ").append(value.kind_name()));
}

/// The name of the first member that is none of `known`, or null.
inline const std::string* unknown_member(const Json& object, std::span<const std::string_view> known) {
  for (const auto& [name, value] : object.members()) {
    if (!std::ranges::contains(known, name)) return &name;
  }
  return nullptr;
}

}  // namespace sluice::detail
