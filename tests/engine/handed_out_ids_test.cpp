// An execution id that was given to a caller before its token came to the wait.
#include "reloading.hpp"

namespace sluice::test {
namespace {

using HandedOutIds = Reloading;

TEST_F(HandedOutIds, AHeldTriggerBecomesAStrayWhenItsTokenGoesToAUserTask) {
  start(branches(logs("a", "", async) + user("b") + receive("r") + flow("a", "b", "${true}") +
                     flow("a", "r", "${false}") + flow("b", "r"),
                 {"a"}));
  EXPECT_TRUE(trigger("a").held);
  pass();
  EXPECT_THAT(management.stray_triggers().single().reason, HasSubstr("'b'"));
  complete("b");
  EXPECT_THAT(waiting(), ElementsAre("r"));
}

TEST_F(HandedOutIds, AtAForkTheIdFollowsTheBranchWithTheReceiveTask) {
  start(branches(logs("a", "", async) + user("b") + receive("r") + flow("a", "b") + flow("a", "r"), {"a"}));
  const Id id = execution_at("a");
  pass();
  EXPECT_EQ(execution_at("r"), id);
}

TEST_F(HandedOutIds, ATriggerHeldAtAJoinSurvivesIt) {
  for (const char* kind : {"parallelGateway", "inclusiveGateway"}) {
    start(branches(user("a") + node(kind, "join") + receive("r") + path({"a", "join", "r"}), {"a", "join"}));
    EXPECT_TRUE(trigger("join", {{"n", 1}}).held);
    complete("a");
    EXPECT_TRUE(record().ended());
    EXPECT_EQ(variable("n"), Value(1));
  }
}

TEST_F(HandedOutIds, ATriggerHeldWhileASubProcessIsLeftSurvivesIt) {
  start(line(node("subProcess", "scope", node("startEvent", "inner"), "flowable:asyncLeave='true'") + receive("r"),
             {"scope", "r"}));
  EXPECT_TRUE(trigger("scope").held);
  pass();
  EXPECT_TRUE(record().ended());
}

TEST_F(HandedOutIds, OneCallCanNameTheOrdinaryTaskBeforeTheWait) {
  start(line(logs("a", "", async) + receive("r"), {"a", "r"}));
  EXPECT_TRUE(next().runtime().trigger(Wait{.business_key = "key", .activity_id = "a"}).held);
  pass();
  EXPECT_THAT(log, ElementsAre("a"));
  EXPECT_TRUE(record().ended());
}

TEST_F(HandedOutIds, TheReplyFollowsTheTokenThroughATaskThatIsAnsweredEarly) {
  handle("call", [&](Task& task) { EXPECT_TRUE(runtime.trigger(task.execution_id()).held); });
  start(line(receive("a") + service("call", triggerable) + receive("b"), {"a", "call", "b"}));
  const Execution reply = trigger("a").execution.value();
  EXPECT_EQ(reply.id, execution_at("b"));
}

}  // namespace
}  // namespace sluice::test
