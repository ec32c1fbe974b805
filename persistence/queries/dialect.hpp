// The only SQL of the queries that differs between databases: reading a list that is bound as one JSON array.
// Each function takes the placeholder and gives a subquery, in brackets, with one row for each item.
#pragma once

#include <string>

namespace sluice::persistence::dialect {

inline std::string texts_in(const std::string& list) { return "(SELECT value FROM json_each(" + list + "))"; }

inline std::string integers_in(const std::string& list) { return texts_in(list); }

/// Each item is an array of two integers, and gives two columns.
inline std::string pairs_in(const std::string& list) {
  return "(SELECT value ->> 0, value ->> 1 FROM json_each(" + list + "))";
}

}  // namespace sluice::persistence::dialect
