// Messages that find their own subscriber.
#include <array>

#include "rest/api/listing.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr const char* collection = "runtime/messages";

Json show_message(const Call& call, const BufferedMessage& message) {
  return Shape()
      .self(call, collection, message.id)
      .add("messageName", message.name)
      .text("businessKey", message.to.business_key)
      .text("processInstanceId", message.to.process_instance_id)
      .text("processDefinitionKey", message.to.process_key)
      .add("correlationVariables", write_variables(message.to.correlation, WireScope::unstated, ""))
      .add("variables", write_variables(message.variables, WireScope::unstated, ""))
      .time("receiveTime", message.received)
      .time("expireTime", message.expires)
      .add("expired", message.expired)
      .text("exceptionMessage", message.error)
      .done();
}

Response send(const Call& call) {
  const Body body = call.read_body();
  // A mistyped member would widen the search, and could reach another instance.
  body.allow_only({"messageName", "businessKey", "processInstanceId", "processDefinitionKey", "correlationVariables",
                   "variables", "timeToLive", "startIfAbsent", "tenantId"});
  check_no_tenant(body.text("tenantId"));
  for (const char* name : {"businessKey", "processInstanceId", "processDefinitionKey"}) {
    if (!body[name].is_null() && body.text(name).empty()) {
      throw InvalidArgument(std::string("'") + name + "' is empty; leave it out if any will do");
    }
  }
  Message message{.name = body.required_text("messageName"),
                  .to = {body.text("businessKey"), body.text("processInstanceId"), body.text("processDefinitionKey"),
                         body.variables("correlationVariables")},
                  .variables = body.variables("variables"),
                  .start_if_absent = body.flag("startIfAbsent")};
  if (!body["timeToLive"].is_null()) message.time_to_live = duration_of("timeToLive", body["timeToLive"]);
  const MessageResult result = call.engine.messages().send(call.from_caller(std::move(message)));
  constexpr std::array<std::pair<const char*, int>, 3> outcomes{
      {{"delivered", 200}, {"started", 201}, {"buffered", 202}}};
  const auto& [word, status] = outcomes.at(static_cast<std::size_t>(result.outcome));
  return json_reply(Shape()
                        .add("outcome", word)
                        .link(call, "processInstance", paths::instances, result.process_instance_id)
                        .link(call, "message", collection, result.message_id)
                        .done(),
                    status);
}

Response list_messages(const Call& call) {
  return Listing(call).answer(call.engine.messages().buffered(),
                              [&](const BufferedMessage& message) { return show_message(call, message); });
}

Response get_message(const Call& call) {
  return json_reply(
      show_message(call, find(call.engine.messages().buffered(), call.id(), "waiting or expired message")));
}

Response discard(const Call& call) {
  call.engine.messages().discard(call.id());
  return empty_reply();
}

}  // namespace

Routes message_routes() {
  return {
      {"POST", "runtime/messages", send, Access::call,
       with_key({"sendMessage", "Deliver a message, start a process with it, or keep it",
                 "200:MessageOutcome 201:MessageOutcome 202:MessageOutcome", "NewMessage"})},
      {"GET", "runtime/messages", list_messages, Access::read,
       paged("listMessages", "List messages that wait or have expired", "Message", Listed::messages)},
      {"GET",
       "runtime/messages/{id}",
       get_message,
       Access::read,
       {"getMessage", "Get a message that waits or has expired", "200:Message"}},
      {"DELETE", "runtime/messages/{id}", discard, Access::admin, {"discardMessage", "Discard a message", "204"}},
  };
}

}  // namespace sluice::rest
