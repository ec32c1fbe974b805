#pragma once

#include <cstddef>
#include <sluice/time.hpp>
#include <string>

namespace sluice {

/// The rules for every outgoing connection.
struct NetworkOptions {
  /// Link-local addresses are where clouds serve a machine's credentials.
  bool allow_link_local = false;
  /// PEM certificates to trust in place of the system's.
  std::string ca_file;
  /// For HTTP, such as "http://proxy.example:3128"; it may name secrets. Proxies in the environment are not used,
  /// because a proxy resolves names itself, where the link-local rule cannot see them.
  std::string proxy;
  /// The hosts and domains to reach without the proxy, separated by commas.
  std::string no_proxy;
};

struct CallLimits {
  /// For the whole call, with its redirects.
  Duration timeout = std::chrono::seconds(30);
  Duration connect_timeout = std::chrono::seconds(10);
  /// After decompression.
  std::size_t max_reply_bytes = std::size_t{16} << 20U;
};

}  // namespace sluice
