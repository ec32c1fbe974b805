#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace sluice::runtime::http {

/// The sockets that libcurl has open for one session. For SMTP and its kin it waits in a loop of its own, after a
/// message and after QUIT, and only the socket can end that wait.
class Sockets {
 public:
  /// Negative if it fails.
  int open(int family, int type, int protocol) {
    const int socket = ::socket(family, type | SOCK_CLOEXEC, protocol);
    const std::lock_guard lock(mutex_);
    if (socket >= 0) open_.push_back(socket);
    return socket;
  }

  int close(int socket) {
    const std::lock_guard lock(mutex_);
    std::erase(open_, socket);
    return ::close(socket);
  }

  /// True also at the end of the input.
  bool has_input() {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(open_, [](int socket) {
      pollfd watched{.fd = socket, .events = POLLIN};
      return ::poll(&watched, 1, 0) != 0;
    });
  }

  /// From any thread. Each read then finds the end at once.
  void stop_reading() {
    const std::lock_guard lock(mutex_);
    for (const int socket : open_) ::shutdown(socket, SHUT_RD);
  }

 private:
  std::mutex mutex_;
  std::vector<int> open_;
};

}  // namespace sluice::runtime::http
