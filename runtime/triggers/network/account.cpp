#include "runtime/triggers/network/account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sluice::runtime::triggers {

Account::Account(const TriggerSettings& settings, const Protocol& protocol, NetworkOptions rules, Login login)
    : host(settings.required("host")),
      user(settings.secret("user")),
      password(settings.secret("password")),
      allows_plaintext(settings.flag("allowplaintext")),
      network(std::move(rules)) {
  if (login == Login::required) {
    settings.required("user");
    settings.required("password");
  }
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

std::string Account::explain(const http::TransferFailed& failure) const {
  switch (failure.code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return "the server's certificate is not trusted for this host; name its issuer's in <cafile>";
    case CURLE_SSL_CACERT_BADFILE:
      return fmt::format("cannot read certificates from '{}'", network.ca_file);
    case CURLE_SSL_CONNECT_ERROR:
      return "the TLS handshake failed; check that <protocol> and <port> go together";
    default:
      return failure.what();
  }
}

void Account::fail(std::string_view cause) const {
  throw Refusal(fmt::format("{}: {}", address, printable(cause, 500)));
}

}  // namespace sluice::runtime::triggers
