#pragma once

#include <cstddef>
#include <functional>
#include <sluice/error.hpp>
#include <sluice/json.hpp>
#include <string>
#include <unordered_map>
#include <utility>

namespace sluice::detail {

inline constexpr std::size_t longest_idempotency_key = 255;

inline void check_key_length(const std::string& key, const char* what = "an idempotency key",
                             std::size_t most = longest_idempotency_key) {
  if (key.size() > most) throw InvalidArgument(std::string(what) + " has at most " + std::to_string(most) + " bytes");
}

/// Gives the calls of a batch idempotency keys from the batch's own. They go by what a call says and not by its place,
/// so a batch that is sent again with calls added, corrected or taken out repeats none.
class BatchKeys {
 public:
  /// `key` may be empty. Throws InvalidArgument if it leaves no room for what is added to it.
  explicit BatchKeys(std::string key) : key_(std::move(key)) {
    constexpr std::size_t added = 35;
    check_key_length(key_, "a batch's idempotency key", longest_idempotency_key - added);
  }

  /// The call's `own` key if it has one, and else empty if the batch has none either. Throws InvalidArgument for one
  /// that the engine would refuse, so that this is known before any call is made.
  std::string next(const Json& call, std::string own) {
    check_key_length(own);
    if (!own.empty() || key_.empty()) return own;
    // Two calls with one hash are only numbered as if they were twins.
    const std::size_t hash = std::hash<std::string>()(call.dump());
    return key_ + '/' + std::to_string(hash) + '/' + std::to_string(++twins_[hash]);
  }

 private:
  std::string key_;
  std::unordered_map<std::size_t, int> twins_;
};

}  // namespace sluice::detail
