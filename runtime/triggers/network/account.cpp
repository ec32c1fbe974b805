#include "runtime/triggers/network/account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sluice::runtime::triggers {
namespace {

std::string required_secret(const TriggerSettings& settings, std::string_view name) {
  std::string text = settings.secret(name);
  if (text.empty()) settings.required(name);
  return text;
}

}  // namespace

Account::Account(const TriggerSettings& settings, const Protocol& protocol, NetworkOptions rules)
    : host(settings.required("host")),
      user(required_secret(settings, "user")),
      password(required_secret(settings, "password")),
      allows_plaintext(settings.flag("allowplaintext")),
      network(std::move(rules)) {
  network.proxy.clear();
  if (settings.has("cafile")) network.ca_file = settings.path("cafile");
  limits.timeout = limits.connect_timeout = settings.duration("timeout", limits.timeout);
  if (limits.timeout == Duration::zero()) settings.error("timeout", "<timeout> must be longer than zero");

  // JavaMail's -1 means the usual port.
  const std::int64_t port = settings.integer("port", 0, -1, 65535);
  const bool is_bare_ipv6 = std::ranges::count(host, ':') > 1 && !host.starts_with('[');
  const std::string authority =
      fmt::format("{}:{}", is_bare_ipv6 ? '[' + host + ']' : host, port > 0 ? port : protocol.port);
  address = fmt::format("{}://{}", protocol.name, authority);
  try {
    if (host.find_first_of("/@?#") != std::string::npos) throw InvalidArgument("it is a URL");
    if (!host.empty()) url = http::Url::parse(fmt::format("{}://{}", protocol.scheme, authority), {protocol.scheme});
  } catch (const InvalidArgument&) {
    settings.error("host", "<host> must be a name or an address, with its port given in <port>");
  }
}

std::vector<std::string> Account::elements_with(std::vector<std::string> others) {
  others.insert(others.end(), {"host", "port", "user", "password", "cafile", "allowplaintext", "timeout"});
  return others;
}

void Account::fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", address, printable(cause, 500))); }

}  // namespace sluice::runtime::triggers
