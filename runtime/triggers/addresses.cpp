#include "runtime/triggers/addresses.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace sluice::runtime::triggers {

std::optional<std::string> Addresses::take(const std::string& address, const std::string& trigger) {
  static const RE2 parameter("{[^}]*}");
  if (address.empty()) return std::nullopt;
  std::string pattern = address;
  RE2::GlobalReplace(&pattern, parameter, "{}");
  const auto [holder, is_new] = holders_.emplace(std::move(pattern), trigger);
  if (is_new) return std::nullopt;
  return fmt::format("{} is taken by the trigger '{}'", address, holder->second);
}

}  // namespace sluice::runtime::triggers
