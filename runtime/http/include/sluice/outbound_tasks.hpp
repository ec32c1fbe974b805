#pragma once

#include <cstdint>
#include <optional>
#include <sluice/handlers.hpp>
#include <sluice/network.hpp>
#include <sluice/secrets.hpp>
#include <string>

namespace sluice {

struct MailOptions {
  enum class Security : std::uint8_t { starttls, tls, none };

  /// If it is empty, mail tasks fail.
  std::string host;
  /// By default 587, 465 or 25, according to `security`.
  std::optional<int> port;
  /// With `starttls`, nothing is sent to a server that does not offer it.
  Security security = Security::starttls;
  /// These two may name secrets.
  std::string user;
  std::string password;
  /// Needed to log in with no `security`.
  bool allow_plain_password = false;
  /// For tasks that name no sender.
  std::string from;
  CallLimits limits;

  /// Throws InvalidArgument for the mistakes that show without reading a secret.
  void check() const;
};

struct OutboundOptions {
  Secrets secrets;
  NetworkOptions network;
  CallLimits http;
  MailOptions mail;
  /// How many jobs of one element run at once, in place of ExecutorOptions::handler_concurrency.
  std::optional<int> concurrency;
};

/// Makes the engine run `flowable:type="http"` and `"mail"` tasks, except those with a handler bound to their id.
/// Throws InvalidArgument for bad options, or if a secret that they name cannot be read.
void enable_outbound_tasks(Handlers& handlers, const OutboundOptions& options = {});

}  // namespace sluice
