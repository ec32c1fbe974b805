#include "rest/http/server.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

namespace sluice::rest::http {
namespace {

/// How long to leave clients in the backlog when the process has run out of descriptors or memory.
constexpr std::chrono::milliseconds shortage_pause(20);

/// Refuses a client without waiting for it.
void turn_away(int socket, const std::string& cause) {
  const std::string reply = last_words({503, cause});
  ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
  ::shutdown(socket, SHUT_WR);
  // Input that is unread at the close would reset the connection.
  std::array<char, 8192> dropped{};
  ::recv(socket, dropped.data(), dropped.size(), 0);
}

}  // namespace

struct Server::Client {
  Server& server;
  Descriptor socket;
};

Server::Server(Listener listener, const Limits& limits, Application application)
    : limits_(limits), protocol_(std::move(application), limits), stop_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (stop_event_.get() < 0) throw Error("cannot start the server: " + std::generic_category().message(errno));
  acceptor_ = std::thread([this, port = std::move(listener)] { accept_all(port); });
}

Server::~Server() {
  ::eventfd_write(stop_event_.get(), 1);
  acceptor_.join();
  std::unique_lock lock(mutex_);
  all_left_.wait(lock, [&] { return connections_ == 0; });
  if (last_ended_) ::pthread_join(*last_ended_, nullptr);
}

void Server::accept_all(const Listener& listener) {
  std::array<pollfd, 2> watched{
      {{.fd = listener.descriptor(), .events = POLLIN}, {.fd = stop_event_.get(), .events = POLLIN}}};
  while (true) {
    if (::poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (watched[1].revents != 0) return;
    Descriptor socket(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket.get() >= 0) {
      admit(std::move(socket));
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      std::this_thread::sleep_for(shortage_pause);
    }
  }
}

void Server::admit(Descriptor socket) {
  const std::lock_guard lock(mutex_);
  if (connections_ >= limits_.connections) {
    turn_away(socket.get(), fmt::format("all {} connections are in use; try again later", limits_.connections));
    return;
  }
  // std::thread cannot be given a stack size.
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, Protocol::stack_size);
  auto* client = new Client{*this, std::move(socket)};
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, &Server::run, client);
  ::pthread_attr_destroy(&attributes);
  if (error == 0) {
    ++connections_;
  } else {
    const std::unique_ptr<Client> refused(client);
    turn_away(refused->socket.get(), "the server cannot start another thread; try again later");
  }
}

void* Server::run(void* client) noexcept {
  const std::unique_ptr<Client> own(static_cast<Client*>(client));
  Server& server = own->server;
  try {
    Connection connection(std::move(own->socket), server.stop_event_.get(), server.limits_);
    server.protocol_.serve(connection);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): with no memory for a reply, the close is the reply
  }
  server.leave();
  return nullptr;
}

void Server::leave() {
  std::optional<pthread_t> previous;
  {
    const std::lock_guard lock(mutex_);
    previous = std::exchange(last_ended_, ::pthread_self());
    if (--connections_ == 0) all_left_.notify_all();
  }
  if (previous) ::pthread_join(*previous, nullptr);
}

}  // namespace sluice::rest::http
