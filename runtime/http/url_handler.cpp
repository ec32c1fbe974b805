#include <fmt/core.h>

#include <algorithm>
#include <sluice/url_handler.hpp>

#include "task_call.hpp"

namespace sluice {
namespace {

using namespace runtime;
using namespace runtime::http;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string request_body(Task& task) {
  Json::Object members;
  members.emplace_back("executionId", task.execution_id());
  members.emplace_back("processInstanceId", task.process_instance_id());
  members.emplace_back("businessKey", text_or_null(task.business_key()));
  members.emplace_back("activityId", task.activity_id());
  members.emplace_back("variables", to_json(task.variables()));
  members.emplace_back("fields", to_json(task.fields()));
  members.emplace_back("callbackUrl", text_or_null(task.callback_url()));
  if (!task.event().empty()) members.emplace_back("event", task.event());
  if (!task.arguments().empty()) {
    Json::Array arguments;
    std::ranges::transform(task.arguments(), std::back_inserter(arguments), &Value::to_json);
    members.emplace_back("arguments", std::move(arguments));
  }
  return Json(std::move(members)).dump();
}

/// Null unless the body is a JSON object. Throws InvalidArgument for a broken one that is labelled as JSON.
Json object_in(const Reply& reply) {
  const auto first = reply.body.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || reply.body[first] != '{') return {};
  try {
    return Json::parse(reply.body);
  } catch (const InvalidArgument&) {
    if (reply.header("Content-Type").contains("json")) throw;
    return {};
  }
}

/// Null if it is absent. Throws InvalidArgument if it is of another kind than `empty`.
const Json* member(const Json& body, std::string_view name, const Json& empty) {
  const Json& value = body[name];
  if (value.is_null()) return nullptr;
  if (value.kind() == empty.kind()) return &value;
  throw InvalidArgument(fmt::format("'{}' must be {}, not {}", name, empty.kind_name(), value.kind_name()));
}

std::string text_member(const Json& body, std::string_view name) {
  const Json* value = member(body, name, "");
  return value == nullptr ? "" : value->text();
}

void apply(const Json& body, Task& task, TaskCall& call) {
  if (body["variables"].kind() == Json::Kind::array) {
    throw InvalidArgument(
        R"('variables' in a reply must be a plain object, such as {"amount": 42}, not Flowable's array)");
  }
  if (const Json* variables = member(body, "variables", Json::Object())) {
    for (auto& [name, value] : to_variables(*variables)) task.set(name, std::move(value));
  }
  if (const std::string code = text_member(body, "errorCode"); !code.empty()) {
    throw BpmnError(code, call.error_redactor().mask(text_member(body, "errorMessage")));
  }
  task.set_result(body["result"]);
}

class UrlHandler {
 public:
  explicit UrlHandler(const UrlHandlerOptions& options)
      : options_(options), url_(parts_of(options.url)), transport_(options.network, options.secrets) {
    for (const auto& [name, value] : options.headers) headers_.emplace_back(name, parts_of(value));
    // A secret that is missing now stops the program's start, and not a job later on.
    Filler trial(options_.secrets);
    http_url(trial.fill(url_));
    headers(trial);
  }

  void run(Task& task) {
    TaskCall call(task, options_.secrets, "POST", url_);
    call.request.headers = headers(call.filler);
    call.request.body = request_body(task);
    call.request.limits = options_.limits;
    Reply reply = call.send(transport_);
    if (reply.status < 200 || reply.status > 299) call.fail(reply);
    reply.body = call.without_secrets(std::move(reply.body));
    try {
      apply(object_in(reply), task, call);
    } catch (const InvalidArgument& error) {
      call.refuse_body(reply, error.what());
    }
  }

 private:
  Headers headers(Filler& filler) const {
    Headers all;
    for (const auto& [name, value] : headers_)
      check(all.emplace_back(Header{name, filler.fill(value), has_secret(value)}));
    if (find_header(all, "Content-Type") == nullptr) all.push_back({"Content-Type", "application/json"});
    return all;
  }

  UrlHandlerOptions options_;
  Parts url_;
  std::vector<std::pair<std::string, Parts>> headers_;
  Transport transport_;
};

}  // namespace

void UrlHandlerOptions::check() const {
  runtime::http::check(limits);
  if (const Parts parts = parts_of(url); !has_secret(parts)) http_url(shown(parts));
  for (const auto& [name, value] : headers) runtime::http::check(Header{name, shown(parts_of(value))});
}

Handler url_handler(const UrlHandlerOptions& options) {
  options.check();
  return [handler = std::make_shared<UrlHandler>(options)](Task& task) { handler->run(task); };
}

}  // namespace sluice
