#include "repair_test.hpp"

namespace sluice::test {
namespace {

class Moves : public RepairTest {
 protected:
  Texts move(const Texts& from, const Texts& to) { return repairs.move(instance, from, to); }
  std::string why_not(const Texts& from, const Texts& to) {
    return refusal<Conflict>([&] { move(from, to); });
  }
};

TEST_F(Moves, CancelsTheOldWaitWithItsEventsAndArmsTheNew) {
  start(line(receive("a") + receive("b") + boundary("ta", "a", timer("PT1H")) + boundary("tb", "b", timer("PT1H")),
             {"a", "b"}));
  const Id old = execution_at("a");
  EXPECT_THAT(move({"a"}, {"b"}), IsEmpty());
  EXPECT_THAT(waiting(), ElementsAre("b"));
  EXPECT_EQ(job().activity_id, "tb");
  EXPECT_THROW(runtime.trigger(old), NotFound);
  EXPECT_EQ(engine.history().activities().activity_id("a").single().delete_reason, "moved to 'b'");
  EXPECT_EQ(repairs.audit().single().detail, "from 'a' to 'b'");
  EXPECT_THAT(timeline("moved"), ElementsAre("from 'a' to 'b' (by ada)"));
  move({"b"}, {"end"});
  EXPECT_TRUE(record().ended());
}

TEST_F(Moves, OpensAndClosesSubProcesses) {
  const std::string inner = sub("inner", user("deep") + event_scope("paid", on("message", "m")), {"deep"});
  start(line(user("a") + sub("outer", inner + user("side"), {"inner", "side"}) +
                 boundary("late", "outer", timer("PT1H")) + user("z"),
             {"a", "outer", "z"}));
  move({"a"}, {"deep"});
  EXPECT_THAT(waiting(), ElementsAre("deep"));
  EXPECT_THAT(armed(), ElementsAre("late", "paid"));
  const Id deadline = job().id;
  move({"deep"}, {"side"});
  EXPECT_THAT(armed(), ElementsAre("late"));
  EXPECT_EQ(job().id, deadline);
  move({"side"}, {"a"});
  EXPECT_THAT(armed(), IsEmpty());
  move({"a"}, {"deep", "side"});
  EXPECT_EQ(runtime.executions().activity_id("outer").count(), 1);
  complete("deep");
  complete("side");
  EXPECT_THAT(waiting(), ElementsAre("z"));
}

TEST_F(Moves, TakesSeveralToOneAndOneToSeveral) {
  start(parallel(user("a") + user("b"), {"a", "b"}));
  move({"a", "b"}, {"last"});
  EXPECT_THAT(waiting(), ElementsAre("last"));
  EXPECT_THAT(move({"last"}, {"a", "b"}), IsEmpty());
  complete("a");
  complete("b");
  EXPECT_THAT(waiting(), ElementsAre("last"));
}

TEST_F(Moves, ATokenAtAJoinStandsForItsFlow) {
  start(parallel(user("a") + user("b") + user("c"), {"a", "b", "c"}));
  move({"b"}, {"join"});
  move({"join"}, {"b"});
  move({"b", "c"}, {"join"});
  EXPECT_THAT(waiting(), ElementsAre("a", "join", "join"));
  complete("a");
  EXPECT_THAT(waiting(), ElementsAre("last"));
  EXPECT_THAT(repairs.move(instance, {"last"}, {"a"}, true), ElementsAre(HasSubstr("the join 'join'")));
  EXPECT_THAT(move({"last"}, {"a"}), ElementsAre(HasSubstr("the join 'join'")));
  may_be_stuck = true;
  complete("a");
  EXPECT_EQ(engine.insight().check().size(), 1);
}

TEST_F(Moves, AnInclusiveJoinStopsWaitingForATokenThatHasLeft) {
  start(parallel(user("a") + user("b") + user("aside") + flow("last", "aside"), {"a", "b"}, "inclusiveGateway"));
  complete("a");
  move({"b"}, {"aside"});
  EXPECT_THAT(waiting(), ElementsAre("aside", "last"));
}

TEST_F(Moves, TakesTheRivalsBehindAnEventGatewayAlong) {
  start(branches(node("eventBasedGateway", "g") + catches("paid", on("message", "m")) + catches("late", timer("PT1H")) +
                     flow("g", "paid") + flow("g", "late") + then_user("paid"),
                 {"g"}));
  move({"paid"}, {"after_paid"});
  EXPECT_THAT(waiting(), ElementsAre("after_paid"));
}

TEST_F(Moves, KeepsTheInstancesOfALoopApart) {
  start(line(user("a") + sub("each", times(2) + user("x") + user("y") + flow("x", "y"), {"x"}) + user("z"),
             {"a", "each", "z"}));
  EXPECT_THAT(why_not({"a"}, {"x"}), HasSubstr("multi-instance"));
  move({"a"}, {"each"});
  move({"x"}, {"y"});
  EXPECT_THAT(waiting(), ElementsAre("y", "y"));
  EXPECT_THAT(refusal<Conflict>([&] { repairs.move_execution(execution_at("y"), {"z"}); }), HasSubstr("as a whole"));
  move({"y"}, {"z"});
  EXPECT_THAT(waiting(), ElementsAre("z"));
}

TEST_F(Moves, RunsOneInstanceOfALoopAgain) {
  start(line(user("u", times(2)) + user("z"), {"u", "z"}));
  complete("u");
  repairs.move_execution(execution_at("u"), {"u"});
  EXPECT_EQ(runtime.variable(execution_at("u"), "loopCounter"), Value(1));
  complete("u");
  EXPECT_THAT(waiting(), ElementsAre("z"));
}

TEST_F(Moves, BackFromAnEventSubProcessArmsItAgain) {
  start(line(user("a") + event_scope("paid", on("message", "m")), {"a"}));
  EXPECT_THAT(why_not({"a"}, {"after_paid"}), HasSubstr("event sub-process"));
  engine.messages().send({.name = "paid", .to = {.business_key = "key"}});
  move({"after_paid"}, {"a"});
  EXPECT_THAT(waiting(), ElementsAre("a"));
  EXPECT_THAT(armed(), ElementsAre("paid"));
}

TEST_F(Moves, CancelsACalledInstance) {
  start_file(declared(line(node("callActivity", "c", "", "calledElement='q'") + user("z"), {"c", "z"}),
                      process(node("startEvent", "in") + then_user("in"), "q")));
  EXPECT_THROW(move({"after_in"}, {"z"}), InvalidArgument);
  move({"c"}, {"z"});
  EXPECT_EQ(runtime.instances().count(), 1);
}

TEST_F(Moves, DropsTheOutcomeOfARunningHandlerAndSetsItsTriggerAside) {
  start(line(service("call", async + triggerable) + user("a") + user("b"), {"call", "a", "b"}));
  during_call = [&](Task& task) {
    task.set("late", true);
    runtime.trigger(task.execution_id());
    move({"call"}, {"b"});
    EXPECT_TRUE(task.stop_token().stop_requested());
  };
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("b"));
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  EXPECT_EQ(management.stray_triggers().count(), 1);
}

TEST_F(Moves, InASuspendedInstanceTakesEffectWhenItResumes) {
  start(line(user("a") + service("call") + user("z"), {"a", "call", "z"}));
  repairs.suspend(instance);
  move({"a"}, {"call"});
  EXPECT_EQ(engine.run_jobs(), 0);
  repairs.resume(instance);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("z"));
}

TEST_F(Moves, ARefusedOrFailedMoveChangesNothing) {
  start(line(user("a") + evaluates("bad", "${missing}") + boundary("t", "a", timer("PT1H")), {"a", "bad"}));
  EXPECT_THAT(why_not({"bad"}, {"a"}), AllOf(HasSubstr("no token at 'bad'"), HasSubstr("at 'a'")));
  EXPECT_THAT(why_not({"t"}, {"a"}), HasSubstr("no token at 't'"));
  EXPECT_THROW(move({"a"}, {"nowhere"}), InvalidArgument);
  EXPECT_THROW(move({"a"}, {}), InvalidArgument);
  EXPECT_THROW(move({"a"}, {"bad"}), StepFailed);
  EXPECT_THAT(waiting(), ElementsAre("a"));
  EXPECT_EQ(repairs.audit().count(), 0);
}

}  // namespace
}  // namespace sluice::test
