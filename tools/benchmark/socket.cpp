#include "socket.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace sluice::benchmark {
namespace {

void check(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
}

int open_socket() { return ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

bool is_whole(const std::string& message) {
  constexpr std::string_view length = "\r\nContent-Length:";
  const std::size_t head = message.find("\r\n\r\n");
  if (head == std::string::npos) return false;
  const std::size_t at = std::string_view(message).substr(0, head).find(length);
  return at == std::string::npos ||
         message.size() >= head + 4 + std::strtoul(&message[at + length.size()], nullptr, 10);
}

}  // namespace

Socket::Socket(Descriptor opened) : descriptor_(opened.number) { check(descriptor_, "cannot open a socket"); }

Socket::Socket(int port) : Socket(Descriptor{open_socket()}) {
  const sockaddr_in address = loopback(port);
  check(::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
        "cannot connect to the server");
}

Socket::Socket() : Socket(Descriptor{open_socket()}) {
  const sockaddr_in address = loopback(0);
  check(::bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address), "cannot bind a port");
  check(::listen(descriptor_, SOMAXCONN), "cannot listen");
}

Socket::Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

int Socket::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  check(::getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size), "cannot read a socket's port");
  return ntohs(address.sin_port);
}

std::optional<Socket> Socket::accept() const {
  const int accepted = ::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0) return std::nullopt;
  return Socket(Descriptor{accepted});
}

void Socket::shut_down() const { ::shutdown(descriptor_, SHUT_RDWR); }

void Socket::send(std::string_view bytes) const { ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

std::string Socket::receive() const {
  std::string message;
  for (std::array<char, 2048> block{}; !is_whole(message);) {
    const ssize_t size = ::recv(descriptor_, block.data(), block.size(), 0);
    if (size <= 0) return {};
    message.append(block.data(), size);
  }
  return message;
}

std::string Socket::expect(std::string_view beginning) const {
  std::string reply = receive();
  if (!reply.starts_with(beginning)) throw std::runtime_error("the server answered '" + reply + "'");
  return reply;
}

bool Socket::is_waiting() const {
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return ::poll(&watched, 1, 0) == 0;
}

}  // namespace sluice::benchmark
