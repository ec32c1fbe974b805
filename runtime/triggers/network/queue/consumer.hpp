#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "runtime/triggers/network/queue/delivery.hpp"
#include "runtime/triggers/network/queue/wire.hpp"

namespace sluice::runtime::triggers::queue {

struct QueueOptions {
  std::string virtual_host;
  std::string name;
  std::chrono::seconds heartbeat;
  std::size_t max_size;
};

/// One connection with one channel. What has not been acknowledged when it ends goes back to the queue.
class Consumer {
 public:
  /// Logs in, and checks that the queue exists.
  Consumer(const Account& account, const QueueOptions& options, TriggerContext& context);
  /// Gives the broker a moment to confirm the end, and so the acknowledgements before it.
  ~Consumer();
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;

  /// Has the broker send messages, until `window` more are unacknowledged. It does nothing if that is under way.
  void subscribe(int window);
  /// Once it returns, no message is on its way.
  void unsubscribe();

  /// Waits for a message, and then for those that follow closely. False if none is there to take.
  bool await(Duration longest);
  std::vector<Delivery> take() { return std::exchange(arrived_, {}); }

  // These two go out at the next flush.

  void acknowledge(std::uint64_t tag);
  /// For good: the broker drops it, or hands it to the queue's dead letter exchange.
  void reject(std::uint64_t tag);
  void flush() { wire_.flush(); }
  /// Returns once the broker has dealt with all that was sent.
  void synchronise();

 private:
  void log_in(TriggerContext& context);
  template <class Fields>
  Frame call(amqp_method_number_t method, Fields fields, amqp_method_number_t reply);
  Frame expect(amqp_method_number_t method);
  Frame next_frame();
  /// Of a frame that is no reply.
  void handle(const Frame& frame);
  void receive(const Frame& deliver);
  template <class Close>
  [[noreturn]] void fail_closed(const Frame& frame);

  const Account& account_;
  const QueueOptions& options_;
  std::stop_token stop_;
  Wire wire_;
  std::vector<Delivery> arrived_;
  /// 0 while it is not subscribed.
  int window_ = 0;
  std::int64_t subscriptions_ = 0;
  std::string consumer_tag_;
};

}  // namespace sluice::runtime::triggers::queue
