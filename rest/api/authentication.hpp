#pragma once

#include <array>
#include <string>
#include <string_view>

namespace sluice::rest {

/// Checks HTTP Basic credentials, in a time that tells nothing about the right ones.
class Authenticator {
 public:
  /// Throws InvalidArgument for an empty password.
  explicit Authenticator(const std::string& admin_password);

  /// The user that an Authorization header proves. Throws a Refusal with 401 if there is none.
  std::string user_of(std::string_view authorization) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  static Digest digest_of(std::string_view credentials);

  Digest admin_{};
};

}  // namespace sluice::rest
