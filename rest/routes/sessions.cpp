// A browser's login. It is a token in a cookie, so every node knows it, and `sluice token` lists and revokes it.
#include <ranges>
#include <sluice/session.hpp>

#include "rest/api/credentials.hpp"
#include "rest/api/session_cookie.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr std::size_t most_sessions_of_an_account = 100;

Response describe(const Call& call, int status) {
  const Roles roles = call.engine.accounts().find(call.user).value_or(Account()).roles;
  Json::Array names;
  if (allows(Access::read, roles)) names.emplace_back("read");
  if (allows(Access::call, roles)) names.emplace_back("call");
  if (allows(Access::admin, roles)) names.emplace_back("admin");
  return json_reply(Json::Object{{"user", call.user}, {"roles", std::move(names)}}, status);
}

Response with_cookie(const Call& call, Response response, const SessionCookie& cookie) {
  response.headers.emplace_back("Set-Cookie", cookie.header(call.base_url.starts_with("https://")));
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

/// Revokes those of the caller's sessions that `is_over` picks. It sees the newest first.
void end_sessions(const Call& call, const std::function<bool(const AccessToken&)>& is_over) {
  std::vector<AccessToken> tokens = call.engine.accounts().tokens();
  for (const AccessToken& token : std::views::reverse(tokens)) {
    if (token.account != call.user || token.label != session_label || !is_over(token)) continue;
    try {
      call.engine.accounts().revoke_token(token.id);
    } catch (const NotFound&) {
      // Another request was first.
      continue;
    }
  }
}

Response log_in(const Call& call) {
  // A session would outlive the token that it was made from.
  if (Credentials::of(call.request).is_token) throw http::Refusal(403, "a session begins with a password, not a token");
  std::size_t kept = 1;
  end_sessions(call, [&](const AccessToken& token) {
    return token.expires <= call.engine.now() || ++kept > most_sessions_of_an_account;
  });
  const IssuedToken issued =
      call.engine.accounts().issue_token(call.user, std::string(session_label), session_lifetime);
  return with_cookie(call, describe(call, 201), {issued.token.id, issued.secret});
}

Response get_session(const Call& call) { return describe(call, 200); }

Response log_out(const Call& call) {
  const Id id = SessionCookie::of(call.request).token_id;
  end_sessions(call, [&](const AccessToken& token) { return token.id == id; });
  return with_cookie(call, empty_reply(), {});
}

}  // namespace

Routes session_routes() {
  return {
      {"POST", "session", log_in, Access::read_or_call, {"logIn", "Exchange a password for a cookie", "201:Session"}},
      {"GET",
       "session",
       get_session,
       Access::read_or_call,
       {"getSession", "Get the caller's name and roles", "200:Session"}},
      {"DELETE", "session", log_out, Access::read_or_call, {"logOut", "End the session of the cookie", "204"}},
  };
}

const Schemas session_schemas = {{"Session", "user! roles!:string[]"}};

}  // namespace sluice::rest
