#include "transport/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

#include "definitions/values/text.hpp"

namespace sluice::runtime::http {
namespace {

using Handle = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

/// Empty if the URL lacks it.
std::string part_of(const Handle& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

Url Url::parse(const std::string& text, std::initializer_list<std::string_view> schemes) {
  const auto refusal = [&](std::string_view cause) {
    return InvalidArgument(fmt::format("the URL is not a valid {}:// one: {}", fmt::join(schemes, ":// or "), cause));
  };
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7F; })) {
    throw refusal("it has a space or a control character; write values as ${url:encode(...)}");
  }
  const Handle handle(curl_url(), curl_url_cleanup);
  if (const CURLUcode code = curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), 0); code != CURLUE_OK) {
    throw refusal(curl_url_strerror(code));
  }
  Url url{.scheme = part_of(handle, CURLUPART_SCHEME),
          .host = part_of(handle, CURLUPART_HOST),
          .user = part_of(handle, CURLUPART_USER, CURLU_URLDECODE),
          .password = part_of(handle, CURLUPART_PASSWORD, CURLU_URLDECODE),
          .query = part_of(handle, CURLUPART_QUERY)};
  if (!std::ranges::contains(schemes, url.scheme)) {
    throw InvalidArgument(
        fmt::format("the URL must start with {}://, not {}:", fmt::join(schemes, ":// or "), url.scheme));
  }
  url.origin = fmt::format("{}://{}:{}", url.scheme, url.host, part_of(handle, CURLUPART_PORT, CURLU_DEFAULT_PORT));
  std::ranges::transform(url.origin, url.origin.begin(), definitions::text::lower);
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) curl_url_set(handle.get(), part, nullptr, 0);
  url.text = part_of(handle, CURLUPART_URL);
  return url;
}

std::string public_part(std::string url) {
  constexpr std::size_t longest = 300;
  url.resize(std::min(url.find_first_of("?#"), url.size()));
  const std::size_t slashes = url.find("//");
  const std::size_t host = slashes == std::string::npos ? 0 : slashes + 2;
  const std::size_t at = url.rfind('@', url.find('/', host));
  if (at != std::string::npos && at >= host) url.erase(host, at + 1 - host);
  return printable(url, longest);
}

}  // namespace sluice::runtime::http
