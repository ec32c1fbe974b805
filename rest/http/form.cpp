// cpp-httplib's own reader knows one spelling of a boundary and of a part's name, and clients in Java and .NET use
// others.
#include "rest/http/form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rest/http/fields.hpp"

namespace sluice::rest::http {
namespace {

constexpr std::size_t max_parts = 100;
constexpr std::size_t max_part_head = std::size_t{16} << 10U;
/// RFC 2046 allows 70. The time to search for one can grow with its length.
constexpr std::size_t max_boundary = 200;

Refusal malformed() { return {400, "the form is cut short, or its parts are malformed"}; }

std::string_view without_padding(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Removes the text before the next delimiter, and the delimiter, from the front.
std::string_view take_piece(std::string_view& rest, std::string_view delimiter) {
  for (std::size_t at = rest.find(delimiter); at != std::string_view::npos; at = rest.find(delimiter, at + 1)) {
    const std::string_view after = without_padding(rest.substr(at + delimiter.size()));
    if (after.starts_with("\r\n") || after.starts_with("--")) return std::exchange(rest, after).substr(0, at);
  }
  throw malformed();
}

/// `piece` starts with the line break that ends the delimiter.
FormPart read_part(std::string_view piece) {
  const std::size_t end = piece.substr(0, max_part_head).find("\r\n\r\n");
  if (end == std::string_view::npos) throw malformed();
  const std::string_view disposition = Fields(piece.substr(2, end)).last("Content-Disposition");
  return {parameter_of(disposition, "name"), parameter_of(disposition, "filename"), std::string(piece.substr(end + 4))};
}

}  // namespace

std::vector<FormPart> parse_form(std::string_view content_type, std::string_view body) {
  const std::string boundary = parameter_of(content_type, "boundary");
  if (boundary.empty() || boundary.size() > max_boundary) {
    throw Refusal(400, fmt::format("a form's Content-Type must name a boundary of up to {} characters", max_boundary));
  }
  const std::string delimiter = "\r\n--" + boundary;
  // The first needs no line break before it.
  const std::string_view first = std::string_view(delimiter).substr(2);
  take_piece(body, body.starts_with(first) ? first : delimiter);
  std::vector<FormPart> parts;
  while (!body.starts_with("--")) {
    if (parts.size() == max_parts) throw Refusal(413, fmt::format("a form may have {} parts", max_parts));
    parts.push_back(read_part(take_piece(body, delimiter)));
  }
  return parts;
}

}  // namespace sluice::rest::http
