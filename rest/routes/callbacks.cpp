// Signed URLs, which need no account.
#include "rest/api/shapes.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Response deliver(const Call& call, Callback callback) {
  callback.trace = call.trace();
  const bool is_first = call.engine.callbacks().deliver(call.id(), callback);
  return json_reply(Shape().add("accepted", true).add("repeat", !is_first).done());
}

Response answer(const Call& call) { return deliver(call, {.variables = to_variables(call.read_json())}); }

Response report_error(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"errorCode", "errorMessage", "variables"});
  return deliver(call, {.kind = Callback::Kind::error,
                        .variables = body.variables("variables"),
                        .error_code = body.required_text("errorCode"),
                        .error_message = body.text("errorMessage")});
}

Response report_failure(const Call& call) {
  const Body body = call.read_body();
  body.allow_only({"errorMessage"});
  return deliver(call, {.kind = Callback::Kind::failure, .error_message = body.text("errorMessage")});
}

Response get_url(const Call& call) {
  return json_reply(Shape().add("callbackUrl", call.engine.callbacks().url(call.id())).done());
}

}  // namespace

Routes callback_routes() {
  return {
      {"POST", "callbacks/{ticket}", answer, Access::anyone},
      {"POST", "callbacks/{ticket}/error", report_error, Access::anyone},
      {"POST", "callbacks/{ticket}/fail", report_failure, Access::anyone},
      {"POST", "runtime/executions/{id}/callback-url", get_url, Access::call},
  };
}

}  // namespace sluice::rest
