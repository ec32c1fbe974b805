#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <sluice/detail/descriptor.hpp>
#include <sluice/time.hpp>
#include <string>

namespace sluice::rest {

namespace http {
class TlsContext;
}

/// What clients may take from a server. Past a limit a request is refused at once.
struct Limits {
  /// The request line and the headers together.
  std::size_t head_bytes = std::size_t{32} << 10U;
  std::size_t body_bytes = std::size_t{64} << 20U;
  /// For a request that needs no login, which is a callback.
  std::size_t callback_body_bytes = std::size_t{4} << 20U;
  /// The large bodies of all requests together, each counted with what its JSON values will take. Callbacks have a
  /// quarter as much to themselves.
  std::size_t total_body_bytes = std::size_t{128} << 20U;
  /// Each has a thread.
  std::size_t connections = 4096;
  /// Those being worked on, which leaves out any that is still arriving, or is a long poll.
  std::size_t requests = 1024;
  std::size_t long_polls = 2048;
  /// From a request's first byte to its last, and again for its reply. The time to work on it does not count.
  Duration transfer_timeout = std::chrono::seconds(60);
  /// How long a connection stays open between requests.
  Duration idle_timeout = std::chrono::seconds(75);
};

/// PEM files. With neither, a port speaks plain HTTP.
struct TlsFiles {
  /// The server's certificate, followed by any intermediate ones.
  std::filesystem::path certificate;
  /// Not encrypted.
  std::filesystem::path key;

  bool empty() const { return certificate.empty() && key.empty(); }
};

using detail::Descriptor;

/// Who can connect to an address.
enum class Reach : std::uint8_t { loopback, network, everywhere };

/// The widest reach among the addresses of `host`. Throws InvalidArgument if it has none.
Reach reach_of(const std::string& host);

/// A bound port. Clients that connect before a server takes it over wait in its backlog.
class Listener {
 public:
  /// Port 0 picks a free one. Throws Conflict if the port is taken, and InvalidArgument for any other obstacle.
  Listener(const std::string& host, int port, const TlsFiles& tls = {});

  int port() const { return port_; }
  /// "http://HOST:PORT" or "https://HOST:PORT"
  const std::string& origin() const { return origin_; }
  int descriptor() const { return socket_.get(); }
  /// Null for plain HTTP.
  const std::shared_ptr<const http::TlsContext>& tls() const { return tls_; }

 private:
  std::shared_ptr<const http::TlsContext> tls_;
  Descriptor socket_;
  int port_ = 0;
  std::string origin_;
};

}  // namespace sluice::rest
