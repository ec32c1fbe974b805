#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::rest::http {

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// The pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The decoded segments of a path. It is split first, so a segment may hold a slash. Throws InvalidArgument for a bad
/// escape or text that is not UTF-8.
std::vector<std::string> parse_path(std::string_view path);
/// The decoded parameters of a query string, in order. Throws as `parse_path` does.
Parameters parse_query(std::string_view query);

/// Appends text as one path segment.
void append_segment(std::string& url, std::string_view text);

/// True for a host name or address with an optional port, which is safe to put in a URL.
bool is_authority(std::string_view text);

}  // namespace sluice::rest::http
