#include "runtime/secrets/redactor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sluice/detail/characters.hpp>
#include <sluice/value.hpp>

#include "definitions/expression/encodings.hpp"
#include "definitions/values/text.hpp"

namespace sluice::runtime {
namespace {

namespace text = definitions::text;

/// A shorter piece of a secret is likely to be an ordinary word.
constexpr std::size_t shortest_piece = 12;
constexpr std::size_t excerpt_size = 300;
/// More than an excerpt and the longest secret in its longest spelling, so that the cut shows no half of one.
constexpr std::size_t masked_size = std::size_t{1} << 20U;

constexpr std::pair<char, std::string_view> short_escapes[] = {
    {' ', "+"},    {'/', "\\/"},    {'\\', "\\\\"},   {'"', "\\\""},  {'\n', "\\n"}, {'\r', "\\r"},
    {'\t', "\\t"}, {'"', "&quot;"}, {'\'', "&apos;"}, {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};

std::vector<std::string> escapes_of(std::string_view character) {
  if (detail::is_alphanumeric(character[0])) return {};
  std::string percent;
  for (const char c : character) percent += fmt::format("%{:02x}", static_cast<unsigned char>(c));
  const std::uint32_t code = detail::code_point(character);
  const std::string json = code < 0x10000
                               ? fmt::format("\\u{:04x}", code)
                               : fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10U), 0xDC00 + (code & 0x3FFU));
  std::vector escapes{percent, json, fmt::format("&#{};", code), fmt::format("&#{:03};", code),
                      fmt::format("&#x{:x};", code)};
  for (const auto& [plain, escape] : short_escapes) {
    if (plain == character[0]) escapes.emplace_back(escape);
  }
  return escapes;
}

}  // namespace

void Redactor::add(std::string_view secret) {
  if (secret.empty()) return;
  add_pattern(secret);
  add_pattern(text::to_base64(secret));
  // Many servers read the bytes of a header as Latin-1.
  std::string misread;
  for (const unsigned char byte : secret) {
    if (byte >= 0x80) misread += static_cast<char>(0xC0U | (byte >> 6U));
    misread += static_cast<char>(byte >= 0x80 ? byte & 0xBFU : byte);
  }
  if (misread != secret) add_pattern(misread);
  // A server may quote only the token of "Bearer TOKEN", or only the path of a URL.
  for (std::size_t start = 0; start < secret.size();) {
    const std::size_t end = std::min(secret.find_first_of(" \r\n/?&=:@", start), secret.size());
    if (end - start >= shortest_piece && end - start < secret.size()) add_pattern(secret.substr(start, end - start));
    start = end + 1;
  }
}

void Redactor::add_pattern(std::string_view text) {
  Pattern& pattern = patterns_.emplace_back();
  while (!text.empty()) {
    const std::string_view character = text.substr(0, std::max<std::size_t>(text::character_size(text), 1));
    pattern.push_back({std::string(character), escapes_of(character)});
    text.remove_prefix(character.size());
  }
  first_bytes_.set(static_cast<unsigned char>(pattern[0].plain[0]));
  for (const std::string& escape : pattern[0].escapes) first_bytes_.set(static_cast<unsigned char>(escape[0]));
}

/// The size of the longest spelling that starts the text, or zero. There can be several: "%25" also starts with "%".
std::size_t Redactor::matched(const Pattern& pattern, std::string_view text) {
  std::set<std::size_t> ends{0};
  for (const auto& [plain, escapes] : pattern) {
    std::set<std::size_t> next;
    for (const std::size_t end : ends) {
      if (text.substr(end).starts_with(plain)) next.insert(end + plain.size());
      for (const std::string& escape : escapes) {
        if (text::same_letters(text.substr(end, escape.size()), escape)) next.insert(end + escape.size());
      }
    }
    if (next.empty()) return 0;
    ends = std::move(next);
  }
  return *ends.rbegin();
}

std::string Redactor::mask(std::string text) const {
  if (patterns_.empty()) return text;
  std::string masked;
  std::size_t hidden_until = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool was_hidden = at < hidden_until;
    if (first_bytes_.test(static_cast<unsigned char>(text[at]))) {
      for (const Pattern& pattern : patterns_) {
        hidden_until = std::max(hidden_until, at + matched(pattern, std::string_view(text).substr(at)));
      }
    }
    if (at >= hidden_until) {
      masked += text[at];
    } else if (!was_hidden) {
      masked += definitions::secret_mask;
    }
  }
  return masked;
}

std::string Redactor::excerpt(std::string_view reply) const {
  std::string line = mask(std::string(reply.substr(0, masked_size)));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  return line.empty() ? line : ": " + printable(line, excerpt_size);
}

}  // namespace sluice::runtime
