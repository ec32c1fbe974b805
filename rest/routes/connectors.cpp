// Deliveries to webhooks. They need no account, since each trigger checks its own credentials.
#include <sluice/webhook.hpp>

#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response refusal(const WebhookReply& reply) {
  Response response = http::error_response(reply.status, reply.error);
  // Its challenges are those of accounts, and its delay that of a busy server.
  response.headers.clear();
  if (reply.status == 401) response.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="Sluice webhook")");
  if (reply.retry_after) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(*reply.retry_after);
    response.headers.emplace_back("Retry-After", std::to_string(seconds.count()));
  }
  return response;
}

Response deliver_to_connector(const Call& call) {
  http::Request& request = call.request;
  const WebhookReply reply = call.engine.start_triggers().receive({
      .method = std::string(request.method()),
      .target = std::string(request.target()),
      .header = [&](const std::string& name) { return std::string(request.header(name)); },
      .read_body = [&] { return request.read_body(); },
      .begin_wait = [&] { return request.begin_long_poll(); },
  });
  return reply.error.empty() ? json_reply(reply.body, reply.status) : refusal(reply);
}

}  // namespace

Routes connector_routes() {
  return {{"POST", "{path...}", deliver_to_connector, Access::anyone},
          {"PUT", "{path...}", deliver_to_connector, Access::anyone}};
}

}  // namespace sluice::rest
