#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace sluice::benchmark {

/// By a workload's label, what each round has measured.
using Runs = std::map<std::string, std::vector<Figures>>;

/// `measured` is in the order of a round, so that each rate is compared with the floor before it.
void print_medians(const std::vector<Workload>& measured, const Runs& runs);

}  // namespace sluice::benchmark
