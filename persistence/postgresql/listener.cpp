#include "persistence/postgresql/listener.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <sluice/error.hpp>
#include <system_error>

namespace sluice::persistence::postgresql {

Listener::Listener(Server& server, const Writer& own_writer, Backend::Listener tell)
    : server_(server), own_writer_(own_writer), tell_(std::move(tell)), stop_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (stop_event_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  thread_ = std::thread([this] { run(); });
}

Listener::~Listener() {
  ::eventfd_write(stop_event_, 1);
  thread_.join();
  ::close(stop_event_);
}

bool Listener::wait(int socket, int milliseconds) const {
  std::array<pollfd, 2> watched{{{stop_event_, POLLIN, 0}, {socket, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), milliseconds);
  return watched[0].revents == 0;
}

void Listener::listen() {
  Session session(server_, "sluice listener", std::string("SET idle_session_timeout = 0; LISTEN ") + channel);
  PGconn* connection = session.handle();
  tell_({});
  do {
    if (PQconsumeInput(connection) != 1) return session.close();
    while (const std::unique_ptr<PGnotify, decltype(&PQfreemem)> news{PQnotifies(connection), PQfreemem}) {
      if (news->be_pid != own_writer_.process_id()) tell_(news->extra);
    }
  } while (wait(PQsocket(connection), -1));
}

void Listener::run() {
  constexpr int pause = 500;
  do {
    try {
      listen();
    } catch (const StorageError&) {
      // The executor reports a database that is down, and its polls stand in meanwhile.
      continue;
    }
  } while (wait(-1, pause));
}

}  // namespace sluice::persistence::postgresql
