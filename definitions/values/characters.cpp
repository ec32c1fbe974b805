#include <fmt/core.h>

#include <charconv>
#include <sluice/detail/characters.hpp>

namespace sluice::detail {

char32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  char32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
}

void append_percent_encoded(std::string& url, std::string_view text, std::string_view also_plain) {
  for (const char c : text) {
    if (is_unreserved(c) || also_plain.contains(c)) {
      url += c;
    } else {
      url += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
}

PercentDecoded percent_decoded(std::string_view text, char plus) {
  PercentDecoded decoded;
  decoded.bytes.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end()) {
      decoded.bytes += static_cast<char>(byte);
      at += 2;
    } else {
      decoded.has_stray_percent |= text[at] == '%';
      decoded.bytes += text[at] == '+' ? plus : text[at];
    }
  }
  return decoded;
}

}  // namespace sluice::detail
