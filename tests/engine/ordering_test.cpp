// What must come first when several things are due, and what must survive until a later step.
#include "reloading.hpp"

namespace sluice::test {
namespace {

using Ordering = Reloading;

TEST_F(Ordering, ASecondSignalReachesAnInstanceThatTheFirstMadeListen) {
  const std::string second = "<signal id='t' name='then'/>";
  const std::string receiver = process(
      line(catches("a", on("signal", "s")) + catches("b", on("signal", "t")) + user("got"), {"a", "b", "got"}), "q");
  next().deploy(definitions_xml(declarations + second + receiver));
  next().runtime().start("q");
  start(line(throws("one", on("signal", "s")) + throws("two", on("signal", "t")), {"one", "two"}), {}, second);
  EXPECT_THAT(tasks(), ElementsAre("got"));
}

TEST_F(Ordering, AWideBroadcastReachesEachListenerOnceAndAFailureStaysWithItsInstance) {
  next().deploy(declared(node("startEvent", "start") + node("startEvent", "woken", on("signal", "s")) + user("again") +
                         boundary("twice", "again", on("signal", "s")) + flow("woken", "again") +
                         catches("a", on("signal", "s")) + evaluates("use", "${n}") + path({"start", "a", "use"})));
  for (int i = 0; i < 300; ++i) runtime.start("p", {.variables = {{i == 150 ? "other" : "n", i}}});
  next().runtime().broadcast("alert");
  EXPECT_THAT(tasks(), ElementsAre("again"));
  EXPECT_EQ(runtime.instances().count(), 2);
  EXPECT_THAT(job().error, HasSubstr("'n'"));
}

TEST_F(Ordering, ARefusedBroadcastNamesTheInstance) {
  start(line(catches("a", on("signal", "s")) + evaluates("use", "${n}"), {"a", "use"}));
  EXPECT_THAT(refusal<StepFailed>([&] { runtime.broadcast("alert"); }), HasSubstr("in instance " + instance));
}

TEST_F(Ordering, AnOverdueDeadlineAroundATimerFiresFirstWhicheverAWorkerTakes) {
  start(line(sub("scope", catches("inner", timer("PT3H")), {"inner"}) + boundary("deadline", "scope", timer("PT1H")),
             {"scope"}));
  engine.advance(4h);
  management.execute(management.jobs().activity_id("inner").single().id);
  EXPECT_THAT(tasks(), ElementsAre("after_deadline"));
}

TEST_F(Ordering, RemindersOnAWideActivityFireInOrder) {
  start(line(user("a", times(50)) + attached("t1", "a", timer("PT1H"), goes_on) + logs("first") + flow("t1", "first") +
                 attached("t2", "a", timer("PT2H"), goes_on) + logs("second") + flow("t2", "second"),
             {"a"}));
  engine.advance(4h);
  management.execute(management.jobs().activity_id("t2").single().id);
  EXPECT_THAT(log, ElementsAre("first", "second"));
}

TEST_F(Ordering, AReminderDoesNotFireADeadlineThatATriggerHasBeaten) {
  start(line(sub("scope", logs("call", times(1), async + triggerable), {"call"}) +
                 boundary("deadline", "scope", timer("PT1H")) + boundary("reminder", "scope", timer("PT2H"), goes_on),
             {"scope"}));
  EXPECT_TRUE(trigger("call").held);
  engine.advance(4h);
  management.execute(management.jobs().activity_id("reminder").single().id);
  EXPECT_THAT(tasks(), ElementsAre("after_reminder"));
  EXPECT_EQ(management.stray_triggers().count(), 0);
}

TEST_F(Ordering, ACatchTimerThatCanNeverFireFailsTheStep) {
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(catches("a", cycle("0 0 0 1 1 ? 2020")), {"a"})); }),
              HasSubstr("never fires"));
}

TEST_F(Ordering, ABoundaryEventThatDidNotFireIsNotShownAsCompleted) {
  start(line(user("a") + boundary("t", "a", timer("PT1H")), {"a"}));
  complete("a");
  EXPECT_EQ(reason_at("t"), "it did not fire");
}

TEST_F(Ordering, ATransientResultIsStillThereWhenWhatFollowsIsRetried) {
  handle("service", [](Task& task) { task.set_result(7); });
  handle("use", [this](Task& task) {
    log.push_back(task.get("secret").to_string());
    if (log.size() == 1) throw std::runtime_error("once");
  });
  start(line(evaluates("a", "${service.call()}",
                       async + "flowable:resultVariable='secret' flowable:storeResultVariableAsTransient='true'") +
                 service("use"),
             {"a", "use"}));
  pass();
  pass(10s);
  EXPECT_THAT(log, ElementsAre("7", "7"));
  EXPECT_THAT(engine.history().variables_of(instance), IsEmpty());
}

TEST_F(Ordering, ACompleteListenerRunsInTheCompletingCallEvenWithAsyncLeave) {
  start(line(node("userTask", "a", extensions(listener("complete", "task")), "flowable:asyncLeave='true'"), {"a"}));
  complete("a");
  EXPECT_THAT(log, ElementsAre("a complete"));
}

TEST_F(Ordering, CamundasFlagsOnALoopGiveEachInstanceItsJobs) {
  start(line(logs("a", times(2, "camunda:asyncBefore='true'")) + logs("b", times(2, "camunda:asyncAfter='true'")),
             {"a", "b"}));
  EXPECT_THAT(log, IsEmpty());
  for (const Job& each : management.jobs().list()) management.execute(each.id);
  EXPECT_EQ(management.jobs().activity_id("b").where("handlerType", "async-after").count(), 2);
  pass();
  EXPECT_TRUE(record().ended());
}

TEST_F(Ordering, ATerminatedCalledInstanceKeepsItsReasonUntilItsJobRuns) {
  start(line(node("callActivity", "a", "", "calledElement='q' flowable:completeAsync='true'"), {"a"}), {},
        process(node("startEvent", "begin") + ends("stop", on("terminate")) + flow("begin", "stop"), "q"));
  pass();
  EXPECT_EQ(engine.history().instances().process_key("q").single().delete_reason, "terminate end event (stop)");
}

TEST_F(Ordering, AWideInclusiveJoinFiresOnceInAnyOrder) {
  std::string body = node("startEvent", "start") + node("parallelGateway", "fork") + node("inclusiveGateway", "join") +
                     flow("start", "fork") + then_user("join");
  for (int i = 0; i < 41; ++i)
    body += receive("r" + std::to_string(i)) + path({"fork", "r" + std::to_string(i), "join"});
  start(body);
  for (int i = 0; i < 41; ++i) {
    EXPECT_THAT(tasks(), IsEmpty());
    trigger("r" + std::to_string(i * 7 % 41));
  }
  EXPECT_THAT(tasks(), ElementsAre("after_join"));
}

}  // namespace
}  // namespace sluice::test
