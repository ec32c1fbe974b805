#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <sluice/listener.hpp>
#include <string>
#include <string_view>
#include <system_error>

namespace sluice::test {

struct RawReply {
  /// 0 if the connection ended first.
  int status = 0;
  std::string head;
  std::string body;
};

/// Sends exact bytes to a port on loopback, as no HTTP library would.
class RawClient {
 public:
  explicit RawClient(int port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{.tv_sec = 20};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::generic_category(), "connect");
    }
  }

  /// False once the server takes no more.
  bool send(std::string_view bytes) {
    return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  }

  RawReply ask(std::string_view bytes) {
    send(bytes);
    return reply();
  }

  RawReply reply() {
    while (!input_.contains("\r\n\r\n")) {
      if (!receive()) return {};
    }
    RawReply reply{.head = take(input_.find("\r\n\r\n") + 4)};
    reply.status = std::stoi(reply.head.substr(std::string_view("HTTP/1.1 ").size()));
    constexpr std::string_view label = "Content-Length: ";
    if (const auto at = reply.head.find(label); at != std::string::npos) {
      const std::size_t size = std::stoul(reply.head.substr(at + label.size()));
      while (input_.size() < size && receive()) {
      }
      reply.body = take(size);
    }
    return reply;
  }

  /// True if the server ends the connection without another byte.
  bool closed() { return input_.empty() && !receive() && !timed_out_; }
  bool has_input() const {
    char byte = 0;
    return ::recv(socket_.get(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
  }
  /// How many calls it took to receive everything so far.
  int receives() const { return receives_; }

 private:
  bool receive() {
    std::array<char, 65536> buffer{};
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    timed_out_ = count < 0 && errno == EAGAIN;
    if (count <= 0) return false;
    input_.append(buffer.data(), static_cast<std::size_t>(count));
    ++receives_;
    return true;
  }

  std::string take(std::size_t size) {
    std::string taken = input_.substr(0, size);
    input_.erase(0, size);
    return taken;
  }

  rest::Descriptor socket_;
  std::string input_;
  int receives_ = 0;
  bool timed_out_ = false;
};

}  // namespace sluice::test
