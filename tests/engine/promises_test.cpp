// The finer points of docs/guarantees.md.
#include <set>

#include "reloading.hpp"

namespace sluice::test {
namespace {

class Promises : public Reloading {
 protected:
  Promises() {
    handle("call", [this](Task& task) {
      ids.push_back(task.execution_id());
      keys.push_back(task.idempotency_key());
      behaviour(task);
    });
  }

  static void fail(Task& /*task*/) { throw std::runtime_error("down"); }
  static std::string deadline(const std::string& activity) { return boundary("late", activity, timer("PT1H")); }

  std::vector<Id> ids;
  std::vector<std::string> keys;
  Handler behaviour = [](Task&) {};
};

TEST_F(Promises, ATokenKeepsItsIdAlongTheFlowUntilItLeavesAWait) {
  const std::string between = node("exclusiveGateway", "g") + node("task", "t", "", async);
  start(line(service("call") + between + receive("a") + logs("b", "", triggerable) + receive("c"),
             {"call", "g", "t", "a", "b", "c"}));
  pass();
  EXPECT_EQ(execution_at("a"), ids.at(0));
  for (const char* wait : {"a", "b"}) ids.push_back(trigger(wait).execution.value().id);
  EXPECT_EQ(execution_at("c"), ids.back());
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 3);
}

TEST_F(Promises, ATokenInASubProcessOrALoopHasAnIdOfItsOwn) {
  const std::string rounds = node("receiveTask", "round", times(2, "isSequential='true'"));
  start(line(service("call") + sub("scope", receive("inner"), {"inner"}) + rounds, {"call", "scope", "round"}));
  for (const char* wait : {"inner", "round", "round"}) {
    ids.push_back(execution_at(wait));
    trigger(wait);
  }
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 4);
}

TEST_F(Promises, OnlyAnExecutionIdTellsARepeatFromTheNextRoundsAnswer) {
  start(branches(receive("a") + node("task", "t") + path({"a", "t", "a"}), {"a"}));
  const Id first = execution_at("a");
  runtime.trigger(first);
  EXPECT_THROW(runtime.trigger(first), NotFound);
  EXPECT_EQ(visits("t"), 1);
  for (int i = 0; i < 2; ++i) runtime.trigger(Wait{.business_key = "key", .activity_id = "a"});
  EXPECT_EQ(visits("t"), 3);
}

TEST_F(Promises, AHeldTriggerWinsOverABpmnErrorFromTheHandler) {
  behaviour = [&](Task& task) {
    EXPECT_TRUE(runtime.trigger(task.execution_id()).held);
    throw BpmnError("E1");
  };
  start(line(service("call", async + triggerable) + boundary("error", "call", on("error")), {"call"}));
  pass();
  EXPECT_EQ(record().end_activity_id, "end");
  EXPECT_EQ(ids.size(), 1);
}

TEST_F(Promises, ATriggerBehindAJobThatFailsOrThatNobodyCanRunDoesNotPutOffADeadline) {
  behaviour = fail;
  const std::pair<std::string, std::string> tasks[] = {
      {"call", async}, {"absent", async}, {"absent", async + triggerable}};
  for (const auto& [name, mode] : tasks) {
    const std::string inside = service(name, mode) + receive("r") + flow(name, "r");
    start(line(sub("scope", inside, {name}) + deadline("scope"), {"scope"}));
    EXPECT_TRUE(trigger(name, {{"from", name}}).held);
    for (const Duration time : {0s, 3600s, 1s}) pass(time);
    EXPECT_THAT(waiting(), ElementsAre("after_late")) << name << mode;
    EXPECT_EQ(management.stray_triggers().process_instance_id(instance).single().variables.at("from"), Value(name));
  }
}

TEST_F(Promises, ALateTriggerWinsUntilItsDeadlinesJobHasSucceeded) {
  behaviour = fail;
  for (const bool has_tried : {false, true}) {
    start(line(receive("a") + attached("late", "a", timer("PT1H")) + service("call") + flow("late", "call"), {"a"}));
    const Id id = execution_at("a");
    engine.advance(2h);
    if (has_tried) engine.run_jobs();
    EXPECT_EQ(ids.size(), has_tried ? 1 : 0);
    runtime.trigger(id);
    EXPECT_EQ(record().end_activity_id, "end");
  }
}

TEST_F(Promises, NoTriggerIsHeldPastAUserTaskACatchEventOrACallActivity) {
  for (const std::string& between :
       {user("x"), catches("x", timer("PT1H")), node("callActivity", "x", "", "calledElement='q'")}) {
    start(line(service("call", async) + between + receive("r"), {"call", "x", "r"}), {},
          process(node("startEvent", "begin"), "q"));
    EXPECT_THAT(refusal<Conflict>([&] { trigger("call"); }), HasSubstr("not on its way")) << between;
    runtime.delete_instance(instance);
  }
}

TEST_F(Promises, ASynchronousHandlerGetsTheSameKeyFromARequeuedJob) {
  behaviour = [](Task&) { throw PermanentFailure("no"); };
  start(line(node("task", "first", "", async) + service("call"), {"first", "call"}));
  for (int i = 0; i < 3; ++i) pass(1h);
  const std::size_t before = keys.size();
  behaviour = [](Task&) {};
  management.retry(management.dead_letters().single().id);
  pass(48h);
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(keys, std::vector(before + 1, keys.at(0)));
}

TEST_F(Promises, AStartWithoutAKeyGivesItsHandlerANewOneEachTime) {
  behaviour = fail;
  for (int i = 0; i < 2; ++i) EXPECT_THROW(start(line(service("call"), {"call"})), HandlerFailed);
  EXPECT_NE(keys.at(0), keys.at(1));
}

}  // namespace
}  // namespace sluice::test
