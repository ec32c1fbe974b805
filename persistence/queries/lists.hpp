// Reads a list that is bound as one JSON array. Each function takes the placeholder and gives a subquery, in brackets,
// with one row for each item. postgresql/format.cpp gives PostgreSQL what these use of SQLite.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "engine/state/key.hpp"

namespace sluice::persistence::lists {

inline std::string texts_in(const std::string& list) { return "(SELECT value FROM json_each(" + list + "))"; }

inline std::string integers_in(const std::string& list) {
  return "(SELECT CAST(value AS bigint) FROM json_each(" + list + "))";
}

/// Each item is an array of two integers, and gives two columns.
inline std::string pairs_in(const std::string& list) {
  return "(SELECT value ->> 0, value ->> 1 FROM json_each(" + list + "))";
}

// What to bind for the last two.

inline std::string of(const std::vector<engine::Key>& keys) { return fmt::format("[{}]", fmt::join(keys, ",")); }

inline std::string of(const std::vector<engine::Ref>& refs) {
  std::string list;
  for (const engine::Ref& ref : refs) list += fmt::format("{}[{},{}]", list.empty() ? "" : ",", ref.root, ref.key);
  return '[' + list + ']';
}

}  // namespace sluice::persistence::lists
