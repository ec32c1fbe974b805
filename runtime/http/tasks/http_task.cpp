#include <fmt/core.h>

#include "definitions/model/built_ins.hpp"
#include "task_call.hpp"
#include "tasks/charsets.hpp"
#include "tasks/tasks.hpp"

namespace sluice::runtime::http {
namespace {

using namespace definitions::built_ins;

const std::string utf8 = "UTF-8";

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(printable(text, Value::max_size)); }

/// Each field is evaluated once, before anything is sent.
struct Fields {
  Task& task;

  bool flag(std::string_view name) const { return read_field(task, name, read_flag); }
  std::string text(std::string_view name, const std::string& otherwise = {}) const {
    const std::string given = field_text(task, name);
    return given.empty() ? otherwise : given;
  }

  std::string method = read_field(task, "requestMethod", read_method);
  Parts url = task.field_parts("requestUrl");
  Parts headers = task.field_parts("requestHeaders");
  Parts secure_headers = task.field_parts("requestSecureHeaders");
  Parts body = task.field_parts("requestBody");
  std::string encoding = text("requestBodyEncoding");
  Duration timeout = read_field(task, "requestTimeout", read_timeout);
  bool disallows_redirects = flag("disallowRedirects");
  std::string handled_list = text("handleStatusCodes");
  std::string failing_list = text("failStatusCodes");
  StatusCodes handled = in_field("handleStatusCodes", [this] { return StatusCodes(handled_list); });
  StatusCodes failing = in_field("failStatusCodes", [this] { return StatusCodes(failing_list); });
  bool ignores_failure = flag("ignoreException");
  std::string prefix = text("resultVariablePrefix", task.activity_id());
  std::string body_variable = text("responseVariableName", prefix + "ResponseBody");
  bool saves_json = flag("saveResponseVariableAsJson");
  bool saves_response = flag("saveResponseParameters");
  bool is_transient = flag("saveResponseParametersTransient");
  bool saves_request = flag("saveRequestVariables");
};

void add_body(TaskCall& call, const Fields& fields) {
  Request& request = call.request;
  const Type type = fields.body.size() == 1 ? fields.body[0].value.type() : Type::string;
  if (fields.body.empty() || type == Type::null) return;
  const Header* given = find_header(request.headers, "Content-Type");
  std::string charset = fields.encoding.empty() && given != nullptr ? charset_of(given->value) : fields.encoding;
  if (charset.empty()) charset = utf8;

  request.has_secure_body = has_secret(fields.body);
  request.body =
      type == Type::bytes ? fields.body[0].value.text() : recode(call.filler.fill(fields.body), utf8, charset);
  if (!request.body) throw InvalidArgument("it cannot be written in the charset " + definitions::text::quote(charset));
  if (given != nullptr) return;
  const std::string text_type = type == Type::json ? "application/json" : "text/plain; charset=" + charset;
  request.headers.push_back({"Content-Type", type == Type::bytes ? "application/octet-stream" : text_type});
  check(request.headers.back());
}

void prepare(TaskCall& call, const Fields& fields, const CallLimits& limits) {
  Request& request = call.request;
  request.headers = in_field("requestHeaders", [&] { return read_headers(fields.headers, call.filler); });
  for (Header& header :
       in_field("requestSecureHeaders", [&] { return read_headers(fields.secure_headers, call.filler); })) {
    header.is_secure = true;
    request.headers.push_back(std::move(header));
  }
  in_field("requestBody", [&] { add_body(call, fields); });
  request.follows_redirects = !fields.disallows_redirects;
  request.limits = limits;
  if (fields.timeout != Duration::zero()) request.limits.timeout = fields.timeout;
}

void save_request(Task& task, const Fields& fields, TaskCall& call) {
  Redactor redactor = with_signature({}, task);
  redactor.add(call.request.url.password);
  const auto as_sent = [&](const Parts& parts) { return text_or_null(redactor.mask(shown(parts))); };
  const Variables saved = {
      {"RequestMethod", fields.method},
      {"RequestUrl", as_sent(fields.url)},
      {"RequestHeaders", as_sent(fields.headers)},
      {"RequestBody", as_sent(fields.body)},
      {"RequestBodyEncoding", text_or_null(fields.encoding)},
      {"RequestTimeout", static_cast<int>(fields.timeout.count())},
      {"DisallowRedirects", fields.disallows_redirects},
      {"FailStatusCodes", text_or_null(fields.failing_list)},
      {"HandleStatusCodes", text_or_null(fields.handled_list)},
      {"IgnoreException", fields.ignores_failure},
      {"SaveRequestVariables", true},
      {"SaveResponseParameters", fields.saves_response},
  };
  for (const auto& [name, value] : saved) task.set(fields.prefix + name, value);
}

/// A body whose status is the news stays text if it is not the JSON that was expected.
Value body_of(const Reply& reply, const Fields& fields, TaskCall& call) {
  std::string body = call.without_secrets(reply.body);
  if (body.empty()) return {};
  try {
    if (fields.saves_json) return Json::parse(body);
  } catch (const InvalidArgument& error) {
    if (reply.status < 300) call.refuse_body(reply, error.what());
  }
  return is_utf8(body) ? Value(std::move(body)) : Value::bytes(std::move(body));
}

void save_response(Task& task, const Reply& reply, const Fields& fields, TaskCall& call) {
  const auto save = [&](const std::string& name, Value value) {
    fields.is_transient ? task.set_transient(name, std::move(value)) : task.set(name, std::move(value));
  };
  if (fields.saves_response) {
    std::string lines;
    for (const Header& header : reply.headers) lines += fmt::format("{}: {}\n", header.name, header.value);
    save(fields.prefix + "ResponseProtocol", text_or_null(call.without_secrets(reply.protocol)));
    save(fields.prefix + "ResponseStatusCode", static_cast<int>(reply.status));
    save(fields.prefix + "ResponseReason", text_or_null(call.without_secrets(reply.reason)));
    save(fields.prefix + "ResponseHeaders", text_or_null(call.without_secrets(lines)));
  }
  Value body = body_of(reply, fields, call);
  save(fields.body_variable, body);
  task.set_result(std::move(body));
}

bool is_failure(const Reply& reply, const StatusCodes& failing) {
  constexpr long too_many_requests = 429;
  if (failing.has(reply.status) || (reply.status == too_many_requests && reply.retry_after())) return true;
  // A list that names no 5xx says nothing about them.
  return reply.status >= 500 && !failing.has_any(500, 599);
}

}  // namespace

void run_http_task(Task& task, Transport& transport, const OutboundOptions& options) {
  const Fields fields{task};
  TaskCall call = in_field("requestUrl", [&] { return TaskCall(task, options.secrets, fields.method, fields.url); });
  prepare(call, fields, options.http);
  if (fields.saves_request) save_request(task, fields, call);
  attempt(task, fields.ignores_failure, fields.prefix + "ErrorMessage", [&] {
    Reply reply = call.send(transport);
    if (const std::string charset = charset_of(reply.header("Content-Type")); !charset.empty()) {
      if (auto text = recode(reply.body, charset, utf8)) reply.body = std::move(*text);
    }
    save_response(task, reply, fields, call);
    if (fields.handled.has(reply.status)) throw BpmnError(fmt::format("HTTP{}", reply.status), call.describe(reply));
    if (is_failure(reply, fields.failing)) call.fail(reply);
  });
}

}  // namespace sluice::runtime::http
