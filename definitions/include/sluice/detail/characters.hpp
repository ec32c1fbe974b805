// Single characters, and their escapes in URLs. None of this depends on the locale.
#pragma once

#include <string>
#include <string_view>

namespace sluice::detail {

constexpr bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// What RFC 3986 allows unescaped in every part of a URL.
constexpr bool is_unreserved(char c) { return is_alphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~'; }

/// Of one well-formed UTF-8 character.
char32_t code_point(std::string_view character);

/// Escapes each byte that is neither unreserved nor in `also_plain`.
void append_percent_encoded(std::string& url, std::string_view text, std::string_view also_plain = {});

struct PercentDecoded {
  /// They may not be UTF-8.
  std::string bytes;
  /// A percent sign began no escape, and stands for itself.
  bool has_stray_percent = false;
};
/// `plus` is what a plus sign stands for: a space in a query or a form, and itself in a path.
PercentDecoded percent_decoded(std::string_view text, char plus);

}  // namespace sluice::detail
