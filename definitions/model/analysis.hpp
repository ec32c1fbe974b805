#pragma once

#include <functional>
#include <string>

#include "definitions/model/process.hpp"

namespace sluice::definitions {

/// Builds the graph of a process whose flows are linked, and sets what the interpreter needs from it.
void build_graph(Process& process);

/// Finds what will deploy but is probably a mistake.
void find_warnings(const Process& process, const std::function<void(const Node&, std::string)>& warn);

}  // namespace sluice::definitions
