#pragma once

#include <memory>
#include <sluice/error.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "definitions/model/process.hpp"

namespace sluice::definitions {

constexpr std::size_t max_nodes = 50'000;

struct Model {
  /// The executable ones. They are fit to run only if no problem is an error.
  std::vector<std::shared_ptr<const Process>> processes;
  /// In order of line.
  std::vector<Problem> problems;
};

/// Reads a BPMN file. `file` is its name in messages.
Model load(const std::string& file, std::string_view bytes);
/// As `load`, but without the limits that only keep a costly file from being deployed.
Model load_deployed(const std::string& file, std::string_view bytes);

bool has_errors(const std::vector<Problem>& problems);

}  // namespace sluice::definitions
