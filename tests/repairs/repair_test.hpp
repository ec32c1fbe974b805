#pragma once

#include <sluice/insight.hpp>
#include <sluice/repairs.hpp>

#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {

using Texts = std::vector<std::string>;

class RepairTest : public Scenario {
 protected:
  RepairTest() : Scenario({.callback_base = "http://127.0.0.1/callbacks/", .log = [](const LogEntry&) {}}) {
    engine.handlers().add("call", [this](Task& task) {
      keys.push_back(task.idempotency_key());
      if (during_call) during_call(task);
      if (is_down) throw PermanentFailure("down for " + task.business_key());
    });
  }

  /// No repair may damage the database or its counts, and only a warned one may leave an instance stuck.
  void TearDown() override {
    Scenario::TearDown();
    for (const Finding& finding : engine.insight().check()) {
      EXPECT_TRUE(may_be_stuck && finding.kind == "stuck") << finding.activity_id << ": " << finding.message;
    }
  }

  void start(const std::string& body, const Variables& variables = {}) { start_file(declared(body), variables); }

  /// The audit trail, as "USER ACTION TARGET".
  static Texts lines(const Query<AuditEntry>& query) {
    Texts all;
    for (const AuditEntry& entry : query.list()) all.push_back(entry.user + ' ' + entry.action + ' ' + entry.target);
    return all;
  }

  /// The details of the instance's events of one kind.
  Texts timeline(const std::string& what) {
    Texts details;
    for (const HistoryEvent& event : engine.history().timeline(instance)) {
      if (event.what == what) details.push_back(event.detail);
    }
    return details;
  }

  Texts armed() {
    Texts ids;
    for (const Execution& each :
         runtime.executions().process_instance_id(instance).where("waitsFor", "standby").list()) {
      ids.push_back(each.activity_id);
    }
    std::ranges::sort(ids);
    return ids;
  }

  Repairs repairs = engine.repairs().as("ada");
  bool is_down = false;
  bool may_be_stuck = false;
  std::function<void(Task&)> during_call;
  /// The idempotency key of each call.
  Texts keys;
};

/// start -> fork -> each of `ids` -> join -> the user task "last"
inline std::string parallel(std::string elements, std::initializer_list<std::string> ids,
                            const std::string& gateway = "parallelGateway") {
  for (const std::string& id : ids) elements += path({"fork", id, "join"});
  return branches(elements + node(gateway, "fork") + node(gateway, "join") + user("last") + flow("join", "last"),
                  {"fork"});
}

}  // namespace sluice::test
