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
  /// A TOML file, or empty for none.
  std::filesystem::path config;
  /// Where others reach this server, such as "https://flow.example". It overrides the configuration's.
  std::string public_url;
  bool executor = true;
};

/// Serves the REST API until SIGINT or SIGTERM, then returns the exit code. Call it before any thread is started.
///
/// Once requests are answered it prints "Sluice is listening on http://HOST:PORT/flowable-rest/service/" to stdout.
/// Throws sluice::Error if it cannot start: a bad configuration or model, a port in use, an unusable database.
int serve(const ServeOptions& options);

}  // namespace sluice::tools
