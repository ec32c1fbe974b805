// Small operations on text. None depends on the locale of the program.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::definitions::text {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// The bytes in the UTF-8 character that starts a non-empty `text`, or 0 if it is malformed.
std::size_t character_size(std::string_view text);

/// The bytes before the first that is not UTF-8.
std::size_t valid_size(std::string_view text);

/// The number of characters in UTF-8 text.
std::size_t length(std::string_view text);

// By Unicode's rules for no particular language. `text` must be UTF-8.
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

/// Like `std::string_view::find`, but in linear time. `from` must not be past the end.
std::size_t find(std::string_view text, std::string_view part, std::size_t from = 0);
/// Throws InvalidArgument if `text` would outgrow a value.
void append(std::string& text, std::string_view more);

/// In single quotes and cut short, for messages.
std::string quote(std::string_view text, std::size_t limit = 100);

/// Without spaces and control characters at either end.
std::string_view trim(std::string_view text);
/// Ignores the case of ASCII letters.
bool same_letters(std::string_view left, std::string_view right);
inline bool ends_in(std::string_view text, std::string_view tail) {
  return text.size() >= tail.size() && same_letters(text.substr(text.size() - tail.size()), tail);
}
/// Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The items of a list such as "a, b", trimmed and without empty ones.
std::set<std::string> listed_names(std::string_view list);

/// Removes `c` from the front of `text`, if it is there in either case.
bool take(std::string_view& text, char c);
/// Removes and returns the digits at the front of `text`.
std::string_view take_digits(std::string_view& text);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view encoded);

}  // namespace sluice::definitions::text
