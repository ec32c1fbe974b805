#include "rest/api/session_cookie.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "rest/http/url.hpp"

namespace sluice::rest {
namespace {

constexpr std::string_view prefix = "sluice_session=";

}  // namespace

SessionUse session_use_of(const http::Request& request) {
  const std::string_view word = request.header("Sluice-Session");
  if (word.empty()) return SessionUse::none;
  return word == "login" ? SessionUse::login : SessionUse::cookie;
}

SessionCookie SessionCookie::of(const http::Request& request) {
  for (std::string_view cookie : http::split(request.header("Cookie"), ';')) {
    cookie.remove_prefix(std::min(cookie.find_first_not_of(' '), cookie.size()));
    if (!cookie.starts_with(prefix)) continue;
    const auto parts = http::split(cookie.substr(prefix.size()), '.');
    if (parts.size() == 2) return {std::string(parts[0]), std::string(parts[1])};
  }
  return {};
}

std::string SessionCookie::header(bool is_https) const {
  // With no Path, it goes to the base that set it, under whatever prefix a proxy has put before that.
  return fmt::format("{}{}; Max-Age={}; HttpOnly; SameSite=Strict{}", prefix,
                     secret.empty() ? "" : token_id + '.' + secret, secret.empty() ? 0 : session_lifetime.count(),
                     is_https ? "; Secure" : "");
}

}  // namespace sluice::rest
