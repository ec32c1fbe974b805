#include "runtime/triggers/network/queue/wire.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::runtime::triggers::queue {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t frame_head_size = 7;
/// The class of the connection's methods, which is the upper half of their numbers.
constexpr amqp_method_number_t connection_class = AMQP_CONNECTION_CLASS;

std::string big_endian(std::uint64_t number, std::size_t size) {
  std::string bytes(size, '\0');
  for (; size > 0; number >>= 8U) bytes[--size] = static_cast<char>(number);
  return bytes;
}

}  // namespace

std::uint64_t take_number(std::string_view& bytes, std::size_t size) {
  std::uint64_t number = 0;
  for (; size > 0 && !bytes.empty(); --size, bytes.remove_prefix(1)) {
    number = number << 8U | static_cast<unsigned char>(bytes.front());
  }
  return number;
}

Wire::Wire(const Account& account, const std::stop_token& stop)
    : account_(account), transport_(account.network, {}), transfer_(transport_, account.url, account.limits) {
  // The URL is an HTTP one only to get a bare connection, so no HTTP is offered on it.
  transfer_.set(CURLOPT_SSL_ENABLE_ALPN, 0L);
  transfer_.connect(stop);
  outgoing_ = "AMQP\0\0\x09\x01"sv;
}

void Wire::write(amqp_method_number_t method, void* fields) {
  std::array<char, AMQP_FRAME_MIN_SIZE> encoded;
  const int size = amqp_encode_method(method, fields, {encoded.size(), encoded.data()});
  if (size < 0) account_.fail(std::string(amqp_method_name(method)) + " cannot be encoded; a setting is too long");
  write_frame(AMQP_FRAME_METHOD, method >> 16U == connection_class ? 0 : 1,
              big_endian(method, 4).append(encoded.data(), size));
}

void Wire::write_frame(int type, int channel, std::string_view payload) {
  outgoing_ += big_endian(type, 1) + big_endian(channel, 2) + big_endian(payload.size(), 4);
  outgoing_ += payload;
  outgoing_ += big_endian(AMQP_FRAME_END, 1);
}

void Wire::flush() {
  if (outgoing_.empty()) return;
  transfer_.send(std::exchange(outgoing_, {}), {});
  last_sent_ = Clock::now();
}

std::optional<Frame> Wire::read(Clock::time_point end, const std::stop_token& stop) {
  const bool beats = heartbeat_ > Duration::zero();
  while (true) {
    if (beats && Clock::now() >= last_sent_ + heartbeat_ / 2) write_frame(AMQP_FRAME_HEARTBEAT, 0, {});
    flush();
    if (auto frame = buffered_frame()) return frame;
    const Clock::time_point until = beats ? std::min(end, last_sent_ + heartbeat_ / 2) : end;
    const std::string bytes = transfer_.receive_within(std::chrono::ceil<Duration>(until - Clock::now()), stop);
    if (!bytes.empty()) {
      incoming_.erase(0, std::exchange(used_, 0)) += bytes;
      last_heard_ = Clock::now();
    } else if (beats && Clock::now() > last_heard_ + 2 * heartbeat_) {
      account_.fail("the broker's heartbeats have stopped");
    } else if (Clock::now() >= end) {
      return std::nullopt;
    }
  }
}

/// Skips heartbeats.
std::optional<Frame> Wire::buffered_frame() {
  // RabbitMQ does not split the properties of a message whose publisher had larger frames.
  constexpr std::size_t largest = std::size_t{16} << 20U;
  while (incoming_.size() - used_ >= frame_head_size) {
    std::string_view rest = std::string_view(incoming_).substr(used_);
    const auto type = static_cast<int>(take_number(rest, 1));
    take_number(rest, 2);
    const std::size_t size = take_number(rest, 4);
    if (type > AMQP_FRAME_HEARTBEAT || size > largest ||
        (rest.size() > size && static_cast<unsigned char>(rest[size]) != AMQP_FRAME_END)) {
      account_.fail("the answer is not AMQP 0-9-1; check <port> and <protocol>");
    }
    if (rest.size() <= size) break;
    used_ += frame_head_size + size + 1;
    if (type == AMQP_FRAME_HEARTBEAT) continue;
    rest = rest.substr(0, size);
    const auto method = static_cast<amqp_method_number_t>(type == AMQP_FRAME_METHOD ? take_number(rest, 4) : 0);
    return Frame{type, method, std::string(rest)};
  }
  return std::nullopt;
}

}  // namespace sluice::runtime::triggers::queue
