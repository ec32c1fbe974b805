#include "runtime/triggers/kinds/kinds.hpp"

namespace sluice::runtime::triggers {

TriggerKind file_kind() {
  return {.id = "file", .make = [](const TriggerSettings&) -> std::unique_ptr<Trigger> {
            throw InvalidArgument("this kind is not built yet");
          }};
}

}  // namespace sluice::runtime::triggers
