#include "request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::runtime::http {
namespace {

namespace text = definitions::text;

constexpr int most_redirects = 10;

void describe(Transfer& transfer, const Request& request) {
  // An empty Expect saves the round trip that libcurl would add before a large body.
  std::vector<std::string> lines{"Expect:"};
  for (const Header& header : request.headers) {
    // "Name:" would make libcurl leave the header out.
    lines.push_back(header.name + (header.value.empty() ? ";" : ": " + header.value));
  }
  const bool expects_body = request.method == "POST" || request.method == "PUT" || request.method == "PATCH";
  if (request.body || expects_body) {
    if (find_header(request.headers, "Content-Type") == nullptr) lines.emplace_back("Content-Type:");
    transfer.set(CURLOPT_POSTFIELDS, request.body ? request.body->data() : "");
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body ? request.body->size() : 0));
  }
  if (request.method == "HEAD") transfer.set(CURLOPT_NOBODY, 1L);
  transfer.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  transfer.set_list(CURLOPT_HTTPHEADER, lines);
  transfer.set(CURLOPT_USERAGENT, "Sluice");
  transfer.set(CURLOPT_ACCEPT_ENCODING, "gzip, deflate");
}

/// The last head counts: those of a proxy and of interim replies come before it.
Reply read_reply(Transfer& transfer) {
  Reply reply{.status = transfer.info<long>(CURLINFO_RESPONSE_CODE), .body = transfer.take_body()};
  for (const std::string_view line : transfer.head()) {
    if (line.starts_with("HTTP/")) {
      const std::size_t space = line.find(' ');
      reply.protocol = line.substr(0, space);
      reply.reason = text::trim(line.substr(std::min(line.find(' ', space + 1), line.size())));
      reply.headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      reply.headers.push_back({std::string(line.substr(0, colon)), std::string(text::trim(line.substr(colon + 1)))});
    }
  }
  return reply;
}

/// What some servers send as they close an idle connection, which may cross a request (RFC 9110, 15.5.9).
bool is_farewell(const Reply& reply) {
  return reply.status == 408 && text::same_letters(reply.header("Connection"), "close");
}

bool is_redirect(long status) { return (status >= 301 && status <= 303) || status == 307 || status == 308; }

void drop_headers(Request& request, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    std::erase_if(request.headers, [&](const Header& header) { return text::same_letters(header.name, name); });
  }
}

/// As a browser does, except that more stays behind at the first origin.
void redirect(Request& request, long status, const std::string& location) {
  const std::string origin = request.url.origin;
  try {
    request.url = http_url(location);
  } catch (const InvalidArgument&) {
    throw TransferFailed("it was redirected to something other than a valid http:// or https:// URL");
  }
  if ((status == 303 && request.method != "HEAD") || (status <= 302 && request.method == "POST")) {
    request.method = "GET";
    request.body.reset();
    drop_headers(request, {"Content-Type", "Content-Encoding", "Content-Language"});
  }
  if (request.url.origin == origin) return;
  if (request.body && request.has_secure_body) {
    throw TransferFailed("it was redirected to another origin, which must not get the secret in its body");
  }
  std::erase_if(request.headers, [](const Header& header) { return header.is_secure; });
  drop_headers(request, {"Authorization", "Proxy-Authorization", "Cookie", "Host"});
}

std::optional<std::time_t> read_date(std::string_view date) {
  const std::time_t time = curl_getdate(std::string(date).c_str(), nullptr);
  return time < 0 ? std::nullopt : std::optional(time);
}

}  // namespace

std::string_view Reply::header(std::string_view name) const {
  const Header* found = find_header(headers, name);
  return found != nullptr ? std::string_view(found->value) : std::string_view();
}

std::optional<Duration> Reply::retry_after() const {
  constexpr std::int64_t longest = std::chrono::seconds(std::chrono::years(1)).count();
  const auto seconds = [&](std::int64_t count) {
    return std::chrono::seconds(std::clamp<std::int64_t>(count, 0, longest));
  };
  const std::string_view value = header("Retry-After");
  if (value.empty()) return std::nullopt;
  if (std::ranges::all_of(value, text::is_digit)) return seconds(definitions::read_integer(value).value_or(longest));
  const auto then = read_date(value);
  if (!then) return std::nullopt;
  // The date is on the server's clock, which may differ from ours.
  return seconds(*then - read_date(header("Date")).value_or(std::time(nullptr)));
}

Reply send(Transport& transport, Request request, const std::stop_token& stop) {
  const auto began = Transfer::Clock::now();
  for (int redirects = 0; redirects <= most_redirects;) {
    Transfer transfer(transport, request.url, request.limits, began);
    describe(transfer, request);
    transfer.perform(stop);
    Reply reply = read_reply(transfer);
    if (is_farewell(reply) && transfer.used_kept_connection()) continue;
    const auto* location = transfer.info<const char*>(CURLINFO_REDIRECT_URL);
    if (!request.follows_redirects || !is_redirect(reply.status) || location == nullptr) return reply;
    redirect(request, reply.status, location);
    ++redirects;
  }
  throw TransferFailed(fmt::format("it was redirected more than {} times", most_redirects));
}

}  // namespace sluice::runtime::http
