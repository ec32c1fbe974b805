#pragma once

#include <memory>
#include <sluice/trigger_kind.hpp>
#include <vector>

namespace sluice::runtime {
class Core;
}

namespace sluice::runtime::triggers {

/// The triggers that this engine has and that are not in error, whether they run or not. Empty before `start`.
std::shared_ptr<const std::vector<std::shared_ptr<Trigger>>> installed(Core& core);

}  // namespace sluice::runtime::triggers
