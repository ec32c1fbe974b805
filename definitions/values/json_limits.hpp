#pragma once

#include <cstddef>
#include <sluice/error.hpp>
#include <sluice/json.hpp>
#include <string>

namespace sluice::definitions {

/// `depth` counts the arrays and objects that are open.
inline void check_json_depth(std::size_t depth) {
  if (depth <= Json::max_depth) return;
  throw InvalidArgument("the JSON is nested more than " + std::to_string(Json::max_depth) + " levels deep");
}

inline void check_json_values(std::size_t count) {
  if (count <= Json::max_values) return;
  throw InvalidArgument("the JSON has more than " + std::to_string(Json::max_values) + " values");
}

}  // namespace sluice::definitions
