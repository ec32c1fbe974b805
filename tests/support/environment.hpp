// The sizes and seeds of the long tests come from the environment.
#pragma once

#include <concepts>
#include <cstdlib>
#include <optional>
#include <string>

namespace sluice::test {

inline std::optional<std::string> text_from_environment(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

template <std::signed_integral Number>
Number number_from_environment(const char* name, Number otherwise) {
  const auto text = text_from_environment(name);
  return text ? static_cast<Number>(std::stoll(*text)) : otherwise;
}

}  // namespace sluice::test
