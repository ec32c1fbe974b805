#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <sluice/detail/descriptor.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::test {

/// A service for a URL handler to call. A call stays open until the test answers it.
class LoopbackService {
 public:
  LoopbackService() {
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    socklen_t size = sizeof address_;
    if (::bind(listener_.get(), address, size) != 0 || ::listen(listener_.get(), 16) != 0 ||
        ::getsockname(listener_.get(), address, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
  }

  std::string url() const { return "http://127.0.0.1:" + std::to_string(ntohs(address_.sin_port)) + "/"; }

  /// False if no call comes in time.
  [[nodiscard]] bool await_call(std::chrono::milliseconds limit = std::chrono::seconds(30)) {
    pollfd waiting{.fd = listener_.get(), .events = POLLIN};
    if (::poll(&waiting, 1, static_cast<int>(limit.count())) != 1) return false;
    calls_.emplace_back(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    std::array<char, 4096> request{};
    return ::recv(calls_.back().get(), request.data(), request.size(), 0) > 0;
  }

  /// Answers the latest call with success.
  void answer() const {
    constexpr std::string_view reply = "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n";
    ::send(calls_.back().get(), reply.data(), reply.size(), MSG_NOSIGNAL);
  }

 private:
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  detail::Descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::vector<detail::Descriptor> calls_;
};

}  // namespace sluice::test
