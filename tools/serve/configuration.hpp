#pragma once

#include <filesystem>
#include <sluice/options.hpp>

#include "outbound.hpp"

namespace sluice::tools {

struct Configuration {
  RetryPolicy retry;
  ExecutorOptions executor;
  Outbound outbound;
};

/// Reads a server's TOML file. Throws InvalidArgument, with "FILE:LINE: ", for bad TOML, an unknown key or a bad value.
Configuration read_configuration(const std::filesystem::path& file);

}  // namespace sluice::tools
