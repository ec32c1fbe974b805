#pragma once

#include <cstdint>
#include <optional>
#include <sluice/records.hpp>
#include <string_view>

namespace sluice::engine {

/// Identifies an instance, token, job or anything else, from one sequence. Zero means none.
using Key = std::int64_t;

/// Something in an instance tree. Its public id is "ROOT-KEY", or "ROOT" for the root instance itself, so an id alone
/// says which lock to take, even before the step that made it has committed.
struct Ref {
  Key root = 0;
  Key key = 0;

  /// Empty if `key` is zero.
  Id id() const;
  static std::optional<Ref> parse(std::string_view id);
};

/// A positive number, written as `std::to_string` writes it.
std::optional<Key> parse_key(std::string_view digits);

/// FNV-1a, for numbers on which every build of Sluice must agree.
inline std::uint64_t stable_hash(std::string_view text, std::uint64_t hash = 14695981039346656037U) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 1099511628211U;
  return hash;
}

/// A definition's public id is "PROCESS:VERSION:KEY".
Id definition_id(std::string_view process_key, std::int64_t version, Key key);
std::optional<Key> parse_definition_id(std::string_view id);

}  // namespace sluice::engine
