#pragma once

#include <string>
#include <vector>

#include "definitions/load.hpp"
#include "models.hpp"

namespace sluice::test {

/// The errors and warnings of a file "m.bpmn", as they are printed.
inline std::vector<std::string> problems_of(const std::string& xml) {
  std::vector<std::string> lines;
  for (const Problem& problem : definitions::load("m.bpmn", xml).problems) lines.push_back(problem.to_string());
  return lines;
}

/// Those of a process that has only this element, with the id "a", between its start and its end.
inline std::vector<std::string> problems_of_element(const std::string& element) {
  return problems_of(model(line(element, {"a"})));
}

}  // namespace sluice::test
