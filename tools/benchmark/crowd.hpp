// Clients on bare sockets, because linking an HTTP client would add to the memory of the embedded runs.
#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <thread>

namespace sluice::benchmark {

/// A connection to a port on loopback.
class Socket {
 public:
  explicit Socket(int port);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  /// A failure shows in what is received.
  void send(std::string_view bytes) const;
  /// Throws unless the reply begins like this.
  void expect(std::string_view beginning) const;
  /// True if the server has neither answered nor closed.
  bool is_waiting() const;

 private:
  int descriptor_;
};

/// Connections that stay open and get no work done.
class Crowd {
 public:
  enum class Habit : std::uint8_t {
    idle,
    /// One byte a second, half of them in the head and half in the body.
    slow,
    /// For jobs of 50 topics.
    long_polling,
  };

  Crowd(int port, const std::string& authorization, Habit habit, int size);
  /// Throws if the server has got rid of any, which would void the measurement.
  void check_still_waiting() const;

 private:
  std::list<Socket> sockets_;
  std::jthread trickle_;
};

}  // namespace sluice::benchmark
