#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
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
  /// It takes no new connection and does not refuse one either, so nobody should wait for it.
  std::atomic<bool> is_hung = false;

  void add_socket(int socket);
  void remove_socket(int socket);
  /// Makes every call that waits for the server fail.
  void cut_connections();

  /// The server's time, whatever this machine's clock says.
  Time now() const;
  /// The server said `time` at some moment between `asked` and now.
  void set_clock(std::chrono::microseconds time, Clock::time_point asked);

 private:
  std::mutex mutex_;
  std::set<int> sockets_;
  std::atomic<std::chrono::microseconds> offset_;
};

}  // namespace sluice::persistence::postgresql
