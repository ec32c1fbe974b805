#include "runtime/triggers/kinds/kinds.hpp"

namespace sluice::runtime::triggers {

TriggerKind webhook_kind() {
  return {.id = "webhook", .make = [](const TriggerSettings&) -> std::unique_ptr<Trigger> {
            throw InvalidArgument("this kind is not built yet");
          }};
}

}  // namespace sluice::runtime::triggers
