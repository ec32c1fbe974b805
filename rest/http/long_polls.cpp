#include "rest/http/long_polls.hpp"

#include <fmt/core.h>
#include <sys/epoll.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "rest/http/message.hpp"

namespace sluice::rest::http {

LongPolls::Entry::Entry(LongPolls& polls, int socket) : polls_(polls), socket_(socket) {
  const std::lock_guard lock(polls_.mutex_);
  if (polls_.is_closed_) throw stopping();
  if (polls_.by_socket_.size() >= polls_.most_) {
    throw Refusal(503, fmt::format("{} long polls are waiting already; try again later", polls_.most_));
  }
  polls_.by_socket_.emplace(socket_, source_);
  // If the kernel has no room to watch it, the wait just lasts until its timeout.
  epoll_event hang_up{.events = EPOLLRDHUP | EPOLLONESHOT, .data = {.fd = socket_}};
  ::epoll_ctl(polls_.watcher_.get(), EPOLL_CTL_ADD, socket_, &hang_up);
}

LongPolls::Entry::~Entry() {
  const std::lock_guard lock(polls_.mutex_);
  ::epoll_ctl(polls_.watcher_.get(), EPOLL_CTL_DEL, socket_, nullptr);
  polls_.by_socket_.erase(socket_);
}

LongPolls::LongPolls(std::size_t most) : most_(most), watcher_(::epoll_create1(EPOLL_CLOEXEC)) {
  if (watcher_.get() < 0) throw Error("cannot start the server: " + std::generic_category().message(errno));
}

void LongPolls::end_abandoned() {
  std::array<epoll_event, 64> events{};
  // Under the lock, so that a socket's number cannot pass to another client meanwhile.
  const std::lock_guard lock(mutex_);
  const int count = ::epoll_wait(watcher_.get(), events.data(), events.size(), 0);
  for (int i = 0; i < count; ++i) by_socket_.at(int{events.at(i).data.fd}).request_stop();
}

void LongPolls::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for (auto& [socket, source] : by_socket_) source.request_stop();
}

std::size_t LongPolls::size() const {
  const std::lock_guard lock(mutex_);
  return by_socket_.size();
}

}  // namespace sluice::rest::http
