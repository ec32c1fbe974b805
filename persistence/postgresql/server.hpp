#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <sluice/time.hpp>
#include <string>

namespace sluice::persistence::postgresql {

/// What all connections to one database share.
class Server {
 public:
  using Clock = std::chrono::steady_clock;

  /// Throws InvalidArgument for a malformed URL, without quoting it.
  Server(std::string url, Duration lock_timeout);

  const std::string url;
  /// Safe to show.
  const std::string name;
  const Duration lock_timeout;
  std::atomic<std::int64_t> round_trips = 0;
  /// Rises whenever a connection is lost, after which the idle ones are not trusted either.
  std::atomic<std::int64_t> losses = 0;

  /// The server's time, whatever this machine's clock says.
  Time now() const;
  /// The server said `time` at some moment between `asked` and now.
  void set_clock(std::chrono::microseconds time, Clock::time_point asked);

 private:
  std::atomic<std::chrono::microseconds> offset_;
};

}  // namespace sluice::persistence::postgresql
