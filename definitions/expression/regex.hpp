// Java's String operations on regular expressions, in RE2's syntax.
#pragma once

#include <cstdint>
#include <sluice/json.hpp>
#include <string>
#include <string_view>

namespace sluice::definitions::juel::regex {

bool matches(std::string_view subject, const std::string& pattern);
/// A positive `limit` is the most pieces; with 0, empty pieces at the end are dropped.
Json::Array split(std::string_view subject, const std::string& pattern, std::int64_t limit);
/// In `replacement`, `$0` to `$9` are groups, and a backslash makes the next character literal.
std::string replace(std::string_view subject, const std::string& pattern, std::string_view replacement, bool all);

}  // namespace sluice::definitions::juel::regex
