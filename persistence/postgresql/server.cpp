#include "persistence/postgresql/server.hpp"

#include <libpq-fe.h>
#include <sys/socket.h>

#include <algorithm>
#include <sluice/databases.hpp>
#include <sluice/error.hpp>

namespace sluice::persistence::postgresql {
namespace {

using std::chrono::microseconds;

microseconds since_start(Server::Clock::time_point time) {
  return std::chrono::duration_cast<microseconds>(time.time_since_epoch());
}

/// libpq's own messages quote what they cannot read, and would take a piece of such a password for a host.
std::string checked(std::string url) {
  const std::string_view rest = std::string_view(url).substr(url.find("://") + 3);
  const std::size_t at = rest.rfind('@');
  const bool is_ambiguous = at != std::string_view::npos && rest.find_first_of("@/?") < at;
  PQconninfoOption* options = is_ambiguous ? nullptr : PQconninfoParse(url.c_str(), nullptr);
  if (options == nullptr) {
    throw InvalidArgument(
        "the PostgreSQL URL is malformed or has an unknown parameter; write "
        "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with %40 for @, %2F for /, %3F for ? and %25 for % inside a part");
  }
  PQconninfoFree(options);
  return url;
}

}  // namespace

Server::Server(std::string url, Duration lock_timeout)
    : url(checked(std::move(url))), name(without_password(this->url)), lock_timeout(lock_timeout) {}

void Server::add_socket(int socket) {
  const std::lock_guard lock(mutex_);
  sockets_.insert(socket);
}

void Server::remove_socket(int socket) {
  const std::lock_guard lock(mutex_);
  sockets_.erase(socket);
}

void Server::cut_connections() {
  const std::lock_guard lock(mutex_);
  for (const int socket : sockets_) ::shutdown(socket, SHUT_RDWR);
}

Time Server::now() const { return Time(std::chrono::floor<Duration>(since_start(Clock::now()) + offset_.load())); }

void Server::set_clock(microseconds time, Clock::time_point asked) {
  // It moves only as far as it is provably wrong, so a slow answer does not make it jitter.
  offset_ = std::clamp(offset_.load(), time - since_start(Clock::now()), time - since_start(asked));
}

}  // namespace sluice::persistence::postgresql
