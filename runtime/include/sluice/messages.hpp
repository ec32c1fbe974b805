#pragma once

#include <cstdint>
#include <optional>
#include <sluice/buffered_message.hpp>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <string>

namespace sluice {

namespace runtime {
class Core;
}

/// See runtime.hpp for the options that all calls share.
struct Message {
  std::string name;
  Recipient to;
  Variables variables;
  /// How long it may wait for its subscriber. Without it, a message that finds none is a NotFound.
  std::optional<Duration> time_to_live;
  /// Starts the process that starts on this message, unless an instance of it with the business key is running. Then
  /// it waits for that instance to take it, or to end; by default for a day.
  bool start_if_absent = false;
  std::string user;
  std::string idempotency_key;
  Trace trace;
};

struct MessageResult {
  enum class Outcome : std::uint8_t { delivered, started, buffered };
  Outcome outcome = Outcome::delivered;
  /// Of a buffered one.
  Id message_id;
  /// Of one that is not.
  Id process_instance_id;
};

/// Messages that find their own subscriber, and can wait for it.
class Messages {
 public:
  explicit Messages(runtime::Core& core) : core_(core) {}

  /// Delivers it exactly once, after those that were sent to the same recipient before. Subscribers in several
  /// instances are a Conflict; of several in one instance, the oldest gets it.
  MessageResult send(const Message& message);

  /// Those that wait and those that have expired, oldest first. Filters: `id`, `name`, `businessKey`, `expired`,
  /// `withException`, `receivedBefore` and `receivedAfter`.
  Query<BufferedMessage> buffered();
  void discard(const Id& message_id);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
