#include "task_call.hpp"

#include <fmt/core.h>

#include "definitions/values/text.hpp"

namespace sluice::runtime::http {
namespace {

/// Dots are not escaped in a URL, and a segment of them would lead to another path.
void refuse_dot_segments(const Parts& url) {
  std::string before;
  for (const FieldPart& part : url) {
    const std::string text = part.value.to_string();
    const bool starts_segment = before.ends_with('/') && before.find_first_of("?#") == std::string::npos;
    if (part.origin == FieldPart::Origin::expression && starts_segment && (text == "." || text == "..")) {
      throw InvalidArgument("a value in the URL's path must not be '.' or '..'");
    }
    before += text;
  }
}

}  // namespace

Redactor with_signature(Redactor redactor, Task& task) {
  const std::string url = task.callback_url();
  redactor.add(url.substr(url.rfind('.') + 1));
  return redactor;
}

TaskCall::TaskCall(Task& task, const Secrets& secrets, std::string method, const Parts& url)
    : filler(secrets),
      request{.method = std::move(method), .url = http_url(filler.fill(url))},
      task_(task),
      name_(request.method + ' ' + public_part(shown(url))) {
  refuse_dot_segments(url);
}

Reply TaskCall::send(Transport& transport) {
  const auto supply = [&](const char* name, const std::string& value) {
    if (!value.empty() && find_header(request.headers, name) == nullptr) request.headers.push_back({name, value});
  };
  if (const Url& url = request.url; !url.user.empty() || !url.password.empty()) {
    const std::string credentials = definitions::text::to_base64(url.user + ':' + url.password);
    filler.redactor().add(credentials);
    supply("Authorization", "Basic " + credentials);
  }
  supply("Idempotency-Key", task_.idempotency_key());
  if (find_header(request.headers, "traceparent") == nullptr) {
    supply("traceparent", task_.trace().parent);
    supply("tracestate", task_.trace().state);
  }
  try {
    return http::send(transport, request, task_.stop_token());
  } catch (const TransferFailed& failure) {
    throw HandlerFailed(fmt::format("{} failed: {}", error_redactor().mask(name_), failure.what()));
  }
}

Redactor TaskCall::error_redactor() {
  Redactor redactor = with_signature(filler.redactor(), task_);
  redactor.add(request.url.password);
  redactor.add(request.url.query);
  for (const Header& header : request.headers) {
    if (header.is_secure || definitions::text::same_letters(header.name, "Authorization")) redactor.add(header.value);
  }
  return redactor;
}

std::string TaskCall::describe(const Reply& reply) {
  const Redactor redactor = error_redactor();
  return fmt::format("{} answered {}{}", redactor.mask(name_), reply.status, redactor.excerpt(reply.body));
}

void TaskCall::fail(const Reply& reply) {
  if (const auto delay = reply.retry_after()) throw RetryLater(describe(reply), *delay);
  throw HandlerFailed(describe(reply));
}

void TaskCall::refuse_body(const Reply& reply, const std::string& cause) {
  // The JSON parser's quotation may be cut in the middle of what must be masked.
  const std::string unquoted = cause.substr(0, cause.find("; last read"));
  throw HandlerFailed(error_redactor().mask(
      fmt::format("{} answered {} with a body that cannot be used: {}", name_, reply.status, unquoted)));
}

}  // namespace sluice::runtime::http
