#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <sluice/error.hpp>
#include <sluice/listener.hpp>
#include <system_error>

#include "rest/http/transport.hpp"

namespace sluice::rest {
namespace {

constexpr int backlog = 4096;

using Addresses = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Addresses resolve(const std::string& host, int port) {
  if (port < 0 || port > 65535) throw InvalidArgument(fmt::format("the port must be from 0 to 65535, not {}", port));
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); code != 0) {
    throw InvalidArgument(fmt::format("cannot listen on '{}': {}", host, ::gai_strerror(code)));
  }
  return {found, ::freeaddrinfo};
}

/// False, with errno set, if it fails.
bool listen_on(int socket, const addrinfo& address) {
  // Not SO_REUSEPORT, under which a second server would silently share the port.
  const int on = 1;
  return socket >= 0 && ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         ::bind(socket, address.ai_addr, address.ai_addrlen) == 0 && ::listen(socket, backlog) == 0;
}

int bound_port(int socket) {
  // An IPv4 address is shorter, and has its port in the same place.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

Reach reach_of(in_addr address) {
  if (address.s_addr == htonl(INADDR_ANY)) return Reach::everywhere;
  return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? Reach::loopback : Reach::network;
}

Reach reach_of(const addrinfo& found) {
  if (found.ai_family == AF_INET) return reach_of(reinterpret_cast<const sockaddr_in*>(found.ai_addr)->sin_addr);
  const in6_addr& address = reinterpret_cast<const sockaddr_in6*>(found.ai_addr)->sin6_addr;
  if (IN6_IS_ADDR_V4MAPPED(&address)) return reach_of(in_addr{address.s6_addr32[3]});
  if (IN6_IS_ADDR_UNSPECIFIED(&address)) return Reach::everywhere;
  return IN6_IS_ADDR_LOOPBACK(&address) ? Reach::loopback : Reach::network;
}

}  // namespace

Reach reach_of(const std::string& host) {
  const Addresses addresses = resolve(host, 0);
  Reach widest = Reach::loopback;
  for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
    widest = std::max(widest, reach_of(*each));
  }
  return widest;
}

Listener::Listener(const std::string& host, int port, const TlsFiles& tls)
    : tls_(tls.empty() ? nullptr : std::make_shared<http::TlsContext>(tls)) {
  const std::string name = !host.contains(':') ? host : "[" + host + "]";
  const Addresses addresses = resolve(host, port);
  int error = 0;
  for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (listen_on(socket.get(), *address)) {
      socket_ = std::move(socket);
      port_ = bound_port(socket_.get());
      origin_ = fmt::format("{}://{}:{}", tls_ ? "https" : "http", name, port_);
      return;
    }
    error = errno;
    if (error == EADDRINUSE) {
      throw Conflict(fmt::format(
          "cannot listen on {}:{}: the port is in use; stop the program that has it, or choose another", name, port));
    }
  }
  throw InvalidArgument(fmt::format("cannot listen on {}:{}: {}", name, port, std::generic_category().message(error)));
}

}  // namespace sluice::rest
