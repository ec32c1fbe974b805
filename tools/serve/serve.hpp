#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sluice::tools {

struct ServeOptions {
  std::string db;
  std::string host = "127.0.0.1";
  /// 0 picks a free one.
  int port = 8080;
  /// Models, archives, or folders that hold them.
  std::vector<std::filesystem::path> deploy;
  /// A folder of trigger files to watch, or empty for none.
  std::filesystem::path triggers;
  /// A TOML file, or empty for none.
  std::filesystem::path config;
  /// Where others reach this server, such as "https://flow.example". It overrides the configuration's.
  std::string public_url;
  /// PEM files, which override the configuration's.
  std::filesystem::path tls_certificate;
  std::filesystem::path tls_key;
  /// Allows plain HTTP on an address that is not loopback, and believes the proxy's X-Forwarded headers.
  bool behind_proxy = false;
  bool executor = true;
};

/// Serves the REST API until SIGINT or SIGTERM. Call it before any thread is started.
///
/// Once requests are answered it prints "Sluice is listening on http://HOST:PORT/flowable-rest/service/" to stdout.
/// Throws sluice::Error if it cannot start: a bad configuration or model, a port in use, an unusable database.
void serve(const ServeOptions& options);

}  // namespace sluice::tools
