#include "rest/http/server.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <memory>
#include <system_error>

namespace sluice::rest::http {
namespace {

/// How long to leave clients in the backlog when the process has run out of descriptors or memory.
constexpr std::chrono::milliseconds shortage_pause(20);

/// A TLS client past the limit can be told so only after a handshake, which takes a thread. This many more get one,
/// for this long.
constexpr std::size_t surplus_connections = 64;
constexpr std::chrono::seconds surplus_time(2);

/// Leaves descriptors for the database and for outgoing calls, however many clients come.
Limits within_descriptors(Limits limits) {
  constexpr rlim_t most_spared = 1024;
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    const rlim_t for_clients = files.rlim_cur - std::min(files.rlim_cur / 2, most_spared);
    limits.connections = std::min<rlim_t>(limits.connections, for_clients);
  }
  return limits;
}

/// OpenSSL writes without MSG_NOSIGNAL.
void block_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

struct Server::Client {
  Server& server;
  Descriptor socket;
  bool is_surplus;
};

Server::Server(Listener listener, const Limits& limits, Application application)
    : capacity_(within_descriptors(limits)),
      tls_(listener.tls()),
      protocol_(std::move(application), capacity_),
      stop_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (stop_event_.get() < 0) throw Error("cannot start the server: " + std::generic_category().message(errno));
  acceptor_ = std::thread([this, port = std::move(listener)] { accept_all(port); });
}

Server::~Server() {
  begin_stop();
  ::eventfd_write(stop_event_.get(), 1);
  acceptor_.join();
  std::unique_lock lock(mutex_);
  all_left_.wait(lock, [&] { return connections_ == 0; });
  if (last_ended_) ::pthread_join(*last_ended_, nullptr);
}

Load Server::load() const {
  const std::lock_guard lock(mutex_);
  return {connections_, capacity_.requests.used(), capacity_.long_polls.size(), capacity_.turned_away};
}

void Server::accept_all(const Listener& listener) {
  std::array<pollfd, 3> watched{{{.fd = listener.descriptor(), .events = POLLIN},
                                 {.fd = stop_event_.get(), .events = POLLIN},
                                 {.fd = capacity_.long_polls.hang_up_event(), .events = POLLIN}}};
  while (true) {
    if (::poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (watched[1].revents != 0) return;
    if (watched[2].revents != 0) capacity_.long_polls.end_abandoned();
    if (watched[0].revents == 0) continue;
    Descriptor socket(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket.get() >= 0) {
      admit(std::move(socket));
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      std::this_thread::sleep_for(shortage_pause);
    }
  }
}

Refusal Server::full() const {
  return {503, fmt::format("all {} connections are in use; try again later", capacity_.limits.connections)};
}

void Server::admit(Descriptor socket) {
  const std::lock_guard lock(mutex_);
  const bool is_surplus = connections_ >= capacity_.limits.connections;
  if (is_surplus) ++capacity_.turned_away;
  if (is_surplus && !tls_) return turn_away(socket.get(), full());
  if (connections_ >= capacity_.limits.connections + surplus_connections) return;
  // std::thread cannot be given a stack size.
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, Protocol::stack_size);
  auto* client = new Client{*this, std::move(socket), is_surplus};
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, &Server::run, client);
  ::pthread_attr_destroy(&attributes);
  if (error == 0) {
    ++connections_;
  } else {
    const std::unique_ptr<Client> refused(client);
    if (!tls_) turn_away(refused->socket.get(), {503, "the server cannot start another thread; try again later"});
  }
}

void* Server::run(void* client) noexcept {
  const std::unique_ptr<Client> own(static_cast<Client*>(client));
  Server& server = own->server;
  try {
    server.serve(std::move(own->socket), own->is_surplus);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): with no memory for a reply, the close is the reply
  }
  server.leave();
  return nullptr;
}

void Server::serve(Descriptor socket, bool is_surplus) {
  if (tls_) block_sigpipe();
  const Limits limits =
      is_surplus ? Limits{.transfer_timeout = surplus_time, .idle_timeout = surplus_time} : capacity_.limits;
  Connection connection(std::move(socket), tls_.get(), stop_event_.get(), limits);
  if (!is_surplus) return protocol_.serve(connection);
  if (connection.await_request() && connection.write(last_words(full()))) connection.linger();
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
