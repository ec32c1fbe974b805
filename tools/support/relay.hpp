// Stands between a client and a server on loopback, for the benchmark and the tests.
#pragma once

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace sluice::tools {

class Relay {
 public:
  /// One connection that has ended.
  struct Session {
    /// What the client sent.
    std::string sent;
    std::size_t received = 0;
    std::chrono::duration<double, std::milli> took{};
  };

  explicit Relay(int server_port) : server_port_(server_port) {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 16) != 0 ||
        ::getsockname(listener_, generic, &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "the relay cannot listen");
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::thread([this] { run(); });
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() {
    ::shutdown(listener_, SHUT_RDWR);
    thread_.join();
    ::close(listener_);
  }

  int port() const { return port_; }
  std::vector<Session> sessions() const {
    const std::lock_guard lock(mutex_);
    return sessions_;
  }

  /// The next connection on which the client sends these bytes passes nothing more in either direction, nor them.
  void freeze_at(std::string bytes) {
    const std::lock_guard lock(mutex_);
    fatal_ = std::move(bytes);
  }
  /// Each connection on which the client sends these bytes is closed.
  void hang_up_at(std::string bytes) {
    const std::lock_guard lock(mutex_);
    last_words_ = std::move(bytes);
  }
  enum class Fate : std::uint8_t { passes, is_lost, loses_its_answer };
  /// `decide` is asked, on the relay's thread, whenever a client begins a round trip. Either loss closes the
  /// connection.
  void on_round_trip(std::function<Fate()> decide) {
    const std::lock_guard lock(mutex_);
    decide_ = std::move(decide);
  }
  bool has_frozen() const {
    const std::lock_guard lock(mutex_);
    return fatal_.empty();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Link {
    /// The client's and the server's.
    std::array<int, 2> sockets;
    Session session;
    Clock::time_point began = Clock::now();
    bool is_frozen = false;
    /// Of the round trip that is under way.
    std::optional<Fate> fate;
  };

  static sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }
  static int new_socket() { return ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

  void run() {
    while (true) {
      std::vector<pollfd> watched{{listener_, POLLIN, 0}};
      for (const Link& link : links_) {
        for (const int socket : link.sockets) watched.push_back({socket, POLLIN, 0});
      }
      ::poll(watched.data(), watched.size(), -1);
      auto events = watched.begin() + 1;
      for (auto link = links_.begin(); link != links_.end(); events += 2) {
        const bool is_open = (events[0].revents == 0 || pass(*link, 0)) && (events[1].revents == 0 || pass(*link, 1));
        link = is_open ? std::next(link) : end(link);
      }
      if (watched.front().revents != 0 && !accept()) break;
    }
    while (!links_.empty()) end(links_.begin());
  }

  bool accept() {
    const int client = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0) return errno != EINVAL;
    const Link& link = links_.emplace_back(Link{{client, new_socket()}});
    const int on = 1;
    for (const int socket : link.sockets) ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const sockaddr_in server = loopback(server_port_);
    if (::connect(link.sockets[1], reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0) end(--links_.end());
    return true;
  }

  /// False at the end of the connection.
  bool pass(Link& link, int from) {
    std::array<char, 65536> bytes;
    const ssize_t size = ::recv(link.sockets[from], bytes.data(), bytes.size(), 0);
    if (size <= 0) return false;
    if (from == 1) {
      link.session.received += size;
      if (std::exchange(link.fate, std::nullopt) == Fate::loses_its_answer) return false;
    } else if (!link.is_frozen) {
      link.session.sent.append(bytes.data(), size);
      const std::lock_guard lock(mutex_);
      if (decide_ && !link.fate) link.fate = decide_();
      if (link.fate == Fate::is_lost) return false;
      if (!last_words_.empty() && link.session.sent.contains(last_words_)) return false;
      link.is_frozen = !fatal_.empty() && std::string_view(bytes.data(), size).contains(fatal_);
      if (link.is_frozen) fatal_.clear();
    }
    return link.is_frozen || ::send(link.sockets[1 - from], bytes.data(), size, MSG_NOSIGNAL) == size;
  }

  std::list<Link>::iterator end(std::list<Link>::iterator link) {
    for (const int socket : link->sockets) ::close(socket);
    link->session.took = Clock::now() - link->began;
    const std::lock_guard lock(mutex_);
    sessions_.push_back(std::move(link->session));
    return links_.erase(link);
  }

  int server_port_;
  int listener_ = new_socket();
  int port_ = 0;
  std::list<Link> links_;

  mutable std::mutex mutex_;
  std::vector<Session> sessions_;
  std::string fatal_;
  std::string last_words_;
  std::function<Fate()> decide_;

  std::thread thread_;
};

}  // namespace sluice::tools
