#include "runtime/triggers/network/kinds.hpp"

#include <sluice/network_triggers.hpp>

namespace sluice {

void add_network_triggers(StartTriggers& triggers, const NetworkOptions& network) {
  using namespace runtime::triggers;
  for (const auto kind : {mail_kind, ftp_kind, queue_kind}) triggers.add_kind(kind(network));
}

}  // namespace sluice
