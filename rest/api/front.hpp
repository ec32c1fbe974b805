#pragma once

#include <string>
#include <string_view>

#include "rest/http/message.hpp"

namespace sluice::rest {

/// How clients see the server, which may be through TLS or a proxy.
struct Front {
  bool has_tls = false;
  /// Whether to believe X-Forwarded-For and X-Forwarded-Proto.
  bool behind_proxy = false;
  /// Without a trailing slash. May be empty.
  std::string public_url;

  /// What the caller put before the path, such as "https://flow.example". Throws InvalidArgument for a bad Host.
  std::string root_url(const http::Request& request) const;
  /// The caller's IPv4 address, or its IPv6 network, in which it could have any address.
  std::string client(const http::Request& request) const;
  /// Throws a Refusal with 403 for a write that a page of another site asked for, because a browser sends the
  /// credentials that it remembers along with any site's form.
  void refuse_cross_site_write(const http::Request& request) const;
};

}  // namespace sluice::rest
