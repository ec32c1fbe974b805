#include "rest/http/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/detail/characters.hpp>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

namespace sluice::rest::http {
namespace {

constexpr std::size_t max_authority_size = 260;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool fits_ipv6(char c) { return detail::is_unreserved(c) || c == ':'; }

/// A path is not quoted in errors, since it may hold a callback's ticket.
std::string decode(std::string_view text, bool in_query) {
  const auto place = [&] { return in_query ? fmt::format("'{}' in the URL", text) : "the URL's path"; };
  auto decoded = detail::percent_decoded(text, in_query ? ' ' : '+');
  if (decoded.has_stray_percent) throw InvalidArgument(place() + " has a bad escape; write a percent sign as %25");
  if (!is_utf8(decoded.bytes)) throw InvalidArgument(place() + " is not UTF-8");
  return std::move(decoded.bytes);
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  pieces.reserve(8);
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

std::vector<std::string> parse_path(std::string_view path) {
  const auto pieces = split(path, '/');
  std::vector<std::string> segments;
  segments.reserve(pieces.size());
  for (const std::string_view piece : pieces) segments.push_back(decode(piece, false));
  return segments;
}

Parameters parse_query(std::string_view query) {
  Parameters parameters;
  if (query.empty()) return parameters;
  for (const std::string_view piece : split(query, '&')) {
    const std::string_view name = piece.substr(0, piece.find('='));
    parameters.emplace_back(decode(name, true), decode(piece.substr(std::min(name.size() + 1, piece.size())), true));
  }
  return parameters;
}

void append_segment(std::string& url, std::string_view text) { detail::append_percent_encoded(url, text, ":"); }

bool is_authority(std::string_view text) {
  if (text.size() > max_authority_size) return false;
  std::string_view host = text;
  if (const auto colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    if (!std::ranges::all_of(text.substr(colon + 1), is_digit)) return false;
    host = text.substr(0, colon);
  }
  if (host.size() > 2 && host.starts_with('[') && host.ends_with(']')) {
    return std::ranges::all_of(host.substr(1, host.size() - 2), fits_ipv6);
  }
  return !host.empty() && std::ranges::all_of(host, detail::is_unreserved);
}

}  // namespace sluice::rest::http
