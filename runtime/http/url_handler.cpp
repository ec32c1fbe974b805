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
  return Json(std::move(members)).dump();
}

/// The start of a body, on one line.
std::string excerpt(const Client& client, const std::string& body) {
  std::string text = client.without_secrets(body.substr(0, masked_size));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return text.empty() ? text : ": " + printable(text, excerpt_size);
}

/// Throws InvalidArgument if the reply means to set variables and they cannot be read.
Variables variables_in(const Reply& reply) {
  const auto first = reply.body.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || reply.body[first] != '{') return {};
  Json body;
  try {
    body = Json::parse(reply.body);
  } catch (const InvalidArgument&) {
    if (reply.media_type.find("json") != std::string::npos) throw;
  }
  const Json& variables = body["variables"];
  if (variables.is_null()) return {};
  if (variables.kind() != Json::Kind::object) {
    throw InvalidArgument(fmt::format("'variables' must be an object, not {}", variables.kind_name()));
  }
  return to_variables(variables);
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
    for (auto& [name, value] : variables_in(reply)) task.set(name, std::move(value));
  } catch (const InvalidArgument& error) {
    throw failure(" with a body that cannot be used: " + client.without_secrets(error.what()));
  }
}

}  // namespace

Handler url_handler(const UrlHandlerOptions& options) {
  return [client = std::make_shared<Client>(options)](Task& task) { call(*client, task); };
}

}  // namespace sluice
