#pragma once

#include <cstddef>
#include <functional>
#include <sluice/json.hpp>
#include <string>
#include <unordered_map>
#include <utility>

namespace sluice::detail {

/// Gives the calls of a batch idempotency keys from the batch's own. They go by what a call says and not by its place,
/// so a batch that is sent again with calls added, corrected or taken out repeats none.
class BatchKeys {
 public:
  /// It leaves room for what is added to it.
  static constexpr std::size_t longest = 220;

  explicit BatchKeys(std::string key) : key_(std::move(key)) {}

  /// Empty if the batch has no key.
  std::string next(const Json& call) {
    if (key_.empty()) return {};
    // Two calls with one hash are only numbered as if they were twins.
    const std::size_t hash = std::hash<std::string>()(call.dump());
    return key_ + '/' + std::to_string(hash) + '/' + std::to_string(++twins_[hash]);
  }

 private:
  std::string key_;
  std::unordered_map<std::size_t, int> twins_;
};

}  // namespace sluice::detail
