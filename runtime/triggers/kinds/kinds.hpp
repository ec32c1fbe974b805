// The kinds that every engine has.
#pragma once

#include <sluice/trigger_kind.hpp>

namespace sluice::runtime::triggers {

TriggerKind manual_kind();
TriggerKind time_kind();
TriggerKind file_kind();
TriggerKind webhook_kind();

}  // namespace sluice::runtime::triggers
