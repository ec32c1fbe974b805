#include "persistence/queries/like.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::persistence {
namespace {

constexpr auto none = std::string_view::npos;

void skip_character(std::string_view& text) {
  text.remove_prefix(std::max<std::size_t>(definitions::text::character_size(text), 1));
}

/// Moves both past the pattern's first element, which is not %, if the text starts with what that stands for.
bool take_match(std::string_view& text, std::string_view& pattern) {
  if (pattern.empty()) return false;
  const std::size_t escape = pattern.front() == '\\' ? 1 : 0;
  if (pattern.front() == '_') {
    skip_character(text);
  } else if (pattern[escape] == text.front()) {
    text.remove_prefix(1);
  } else {
    return false;
  }
  pattern.remove_prefix(escape + 1);
  return true;
}

}  // namespace

void check_pattern(std::string_view pattern) {
  constexpr std::size_t longest = 4000;
  if (pattern.size() > longest) throw InvalidArgument(fmt::format("a pattern may be at most {} bytes long", longest));
  if (pattern.contains('\0')) throw InvalidArgument("a pattern must not hold NUL");
  const std::size_t last_backslashes = pattern.size() - (pattern.find_last_not_of('\\') + 1);
  if (last_backslashes % 2 != 0) throw InvalidArgument("a pattern cannot end in one backslash; write two");
}

bool is_like(std::string_view text, std::string_view pattern) {
  // Only the latest % ever needs to take more: these are the text and the pattern that follow it.
  bool has_wildcard = false;
  std::string_view text_after;
  std::string_view pattern_after;
  while (!text.empty()) {
    if (pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      has_wildcard = true;
      text_after = text;
      pattern_after = pattern;
    } else if (!take_match(text, pattern)) {
      if (!has_wildcard) return false;
      skip_character(text_after);
      text = text_after;
      pattern = pattern_after;
    }
  }
  return pattern.find_first_not_of('%') == none;
}

}  // namespace sluice::persistence
