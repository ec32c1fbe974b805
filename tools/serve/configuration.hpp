#pragma once

#include <filesystem>
#include <sluice/handlers.hpp>
#include <sluice/options.hpp>
#include <string>
#include <vector>

namespace sluice::tools {

struct ConfiguredHandler {
  std::string name;
  Handler handler;
  HandlerOptions options;
};

struct Configuration {
  RetryPolicy retry;
  ExecutorOptions executor;
  std::vector<ConfiguredHandler> handlers;
};

/// Reads a server's TOML file. Throws InvalidArgument, with "FILE:LINE: ", for bad TOML, an unknown key or a bad value.
Configuration read_configuration(const std::filesystem::path& file);

}  // namespace sluice::tools
