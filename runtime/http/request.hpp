// HTTP over the transport.
#pragma once

#include <optional>
#include <string>

#include "headers.hpp"
#include "transport/transport.hpp"

namespace sluice::runtime::http {

/// Throws InvalidArgument unless it is a valid http or https URL.
inline Url http_url(const std::string& text) { return Url::parse(text, {"http", "https"}); }

struct Request {
  std::string method;
  /// Its user and password are not sent: they belong in a header.
  Url url;
  Headers headers;
  std::optional<std::string> body;
  /// The body is for the first origin alone.
  bool has_secure_body = false;
  bool follows_redirects = false;
  CallLimits limits;
};

struct Reply {
  /// Empty if it is absent.
  std::string_view header(std::string_view name) const;
  /// What its Retry-After asks for.
  std::optional<Duration> retry_after() const;

  long status = 0;
  std::string protocol;
  std::string reason;
  Headers headers;
  std::string body;
};

/// Throws TransferFailed if no whole reply arrives, or a redirect cannot be followed.
Reply send(Transport& transport, Request request, const std::stop_token& stop);

}  // namespace sluice::runtime::http
