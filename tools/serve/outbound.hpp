// The part of the configuration that says how processes call out.
#pragma once

#include <sluice/handlers.hpp>
#include <string>
#include <vector>

namespace sluice::tools {

namespace settings {
struct Key;
}

struct ConfiguredHandler {
  std::string name;
  Handler handler;
  HandlerOptions options;
};

struct Outbound {
  std::vector<ConfiguredHandler> handlers;

  /// The top-level keys that fill this object.
  std::vector<settings::Key> keys();
  /// Call once all of the file has been read, or if there is none.
  void bind(Handlers& target) const;
};

}  // namespace sluice::tools
