#pragma once

#include <sluice/network.hpp>
#include <sluice/trigger_kind.hpp>

namespace sluice::runtime::triggers {

TriggerKind mail_kind(const NetworkOptions& network);
TriggerKind ftp_kind(const NetworkOptions& network);
TriggerKind queue_kind(const NetworkOptions& network);

}  // namespace sluice::runtime::triggers
