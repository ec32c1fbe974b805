#include "transport/addresses.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <memory>
#include <string_view>

namespace sluice::runtime::http {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view ipv4_link_local = "\xA9\xFE";
constexpr std::string_view aws_metadata = "\xFD\0\x0E\xC2\0\0\0\0\0\0\0\0\0\0\x02\x54"sv;

/// What stands before an IPv4 address in an IPv6 one.
constexpr std::string_view ipv4_carriers[] = {
    "\0\0\0\0\0\0\0\0\0\0\xFF\xFF"sv,      // mapped
    "\0\0\0\0\0\0\0\0\0\0\0\0"sv,          // compatible
    "\0\0\0\0\0\0\0\0\xFF\xFF\0\0"sv,      // translated
    "\0\x64\xFF\x9B\0\0\0\0\0\0\0\0"sv,    // NAT64
    "\0\x64\xFF\x9B\0\x01\0\0\0\0\0\0"sv,  // NAT64 for local use
    "\x20\x02"sv,                          // 6to4
};

template <class Address>
std::string_view bytes_of(const Address& address) {
  return {reinterpret_cast<const char*>(&address), sizeof address};
}

}  // namespace

bool is_link_local(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    return bytes_of(reinterpret_cast<const sockaddr_in&>(address).sin_addr).starts_with(ipv4_link_local);
  }
  if (address.sa_family != AF_INET6) return false;
  const in6_addr& six = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  const std::string_view bytes = bytes_of(six);
  return IN6_IS_ADDR_LINKLOCAL(&six) || bytes == aws_metadata ||
         std::ranges::any_of(ipv4_carriers, [&](std::string_view prefix) {
           return bytes.starts_with(prefix) && bytes.substr(prefix.size()).starts_with(ipv4_link_local);
         });
}

bool is_refused_literal(std::string host, const AddressRule& refuses) {
  if (host.starts_with('[')) host = host.substr(1, host.find_first_of("%]") - 1);
  if (host.ends_with('.')) host.pop_back();
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return false;
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  return refuses(*found->ai_addr);
}

}  // namespace sluice::runtime::http
