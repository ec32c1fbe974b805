#pragma once

#include <span>
#include <string_view>

namespace sluice::rest::console {

struct Asset {
  std::string_view name;
  std::string_view media_type;
  std::string_view content;
};

/// The built files, from the source that build.js writes. Scripts, styles and images have a hash in their names.
std::span<const Asset> assets();

}  // namespace sluice::rest::console
