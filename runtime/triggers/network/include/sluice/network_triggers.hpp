#pragma once

#include <sluice/network.hpp>
#include <sluice/start_triggers.hpp>

namespace sluice {

/// Adds the kinds `mail`, `ftp` and `queue`.
void add_network_triggers(StartTriggers& triggers, const NetworkOptions& network = {});

}  // namespace sluice
