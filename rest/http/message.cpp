#include "rest/http/message.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <sluice/value.hpp>

namespace sluice::rest::http {
namespace {

/// Room for the problems of a large model, but not for a whole upload that an error quotes.
constexpr std::size_t max_cause_size = 16384;

constexpr auto labels = std::to_array<std::pair<int, std::string_view>>({
    {400, "Bad request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not found"},
    {405, "Method not allowed"},
    {408, "Request timeout"},
    {409, "Conflict"},
    {410, "Gone"},
    {413, "Content too large"},
    {414, "URL too long"},
    {415, "Content is not supported"},
    {416, "Range not satisfiable"},
    {422, "Unprocessable content"},
    {429, "Too many requests"},
    {431, "Headers too large"},
    {502, "Handler failed"},
    {503, "Service unavailable"},
});

std::string_view label_of(int status) {
  for (const auto& [code, label] : labels) {
    if (code == status) return label;
  }
  return "Internal server error";
}

}  // namespace

Response error_response(int status, std::string_view cause) {
  const Json body = Json::Object{{"message", label_of(status)}, {"exception", printable(cause, max_cause_size)}};
  Response response{.status = status, .body = body.dump(), .media_type = json_media_type};
  if (status == 401) {
    response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Sluice", charset="UTF-8")");
    response.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="Sluice")");
  }
  if (status == 503 || status == 429) response.headers.emplace_back("Retry-After", "1");
  return response;
}

std::string last_words(const Refusal& refusal) {
  const Response response = error_response(refusal.status, refusal.what());
  std::string text = fmt::format("HTTP/1.1 {} {}\r\nConnection: close\r\nContent-Type: {}\r\nContent-Length: {}\r\n",
                                 response.status, label_of(response.status), response.media_type, response.body.size());
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n" + response.body;
}

void turn_away(int socket, const Refusal& refusal) {
  const std::string reply = last_words(refusal);
  ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
  ::shutdown(socket, SHUT_WR);
  // Input that is unread at the close would reset the connection.
  std::array<char, 8192> dropped{};
  ::recv(socket, dropped.data(), dropped.size(), 0);
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace sluice::rest::http
