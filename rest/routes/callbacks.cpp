// Signed URLs, which need no account.
#include "rest/api/shapes.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

/// So that a stranger cannot make the server take in a body.
Json read_if_genuine(const Call& call) {
  if (!call.engine.callbacks().is_genuine(call.id())) {
    throw NotFound("this is not a callback URL of this server; check that it is whole");
  }
  // A sender's empty test request must not use up the wait.
  const std::string body = call.request.read_body();
  if (body.empty()) throw InvalidArgument("a callback needs a JSON object as its body; {} will do");
  return Json::parse(body);
}

Response deliver(const Call& call, Callback callback) {
  callback.trace = call.trace();
  const bool is_first = call.engine.callbacks().deliver(call.id(), callback);
  return json_reply(Shape().add("accepted", true).add("repeat", !is_first).done());
}

Response answer(const Call& call) { return deliver(call, {.variables = to_variables(read_if_genuine(call))}); }

Response report_error(const Call& call) {
  const Body body(read_if_genuine(call));
  body.allow_only({"errorCode", "errorMessage", "variables"});
  return deliver(call, {.kind = Callback::Kind::error,
                        .variables = body.variables("variables"),
                        .error_code = body.required_text("errorCode"),
                        .error_message = body.text("errorMessage")});
}

Response report_failure(const Call& call) {
  const Body body(read_if_genuine(call));
  body.allow_only({"errorMessage"});
  return deliver(call, {.kind = Callback::Kind::failure, .error_message = body.text("errorMessage")});
}

Response get_url(const Call& call) {
  return json_reply(Shape().add("callbackUrl", call.engine.callbacks().url(call.id())).done());
}

}  // namespace

Routes callback_routes() {
  return {
      {"POST",
       "callbacks/{ticket}",
       answer,
       Access::anyone,
       {"answerCallback", "Trigger a wait, with each member as a variable", "200:CallbackReceipt", "object"}},
      {"POST",
       "callbacks/{ticket}/error",
       report_error,
       Access::anyone,
       {"raiseCallbackError", "Raise a BPMN error at a wait", "200:CallbackReceipt", "CallbackError"}},
      {"POST",
       "callbacks/{ticket}/fail",
       report_failure,
       Access::anyone,
       {"failCallback", "Report that the work behind a wait has failed", "200:CallbackReceipt", "CallbackFailure"}},
      {"POST",
       "runtime/executions/{id}/callback-url",
       get_url,
       Access::call,
       {"getCallbackUrl", "Get the signed URL of an execution's wait", "200:CallbackUrl"}},
  };
}

}  // namespace sluice::rest
