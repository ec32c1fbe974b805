#pragma once

#include <memory>

#include "definitions/model/process.hpp"

namespace sluice::fuzz {

/// Runs an instance in memory for a few steps, ending each wait in turn. A step may fail, but only with a typed error.
void walk(const std::shared_ptr<const definitions::Process>& process);

}  // namespace sluice::fuzz
