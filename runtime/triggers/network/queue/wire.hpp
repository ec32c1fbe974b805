#pragma once

#include <amqp.h>
#include <amqp_framing.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "runtime/triggers/network/account.hpp"

namespace sluice::runtime::triggers::queue {

inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }
inline std::string_view view_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }

/// Holds what rabbitmq-c decodes, which also points into the bytes that it was decoded from.
class Pool {
 public:
  Pool() { init_amqp_pool(&pool_, 1024); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { empty_amqp_pool(&pool_); }

  amqp_pool_t* get() { return &pool_; }

 private:
  amqp_pool_t pool_{};
};

/// Removes a big-endian number of `size` bytes from the front. Missing bytes are left out.
std::uint64_t take_number(std::string_view& bytes, std::size_t size);

struct Frame {
  int type = 0;
  /// 0 unless it is a method.
  amqp_method_number_t method = 0;
  /// Without the method's number.
  std::string payload;
};

/// Frames and heartbeats. rabbitmq-c encodes and decodes them, but they travel on a Transfer: its own sockets look
/// names up where the link-local rule cannot see it, and nothing can interrupt them while they connect or await a
/// reply.
class Wire {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::uint32_t frame_size = 128U << 10U;

  /// Connects, and names the protocol.
  Wire(const Account& account, const std::stop_token& stop);

  /// It goes out at the next `flush` or `read`. The connection's own methods are on channel 0, all others on 1.
  void write(amqp_method_number_t method, void* fields);
  /// No stop ends it, so that acknowledgements get out.
  void flush();
  /// Nothing once `end` has come. It sends heartbeats meanwhile, and fails if the broker's stay away.
  std::optional<Frame> read(Clock::time_point end, const std::stop_token& stop);
  void beat_every(std::chrono::seconds period) { heartbeat_ = period; }

  template <class Fields>
  const Fields& decode(const Frame& frame, Pool& pool) const {
    void* fields = nullptr;
    const int status = amqp_decode_method(frame.method, pool.get(), bytes_of(frame.payload), &fields);
    if (status != AMQP_STATUS_OK) account_.fail(amqp_error_string2(status));
    return *static_cast<const Fields*>(fields);
  }

 private:
  void write_frame(int type, int channel, std::string_view payload);
  std::optional<Frame> buffered_frame();

  const Account& account_;
  http::Transport transport_;
  http::Transfer transfer_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t used_ = 0;
  Duration heartbeat_{};
  Clock::time_point last_sent_ = Clock::now();
  Clock::time_point last_heard_ = Clock::now();
};

}  // namespace sluice::runtime::triggers::queue
