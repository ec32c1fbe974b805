#pragma once

#include <string>

#include "repair_test.hpp"

namespace sluice::test {

/// A test of repairs to many dead letters at once.
class Bulk : public RepairTest {
 protected:
  /// Business keys alternate between "even" and "odd".
  void kill(int count, const std::string& more = "") {
    is_down = true;
    engine.deploy(declared(line(service("call", async) + user("next") + more, {"call", "next"})));
    for (int i = 0; i < count; ++i) instance = runtime.start("p", {.business_key = i % 2 == 0 ? "even" : "odd"}).id;
    engine.run_jobs();
    is_down = false;
  }
  Query<Job> dead() { return management.dead_letters(); }
};

}  // namespace sluice::test
