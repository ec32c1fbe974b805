#include "rest/api/credentials.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "rest/api/session_cookie.hpp"

namespace sluice::rest {
namespace {

using Key = std::array<unsigned char, crypto_generichash_KEYBYTES>;

Key random_key() {
  if (sodium_init() < 0) throw Error("libsodium cannot start");
  Key key{};
  crypto_generichash_keygen(key.data());
  return key;
}

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

Credentials parse_basic(std::string_view encoded) {
  std::string text(encoded.size(), '\0');
  std::size_t size = 0;
  const bool decoded = sodium_base642bin(bytes_of(text), text.size(), encoded.data(), encoded.size(), " ", &size,
                                         nullptr, sodium_base64_VARIANT_ORIGINAL) == 0;
  text.resize(size);
  const std::size_t colon = text.find(':');
  if (!decoded || colon == std::string::npos) throw http::Refusal(401, "Basic credentials are USER:PASSWORD in Base64");
  return {.user = text.substr(0, colon), .secret = text.substr(colon + 1)};
}

}  // namespace

Credentials Credentials::of(const http::Request& request) {
  // A browser may add a password that it remembers, which would outlast the logout.
  if (session_use_of(request) == SessionUse::cookie) {
    std::string secret = SessionCookie::of(request).secret;
    if (secret.empty()) throw http::Refusal(401, "there is no session; log in");
    return {.is_token = true, .secret = std::move(secret)};
  }
  const std::string_view authorization = request.header("Authorization");
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  const std::string_view value =
      authorization.substr(std::min(authorization.find_first_not_of(' ', scheme.size()), authorization.size()));
  if (http::equal_ignoring_case(scheme, "Basic")) return parse_basic(value);
  if (http::equal_ignoring_case(scheme, "Bearer")) return {.is_token = true, .secret = std::string(value)};
  throw http::Refusal(401, "log in with HTTP Basic authentication, as `curl -u USER:PASSWORD` does, or a Bearer token");
}

std::string Credentials::fingerprint() const {
  static const Key key = random_key();
  std::string text = (is_token ? "token " : "password " + user + ':') + secret;
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(bytes_of(digest), digest.size(), bytes_of(text), text.size(), key.data(), key.size());
  return digest;
}

}  // namespace sluice::rest
