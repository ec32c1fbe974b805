#include <fmt/core.h>

#include <algorithm>
#include <sluice/url_handler.hpp>

#include "client.hpp"

namespace sluice {
namespace {

using runtime::http::Client;
using runtime::http::Reply;

constexpr std::size_t excerpt_size = 300;
/// Secrets are masked before the excerpt is cut, so that the cut cannot leave half of one.
constexpr std::size_t masked_size = 16384;

std::string request_body(Task& task) {
  Json::Object members;
  members.emplace_back("executionId", task.execution_id());
  members.emplace_back("processInstanceId", task.process_instance_id());
  members.emplace_back("businessKey", task.business_key().empty() ? Json() : Json(task.business_key()));
  members.emplace_back("activityId", task.activity_id());
  members.emplace_back("variables", to_json(task.variables()));
  members.emplace_back("fields", to_json(task.fields()));
  if (!task.event().empty()) members.emplace_back("event", task.event());
  if (!task.arguments().empty()) {
    Json::Array arguments;
    std::ranges::transform(task.arguments(), std::back_inserter(arguments), &Value::to_json);
    members.emplace_back("arguments", std::move(arguments));
  }
  return Json(std::move(members)).dump();
}

/// The start of a body, on one line.
std::string excerpt(const Client& client, const std::string& body) {
  std::string text = client.without_secrets(body.substr(0, masked_size));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return text.empty() ? text : ": " + printable(text, excerpt_size);
}

/// Null unless the body is a JSON object. Throws InvalidArgument for a broken one that is labelled as JSON.
Json object_in(const Reply& reply) {
  const auto first = reply.body.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || reply.body[first] != '{') return {};
  try {
    return Json::parse(reply.body);
  } catch (const InvalidArgument&) {
    if (reply.media_type.find("json") != std::string::npos) throw;
    return {};
  }
}

/// Null if it is absent. Throws InvalidArgument if it is of another kind than `empty`.
const Json& member(const Json& body, std::string_view name, const Json& empty) {
  const Json& value = body[name];
  if (value.is_null() || value.kind() == empty.kind()) return value;
  throw InvalidArgument(fmt::format("'{}' must be {}, not {}", name, empty.kind_name(), value.kind_name()));
}

std::string text_member(const Json& body, std::string_view name) {
  const Json& value = member(body, name, "");
  return value.is_null() ? "" : value.text();
}

void apply(const Json& body, Task& task) {
  if (body["variables"].kind() == Json::Kind::array) {
    throw InvalidArgument(
        R"('variables' in a reply must be a plain object, such as {"amount": 42}, not Flowable's array)");
  }
  if (const Json& variables = member(body, "variables", Json::Object()); !variables.is_null()) {
    for (auto& [name, value] : to_variables(variables)) task.set(name, std::move(value));
  }
  if (const std::string code = text_member(body, "errorCode"); !code.empty()) {
    throw BpmnError(code, text_member(body, "errorMessage"));
  }
  task.set_result(body["result"]);
}

void call(Client& client, Task& task) {
  const Reply reply =
      client.post(request_body(task), {"Content-Type: application/json", "Idempotency-Key: " + task.idempotency_key()},
                  task.stop_token());
  const auto failure = [&](const std::string& detail) {
    return HandlerFailed(fmt::format("POST {} answered {}{}", client.public_url(), reply.status, detail));
  };
  if (reply.status < 200 || reply.status > 299) throw failure(excerpt(client, reply.body));
  try {
    apply(object_in(reply), task);
  } catch (const InvalidArgument& error) {
    throw failure(" with a body that cannot be used: " + client.without_secrets(error.what()));
  }
}

}  // namespace

Handler url_handler(const UrlHandlerOptions& options) {
  return [client = std::make_shared<Client>(options)](Task& task) { call(*client, task); };
}

}  // namespace sluice
