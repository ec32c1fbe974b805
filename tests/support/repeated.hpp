#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sluice::test {

inline std::string repeated(std::string_view part, std::size_t count) {
  std::string text;
  for (std::size_t done = 0; done < count; ++done) text += part;
  return text;
}

/// Each # in `pattern` becomes the number of the copy, from 0, and each @ the next number.
inline std::string copies(int count, std::string_view pattern) {
  std::string text;
  for (int copy = 0; copy < count; ++copy) {
    for (const char c : pattern)
      text += c == '#' || c == '@' ? std::to_string(copy + (c == '@' ? 1 : 0)) : std::string{c};
  }
  return text;
}

}  // namespace sluice::test
