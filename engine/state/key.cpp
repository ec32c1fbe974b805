#include "engine/state/key.hpp"

#include <fmt/core.h>

#include <charconv>

namespace sluice::engine {

Id Ref::id() const {
  if (key == 0) return {};
  return key == root ? std::to_string(root) : std::to_string(root) + '-' + std::to_string(key);
}

std::optional<Ref> Ref::parse(std::string_view id) {
  const auto dash = id.find('-');
  const auto root = parse_key(id.substr(0, dash));
  if (!root) return std::nullopt;
  if (dash == std::string_view::npos) return Ref{*root, *root};
  const auto key = parse_key(id.substr(dash + 1));
  if (!key || key == root) return std::nullopt;
  return Ref{*root, *key};
}

std::optional<Key> parse_key(std::string_view digits) {
  constexpr Key limit = Key{1} << 60U;
  Key key = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), key);
  if (error != std::errc() || end != digits.end() || key <= 0 || key >= limit || digits[0] == '0') return std::nullopt;
  return key;
}

Id definition_id(std::string_view process_key, std::int64_t version, Key key) {
  return fmt::format("{}:{}:{}", process_key, version, key);
}

std::optional<Key> parse_definition_id(std::string_view id) {
  const auto colon = id.rfind(':');
  return colon == std::string_view::npos ? std::nullopt : parse_key(id.substr(colon + 1));
}

}  // namespace sluice::engine
