#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <thread>

#include "socket.hpp"

namespace sluice::benchmark {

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
