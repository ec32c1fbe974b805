// Reads a list that is bound as one JSON array. Each function takes the placeholder and gives a subquery, in brackets,
// with one row for each item. postgresql/format.cpp gives PostgreSQL what these use of SQLite.
#pragma once

#include <string>

namespace sluice::persistence::lists {

inline std::string texts_in(const std::string& list) { return "(SELECT value FROM json_each(" + list + "))"; }

inline std::string integers_in(const std::string& list) {
  return "(SELECT CAST(value AS bigint) FROM json_each(" + list + "))";
}

/// Each item is an array of two integers, and gives two columns.
inline std::string pairs_in(const std::string& list) {
  return "(SELECT value ->> 0, value ->> 1 FROM json_each(" + list + "))";
}

}  // namespace sluice::persistence::lists
