#include "runtime/triggers/network/kinds.hpp"

namespace sluice::runtime::triggers {

TriggerKind queue_kind(const NetworkOptions&) {
  return {.id = "queue", .make = [](const TriggerSettings&) -> std::unique_ptr<Trigger> {
            throw InvalidArgument("this kind is not built yet");
          }};
}

}  // namespace sluice::runtime::triggers
