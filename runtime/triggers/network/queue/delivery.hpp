#pragma once

#include <cstdint>
#include <sluice/submitter.hpp>
#include <string>

namespace sluice::runtime::triggers::queue {

/// A message as the broker sent it.
struct Delivery {
  std::uint64_t tag = 0;
  bool is_redelivered = false;
  std::string exchange;
  std::string routing_key;
  /// Still encoded.
  std::string properties;
  std::uint64_t size = 0;
  /// Shorter than `size` if it is past the limit.
  std::string body;
};

struct Event {
  std::uint64_t tag = 0;
  bool is_redelivered = false;
  /// Of all that stays the same when it is delivered again.
  std::string fingerprint;
  /// It has no id if the message has none and could be read.
  TriggerRecord record;
};

Event event_of(const Delivery& delivery, const std::string& queue);

}  // namespace sluice::runtime::triggers::queue
