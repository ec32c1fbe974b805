// Tells link-local addresses from others.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <string>

namespace sluice::runtime::http {

/// True for an address that must not be connected to.
using AddressRule = std::function<bool(const sockaddr&)>;

/// 169.254.0.0/16, also inside an IPv6 address, and fe80::/10. Also fd00:ec2::254, which has the same use at AWS.
bool is_link_local(const sockaddr& address);

/// True if `host`, as a URL has it, is an address in any notation and the rule refuses it. No name is looked up.
bool is_refused_literal(std::string host, const AddressRule& refuses);

}  // namespace sluice::runtime::http
