#pragma once

#include <string>
#include <string_view>

namespace sluice::rest {

/// What an Authorization header claims.
struct Credentials {
  bool is_token = false;
  /// Empty for a token.
  std::string user;
  std::string secret;

  /// Throws a Refusal with 401 unless it is well-formed Basic or Bearer.
  static Credentials parse(std::string_view authorization);

  /// Keyed with a random value of this process, so that neither it nor the time taken to compare it tells anything.
  std::string fingerprint() const;
};

}  // namespace sluice::rest
