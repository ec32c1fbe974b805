#include "rest/http/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <limits>

namespace sluice::rest::http {
namespace {

constexpr std::size_t max_held_output = 16384;
constexpr std::chrono::seconds linger_time(2);
/// How long a reply may still take once the server stops.
constexpr std::chrono::seconds farewell_time(2);

}  // namespace

Connection::Connection(Descriptor socket, const TlsContext* tls, int stop_event, const Limits& limits)
    : transport_(std::move(socket), tls), stop_event_(stop_event), limits_(limits) {}

bool Connection::has_hung_up() const {
  pollfd watched{.fd = descriptor(), .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

Connection::Fault Connection::wait(short events, Clock::time_point deadline, bool until_stop) const {
  std::array<pollfd, 2> watched{{{.fd = descriptor(), .events = events}, {.fd = stop_event_, .events = POLLIN}}};
  while (true) {
    const auto left = std::chrono::ceil<Duration>(deadline - Clock::now()).count();
    if (left <= 0) return Fault::timed_out;
    const auto timeout = static_cast<int>(std::min<Duration::rep>(left, std::numeric_limits<int>::max()));
    if (::poll(watched.data(), until_stop ? 2 : 1, timeout) > 0) {
      return watched[1].revents != 0 ? Fault::stopping : Fault::none;
    }
  }
}

bool Connection::fill() {
  Transport::Progress progress{.awaited = POLLIN};
  if (transport_.has_buffered_input()) progress = transport_.receive(input_);
  while (progress.awaited != 0) {
    fault_ = wait(progress.awaited, deadline_, true);
    if (fault_ != Fault::none) return false;
    progress = transport_.receive(input_);
  }
  unread_ = {input_.data(), progress.bytes};
  return !unread_.empty();
}

bool Connection::await_request() {
  deadline_ = Clock::now() + limits_.idle_timeout;
  while (true) {
    // Some clients send an empty line after a body (RFC 9112, 2.2).
    unread_.remove_prefix(std::min(unread_.find_first_not_of("\r\n"), unread_.size()));
    if (!unread_.empty()) break;
    if (!fill()) return false;
  }
  deadline_ = Clock::now() + limits_.transfer_timeout;
  budget_ = limits_.head_bytes;
  return true;
}

ssize_t Connection::read(char* into, std::size_t size) {
  if (budget_ == 0) fault_ = Fault::over_budget;
  if (fault_ != Fault::none || (unread_.empty() && !fill())) return -1;
  const std::size_t count = std::min({size, unread_.size(), budget_});
  // Lines are asked for one byte at a time.
  if (count == 1) {
    *into = unread_.front();
  } else {
    unread_.copy(into, count);
  }
  unread_.remove_prefix(count);
  budget_ -= count;
  return static_cast<ssize_t>(count);
}

bool Connection::write(std::string_view bytes) {
  if (output_.size() + bytes.size() > max_held_output) return flush() && send(bytes);
  output_ += bytes;
  return !broken_;
}

bool Connection::flush() {
  const bool sent = send(output_);
  output_.clear();
  return sent;
}

bool Connection::send(std::string_view bytes) {
  auto deadline = Clock::now() + limits_.transfer_timeout;
  bool stopping = false;
  while (!bytes.empty() && !broken_) {
    if (const auto [sent, awaited] = transport_.send(bytes); sent > 0) {
      bytes.remove_prefix(sent);
    } else if (awaited == 0) {
      broken_ = true;
    } else if (const Fault fault = wait(awaited, deadline, !stopping); fault == Fault::stopping) {
      stopping = true;
      deadline = std::min(deadline, Clock::now() + farewell_time);
    } else {
      broken_ = fault == Fault::timed_out;
    }
  }
  return !broken_;
}

void Connection::linger() {
  if (!flush()) return;
  transport_.end_output();
  deadline_ = Clock::now() + linger_time;
  while (fill()) unread_ = {};
}

}  // namespace sluice::rest::http
