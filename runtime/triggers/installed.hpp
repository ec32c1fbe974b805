#pragma once

#include <memory>
#include <sluice/trigger_kind.hpp>
#include <vector>

namespace sluice::runtime {
class Core;
}

namespace sluice::runtime::triggers {

struct Installed {
  /// Those that this engine has and that are not in error, whether they run or not. Empty before `start`.
  std::vector<std::shared_ptr<Trigger>> triggers;
  /// A trigger that used to be reached at an address does not load.
  bool lacks_an_address = false;
};
std::shared_ptr<const Installed> installed(Core& core);

}  // namespace sluice::runtime::triggers
