#pragma once

#include <sluice/insight.hpp>

#include "elements.hpp"
#include "persistence/database/database.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

/// An engine on a database that a test can also open by itself. Unless it is damaged, it must pass the check in the
/// end.
class Stored : public ::testing::Test {
 protected:
  explicit Stored(Options options = {}) : engine(located(std::move(options))) {
    engine.handlers().add("fail",
                          [](Task& task) { throw std::runtime_error(task.business_key() == "odd" ? "odd" : "no"); });
    engine.handlers().add("call", [](Task&) {});
  }

  void TearDown() override {
    if (is_damaged) return;
    EXPECT_THAT(findings(), IsEmpty());
  }

  Options located(Options options = {}) const {
    options.database = stored.location();
    return options;
  }

  /// Each as "KIND at ACTIVITY: MESSAGE".
  std::vector<std::string> findings() {
    std::vector<std::string> lines;
    for (const Finding& each : insight.check())
      lines.push_back(each.kind + " at " + each.activity_id + ": " + each.message);
    return lines;
  }

  Id start(const std::string& key = "p", Variables variables = {}, const std::string& business_key = "") {
    return runtime.start(key, {.business_key = business_key, .variables = std::move(variables)}).id;
  }
  void trigger(const Id& instance, const std::string& activity, const Variables& variables = {}) {
    runtime.trigger(Wait{.process_instance_id = instance, .activity_id = activity}, variables);
  }
  void exhaust_jobs() {
    while (engine.run_jobs() > 0) engine.advance(2min);
  }

  std::int64_t number(const std::string& sql) {
    std::int64_t answer = 0;
    raw.read([&](persistence::Connection& connection) { answer = connection.integer(sql).value_or(0); });
    return answer;
  }
  void damage(const std::string& sql) {
    is_damaged = true;
    raw.write([&](persistence::Connection& connection) { ASSERT_GT(connection.execute(sql), 0) << sql; });
  }

  TempFolder folder;
  TestDatabase stored{folder / "test.db"};
  TestEngine engine;
  Runtime& runtime = engine.runtime();
  Insight insight = engine.insight();
  persistence::Database raw{{stored.location()}};
  bool is_damaged = false;
};

/// Waits in every way at once, in a loop and in a process that it calls, "child".
inline std::string every_wait() {
  return declared(branches(receive("wait") + boundary("late", "wait", timer("P9D")) + user("review") +
                               service("call", triggerable) + service("fail", async) + catches("pause", timer("P5D")) +
                               catches("mail", on("message", "m")) + node("receiveTask", "each", times(2)) +
                               node("callActivity", "down", "", "calledElement='child'"),
                           {"wait", "review", "call", "fail", "pause", "mail", "each", "down"}),
                  process(R"(<startEvent id="begin"/>)" + receive("inner") + flow("begin", "inner"), "child"));
}

template <class Records>
std::vector<Id> ids_of(const Records& records) {
  std::vector<Id> ids;
  ids.reserve(records.size());
  for (const auto& record : records) ids.push_back(record.id);
  return ids;
}

}  // namespace sluice::test
