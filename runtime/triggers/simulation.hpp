#pragma once

#include "runtime/triggers/haul.hpp"

namespace sluice::runtime::triggers {

/// See StartTriggers::simulate. The definition must be one that does not run.
std::vector<SimulatedRecord> simulate(const Source& source, const Secrets& secrets, Time since,
                                      const SimulateOptions& options);

}  // namespace sluice::runtime::triggers
