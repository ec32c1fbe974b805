#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace sluice::persistence::postgresql {

/// Puts `text_of(N)` in the place of each ?N.
std::string with_placeholders(std::string_view sql, const auto& text_of) {
  std::string text;
  for (std::size_t at = 0; (at = sql.find('?')) != std::string_view::npos;) {
    std::size_t number = 0;
    const char* end = std::from_chars(sql.begin() + at + 1, sql.end(), number).ptr;
    text.append(sql.substr(0, at)).append(text_of(number));
    sql = {end, sql.end()};
  }
  return text.append(sql);
}

}  // namespace sluice::persistence::postgresql
