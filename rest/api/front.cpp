#include "rest/api/front.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rest/http/url.hpp"

namespace sluice::rest {
namespace {

using http::equal_ignoring_case;

/// Empty if it is not a URL.
std::string_view authority_of(std::string_view url) {
  const auto mark = url.find("://");
  if (mark == std::string_view::npos) return {};
  url.remove_prefix(mark + 3);
  return url.substr(0, url.find('/'));
}

/// The last member of a list, which the nearest proxy wrote. The others are the caller's word.
std::string_view last_of(std::string_view list) { return list.substr(list.find_last_of(", ") + 1); }

/// Some proxies write "192.0.2.1:555" or "[2001:db8::1]:555".
std::string without_port(std::string_view address) {
  if (address.starts_with('[')) return std::string(address.substr(1, address.find(']') - 1));
  return std::string(std::ranges::count(address, ':') == 1 ? address.substr(0, address.find(':')) : address);
}

/// Empty if it is not an address.
std::string network_of(const std::string& text) {
  in6_addr address{};
  if (::inet_pton(AF_INET, text.c_str(), &address) == 1) return text;
  if (::inet_pton(AF_INET6, text.substr(0, text.find('%')).c_str(), &address) != 1) return {};
  if (IN6_IS_ADDR_V4MAPPED(&address) || IN6_IS_ADDR_LOOPBACK(&address)) return text.substr(0, text.find('%'));
  std::fill_n(&address.s6_addr[8], 8, 0);
  std::array<char, INET6_ADDRSTRLEN> digits{};
  return fmt::format("{}/64", ::inet_ntop(AF_INET6, &address, digits.data(), digits.size()));
}

/// A page over https may call what we take for http, since a proxy may not have told us. The reverse is another site.
bool is_page_of(std::string_view page, std::string_view site) {
  return !site.empty() && equal_ignoring_case(authority_of(page), authority_of(site)) &&
         (page.starts_with("https://") || !site.starts_with("https://"));
}

}  // namespace

std::string Front::root_url(const http::Request& request) const {
  const std::string_view host = request.header("Host");
  if (!http::is_authority(host)) throw InvalidArgument("the Host header must be a host name with an optional port");
  if (equal_ignoring_case(host, authority_of(public_url))) return public_url;
  const std::string_view forwarded = behind_proxy ? last_of(request.header("X-Forwarded-Proto")) : "";
  return std::string(has_tls || equal_ignoring_case(forwarded, "https") ? "https://" : "http://").append(host);
}

std::string Front::client(const http::Request& request) const {
  const std::string forwarded =
      behind_proxy ? network_of(without_port(last_of(request.header("X-Forwarded-For")))) : "";
  return forwarded.empty() ? network_of(std::string(request.peer())) : forwarded;
}

void Front::refuse_cross_site_write(const http::Request& request) const {
  if (request.method() == "GET" || request.method() == "HEAD") return;
  // Browsers send at least one of these three, and no page can forge them.
  const std::string_view site = request.header("Sec-Fetch-Site");
  std::string_view page = request.header("Origin");
  if (page.empty()) page = request.header("Referer");
  const bool is_other_site = site == "cross-site" || site == "same-site";
  if (!is_other_site && (page.empty() || is_page_of(page, root_url(request)) || is_page_of(page, public_url))) return;
  throw http::Refusal(403, "a web page of another site may not change anything on " + root_url(request));
}

}  // namespace sluice::rest
