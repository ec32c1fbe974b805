#pragma once

#include <filesystem>
#include <sluice/options.hpp>

#include "outbound.hpp"

namespace sluice::tools {

struct Configuration {
  std::string public_url;
  RetryPolicy retry;
  ExecutorOptions executor;
  Outbound outbound;
};

/// `url` without its trailing slash. Throws InvalidArgument unless it is http or https, a host and perhaps a path.
std::string checked_public_url(std::string url);

/// Reads a server's TOML file. Throws InvalidArgument, with "FILE:LINE: ", for bad TOML, an unknown key or a bad value.
Configuration read_configuration(const std::filesystem::path& file);

}  // namespace sluice::tools
