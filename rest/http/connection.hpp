#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <sluice/listener.hpp>
#include <string>
#include <string_view>

#include "rest/http/transport.hpp"

namespace sluice::rest::http {

/// A client's socket, buffered both ways, on which every wait has a deadline and every read a budget.
class Connection {
 public:
  /// Why a read failed, if the client did not simply go away.
  enum class Fault : std::uint8_t { none, over_budget, timed_out, stopping };

  /// `stop_event` becomes readable when the server stops.
  Connection(Descriptor socket, const TlsContext* tls, int stop_event, const Limits& limits);

  /// Waits for the first byte of the next request, and starts its deadline and the budget of its head. False if the
  /// client has left, it stayed idle too long, or the server is stopping.
  bool await_request();
  /// Lets the next `bytes` be read, in place of what is left of the budget.
  void allow(std::size_t bytes) { budget_ = bytes; }
  /// At least one byte, or -1.
  ssize_t read(char* into, std::size_t size);
  Fault fault() const { return fault_; }

  /// Small writes are held until `flush`, so that a reply takes one system call. False if the client cannot be reached.
  bool write(std::string_view bytes);
  bool flush();
  void discard_output() { output_.clear(); }

  /// Ends the output, then drops input for a moment: closing with input unread would reset the connection, and the
  /// client could lose the reply.
  void linger();

  int descriptor() const { return transport_.descriptor(); }
  const std::string& peer() const { return peer_; }
  /// True if the client has closed its side.
  bool has_hung_up() const;

 private:
  using Clock = std::chrono::steady_clock;

  Fault wait(short events, Clock::time_point deadline, bool until_stop) const;
  bool fill();
  bool send(std::string_view bytes);

  Transport transport_;
  std::string peer_ = transport_.peer();
  int stop_event_;
  const Limits& limits_;

  std::array<char, 8192> input_;
  std::string_view unread_;
  std::size_t budget_ = 0;
  Clock::time_point deadline_;
  Fault fault_ = Fault::none;

  std::string output_;
  bool broken_ = false;
};

}  // namespace sluice::rest::http
