#include "targets/framing.hpp"

#include <algorithm>
#include <charconv>

#include "definitions/values/text.hpp"

namespace sluice::fuzz {
namespace {

namespace text = definitions::text;

std::optional<std::string_view> take_crlf_line(std::string_view& rest) {
  const std::size_t end = rest.find_first_of("\r\n");
  if (end == std::string_view::npos || rest.substr(end, 2) != "\r\n") return std::nullopt;
  const std::string_view line = rest.substr(0, end);
  rest.remove_prefix(end + 2);
  return line;
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<std::size_t> number_in(std::string_view digits, int base) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> take_chunks(std::string_view& rest) {
  std::string body;
  while (const auto line = take_crlf_line(rest)) {
    const std::string_view digits = line->substr(0, line->find(';'));
    const auto size = number_in(digits.substr(0, digits.find_last_not_of(" \t") + 1), 16);
    if (!size || *size > rest.size()) break;
    body += rest.substr(0, *size);
    rest.remove_prefix(*size);
    auto end = take_crlf_line(rest);
    // Trailers may follow the last chunk.
    while (*size == 0 && end && !end->empty()) end = take_crlf_line(rest);
    if (end != "") break;
    if (*size == 0) return body;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> Head::all(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& field : fields) {
    if (field.first == name) values.push_back(field.second);
  }
  return values;
}

std::optional<Head> take_head(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
  const auto first_line = take_crlf_line(rest);
  if (!first_line) return std::nullopt;
  Head head{without_blanks(*first_line)};
  while (const auto line = take_crlf_line(rest)) {
    if (line->empty()) return head;
    const std::size_t colon = line->find(':');
    std::string name(line->substr(0, colon));
    if (colon == std::string_view::npos || std::ranges::any_of(name, [](unsigned char c) { return c <= ' '; })) break;
    std::ranges::transform(name, name.begin(), text::lower);
    head.fields.emplace_back(std::move(name), without_blanks(line->substr(colon + 1)));
  }
  return std::nullopt;
}

std::optional<std::string> take_body(const Head& head, std::string_view& rest) {
  const auto lengths = head.all("content-length");
  const auto encodings = head.all("transfer-encoding");
  if (lengths.size() + encodings.size() > 1) return std::nullopt;
  if (!encodings.empty()) return text::same_letters(encodings[0], "chunked") ? take_chunks(rest) : std::nullopt;
  const auto length = lengths.empty() ? 0 : number_in(lengths[0], 10);
  if (!length || *length > rest.size()) return std::nullopt;
  std::string body(rest.substr(0, *length));
  rest.remove_prefix(*length);
  return body;
}

}  // namespace sluice::fuzz
