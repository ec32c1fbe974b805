#include "rest/api/call.hpp"

namespace sluice::rest {

std::string Call::parameter(std::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return {};
}

bool Call::flag(std::string_view name) const {
  const std::string value = parameter(name);
  return !value.empty() && flag_of(name, value);
}

Json Call::read_json() const {
  const std::string text = request.read_body();
  return text.empty() ? Json(Json::Object()) : Json::parse(text);
}

Trace Call::trace() const {
  return {std::string(request.header("traceparent")), std::string(request.header("tracestate"))};
}

std::string Call::idempotency_key() const {
  std::string_view key = request.header("Idempotency-Key");
  // The IETF draft puts it in quotes, and most clients do not.
  if (key.size() > 2 && key.starts_with('"') && key.ends_with('"')) key = key.substr(1, key.size() - 2);
  return std::string(key);
}

std::string Call::url(std::string_view collection, std::string_view id) const {
  std::string text;
  text.reserve(base_url.size() + collection.size() + 1 + id.size());
  text.append(base_url).append(collection) += '/';
  http::append_segment(text, id);
  return text;
}

Response json_reply(const Json& body, int status) {
  return {.status = status, .body = body.dump(), .media_type = http::json_media_type};
}

Response file_reply(std::string content, std::string_view media_type) {
  return {.body = std::move(content),
          .media_type = media_type,
          .headers = {{"Content-Security-Policy", "sandbox"}, {"X-Content-Type-Options", "nosniff"}}};
}

}  // namespace sluice::rest
