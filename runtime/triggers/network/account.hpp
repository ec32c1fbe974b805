// What the network kinds share: where the server is, how to log in, and a connection to it.
#pragma once

#include <sluice/trigger_kind.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "transport/transport.hpp"

namespace sluice::runtime::triggers {

/// The server has said no, or cannot be used.
struct Refusal : Error {
  using Error::Error;
};

/// The settings `host`, `port`, `user`, `password`, `cafile`, `allowplaintext` and `timeout`.
struct Account {
  struct Protocol {
    std::string_view name;
    int port;
    /// What libcurl is to make of it.
    std::string_view scheme = name;
  };

  enum class Login : std::uint8_t { required, optional };
  Account(const TriggerSettings& settings, const Protocol& protocol, NetworkOptions rules,
          Login login = Login::required);

  /// Those, and `others`.
  static std::vector<std::string> elements_with(std::vector<std::string> others);

  /// Throws a Refusal that names the server. `cause` may be the server's own words.
  [[noreturn]] void fail(std::string_view cause) const;
  /// In the words of the trigger's file.
  std::string explain(const http::TransferFailed& failure) const;

  std::string host;
  /// "PROTOCOL://HOST:PORT"
  std::string address;
  http::Url url;
  /// These two are for `TriggerContext::fill`.
  std::string user;
  std::string password;
  bool allows_plaintext;
  CallLimits limits;
  NetworkOptions network;
};

}  // namespace sluice::runtime::triggers
