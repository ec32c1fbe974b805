#pragma once

#include <string>

#include "rest/http/message.hpp"

namespace sluice::rest {

/// What an Authorization header or a session's cookie claims.
struct Credentials {
  bool is_token = false;
  /// Empty for a token.
  std::string user;
  std::string secret;

  /// Throws a Refusal with 401 if the request has none that are well-formed.
  static Credentials of(const http::Request& request);

  /// Keyed with a random value of this process, so that neither it nor the time taken to compare it tells anything.
  std::string fingerprint() const;
};

}  // namespace sluice::rest
