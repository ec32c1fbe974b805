// How a browser carries its login.
#pragma once

#include <chrono>
#include <sluice/records.hpp>
#include <string>

#include "rest/http/message.hpp"

namespace sluice::rest {

inline constexpr std::chrono::seconds session_lifetime = std::chrono::hours(12);

/// What the header `Sluice-Session` asks for. No form or link can send it, and no script of another origin without
/// the CORS headers that the server never gives, so the cookie is of no use to other pages.
enum class SessionUse : std::uint8_t { none, login, cookie };

SessionUse session_use_of(const http::Request& request);

struct SessionCookie {
  Id token_id;
  std::string secret;

  /// Empty if the request has none.
  static SessionCookie of(const http::Request& request);

  /// The value of a Set-Cookie header. An empty cookie deletes the browser's.
  std::string header(bool is_https) const;
};

}  // namespace sluice::rest
