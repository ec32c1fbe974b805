#pragma once

#include <string>

#include "elements.hpp"

namespace sluice::test {

/// An event sub-process that starts when `condition` holds, and goes to `act`, an element with the id "act".
inline std::string alarm_scope(const std::string& condition, const std::string& act, bool interrupts = true) {
  const std::string alarm = node("startEvent", "alarm", when(condition), interrupts ? "" : "isInterrupting='false'");
  return node("subProcess", "watch", alarm + act + flow("alarm", "act"), "triggeredByEvent='true'");
}

}  // namespace sluice::test
