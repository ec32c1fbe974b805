#include "headers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/detail/characters.hpp>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::runtime::http {
namespace {

namespace text = definitions::text;

bool is_token_character(char c) {
  return detail::is_alphanumeric(c) || std::string_view("!#$%&'*+-.^_`|~").contains(c);
}

struct Line {
  std::string text;
  bool has_secret = false;
};

std::vector<Line> lines_of(const Parts& parts, Filler& filler) {
  std::vector<Line> lines(1);
  for (const FieldPart& part : parts) {
    const std::string filled = filler.fill(part);
    if (part.origin != FieldPart::Origin::model) require_one_line(filled, "a value in a header");
    if (part.origin == FieldPart::Origin::secret) lines.back().has_secret = true;
    for (const char c : filled) {
      if (c == '\n') {
        lines.emplace_back();
      } else {
        lines.back().text += c;
      }
    }
  }
  return lines;
}

}  // namespace

const Header* find_header(const Headers& headers, std::string_view name) {
  const auto found =
      std::ranges::find_if(headers, [&](const Header& one) { return text::same_letters(one.name, name); });
  return found != headers.end() ? &*found : nullptr;
}

void require_one_line(std::string_view text, std::string_view what) {
  if (std::ranges::none_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; })) return;
  throw InvalidArgument(fmt::format("{} must not have a line break or another control character", what));
}

void check(const Header& header) {
  if (header.name.empty() || !std::ranges::all_of(header.name, is_token_character)) {
    throw InvalidArgument("a header must be written as 'Name: value', with no space or separator in its name");
  }
  require_one_line(header.value, "a value in a header");
  for (const std::string_view framing : {"Content-Length", "Transfer-Encoding"}) {
    if (text::same_letters(header.name, framing)) throw InvalidArgument(fmt::format("{} cannot be set", framing));
  }
}

Headers read_headers(const Parts& parts, Filler& filler) {
  Headers headers;
  for (const auto& [whole, has_secret] : lines_of(parts, filler)) {
    const std::string_view line = text::trim(whole);
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    const std::string_view name = colon == std::string_view::npos ? "" : text::trim(line.substr(0, colon));
    headers.push_back({std::string(name), std::string(text::trim(line.substr(colon + 1))), has_secret});
    check(headers.back());
  }
  return headers;
}

}  // namespace sluice::runtime::http
