// The part of the configuration that says how processes call out.
#pragma once

#include <memory>
#include <sluice/handlers.hpp>
#include <string>
#include <vector>

namespace sluice {
class StartTriggers;
}

namespace sluice::tools {

namespace settings {
struct Key;
}

struct ConfiguredHandler {
  std::string name;
  HandlerOptions options;
};

struct Outbound {
  Outbound();

  std::vector<ConfiguredHandler> handlers;

  /// The top-level keys that fill this object.
  std::vector<settings::Key> keys();
  /// Adds the handlers, and those of HTTP and mail tasks. Call once all of the file has been read, or if there is none.
  /// Only now are secrets read, so a model can be checked against the file on a machine that lacks them.
  void bind(Handlers& target) const;
  /// Adds the kinds of start trigger that use the network, and the secrets, which it does not read.
  void bind(StartTriggers& target) const;

 private:
  struct Details;
  std::shared_ptr<Details> details_;
};

}  // namespace sluice::tools
