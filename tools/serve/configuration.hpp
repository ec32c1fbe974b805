#pragma once

#include <filesystem>
#include <sluice/listener.hpp>
#include <sluice/options.hpp>

#include "log.hpp"
#include "outbound.hpp"
#include "serve.hpp"

namespace sluice::tools {

struct Configuration {
  std::string public_url;
  bool behind_proxy = false;
  /// How long a server that was told to stop goes on answering, for a load balancer to see that it is not ready.
  Duration stop_delay{};
  int connections = Options().connections;
  rest::TlsFiles tls;
  rest::Limits limits;
  LogSettings log;
  Duration idempotency_retention = Options().idempotency_retention;
  Duration expired_message_retention = Options().expired_message_retention;
  std::optional<Duration> history_retention;
  RetryPolicy retry;
  ExecutorOptions executor;
  Outbound outbound;
};

/// Reads a server's TOML file. Throws InvalidArgument, with "FILE:LINE: ", for bad TOML, an unknown key or a bad value.
Configuration read_configuration(const std::filesystem::path& file);

/// The file's settings, if there is one, overridden by the command line's. Also throws InvalidArgument if they would
/// have passwords cross a network in the clear unasked.
Configuration configuration_of(const ServeOptions& options);

/// What callback URLs begin with, for a server that listens on `host` as `origin`. Empty if nobody can know.
std::string callback_base(const Configuration& configuration, const std::string& host, const std::string& origin);

}  // namespace sluice::tools
