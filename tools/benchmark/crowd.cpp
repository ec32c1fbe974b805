#include "crowd.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <stdexcept>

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
