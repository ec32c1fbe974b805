#include "rest/api/authentication.hpp"

#include <sodium.h>

#include <sluice/server.hpp>

#include "rest/http/message.hpp"

namespace sluice::rest {

Authenticator::Authenticator(const std::string& admin_password) {
  if (admin_password.empty()) throw InvalidArgument("the admin password must not be empty");
  if (sodium_init() < 0) throw Error("libsodium cannot start");
  admin_ = digest_of(std::string(admin_user) + ":" + admin_password);
}

Authenticator::Digest Authenticator::digest_of(std::string_view credentials) {
  Digest digest{};
  crypto_generichash(digest.data(), digest.size(), reinterpret_cast<const unsigned char*>(credentials.data()),
                     credentials.size(), nullptr, 0);
  return digest;
}

std::string Authenticator::user_of(std::string_view authorization) const {
  constexpr std::string_view scheme = "Basic ";
  if (!http::equal_ignoring_case(authorization.substr(0, scheme.size()), scheme)) {
    throw http::Refusal(401, "log in with HTTP Basic authentication, as `curl -u USER:PASSWORD` does");
  }
  const std::string_view encoded = authorization.substr(scheme.size());
  std::string credentials(encoded.size(), '\0');
  std::size_t size = 0;
  const bool decoded =
      sodium_base642bin(reinterpret_cast<unsigned char*>(credentials.data()), credentials.size(), encoded.data(),
                        encoded.size(), " ", &size, nullptr, sodium_base64_VARIANT_ORIGINAL) == 0;
  credentials.resize(size);
  // Digests have one length, so the comparison does not show the password's.
  if (!decoded || sodium_memcmp(digest_of(credentials).data(), admin_.data(), admin_.size()) != 0) {
    throw http::Refusal(401, "the user name or the password is wrong");
  }
  return std::string(admin_user);
}

}  // namespace sluice::rest
