#include "crowd.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace sluice::benchmark {
namespace {

std::string opening(Crowd::Habit habit, const std::string& authorization, int number) {
  if (habit == Crowd::Habit::idle) return {};
  const std::string head =
      fmt::format("POST /external-job-api/acquire/jobs HTTP/1.1\r\nHost: h\r\n{}\r\n", authorization);
  if (habit == Crowd::Habit::slow) return head + (number % 2 == 0 ? "X-Slow: " : "Content-Length: 9999\r\n\r\n");
  const std::string body =
      fmt::format(R"({{"topic":"t{}","workerId":"w{}","lockDuration":"PT1M","waitTime":"PT5M"}})", number % 50, number);
  return fmt::format("{}Content-Length: {}\r\n\r\n{}", head, body.size(), body);
}

}  // namespace

Socket::Socket(int port) : descriptor_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (descriptor_ >= 0 && ::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return;
  const int error = errno;
  ::close(descriptor_);
  throw std::system_error(error, std::generic_category(), "cannot connect to the server");
}

Socket::~Socket() { ::close(descriptor_); }

void Socket::send(std::string_view bytes) const { ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

void Socket::expect(std::string_view beginning) const {
  std::string reply(beginning.size(), ' ');
  ::recv(descriptor_, reply.data(), reply.size(), MSG_WAITALL);
  if (reply != beginning) throw std::runtime_error("the server answered '" + reply + "'");
}

bool Socket::is_waiting() const {
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return ::poll(&watched, 1, 0) == 0;
}

Crowd::Crowd(int port, const std::string& authorization, Habit habit, int size) {
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  for (int i = 0; i < size; ++i) sockets_.emplace_back(port).send(opening(habit, authorization, i));
  // Connections are accepted in order, so all are in once a later one is answered.
  const Socket last(port);
  last.send("GET /health HTTP/1.1\r\nHost: h\r\n\r\n");
  last.expect("HTTP/1.1 200");
  if (habit != Habit::slow) return;
  trickle_ = std::jthread([this, size](const std::stop_token& stop) {
    auto due = std::chrono::steady_clock::now();
    for (auto next = sockets_.begin(); !stop.stop_requested();) {
      next->send("x");
      if (++next == sockets_.end()) next = sockets_.begin();
      std::this_thread::sleep_until(due += std::chrono::microseconds(1'000'000 / size));
    }
  });
}

void Crowd::check_still_waiting() const {
  if (!std::ranges::all_of(sockets_, &Socket::is_waiting))
    throw std::runtime_error("the server did not keep the crowd waiting");
}

}  // namespace sluice::benchmark
