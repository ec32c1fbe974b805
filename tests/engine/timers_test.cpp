#include "reloading.hpp"

namespace sluice::test {
namespace {

class Timers : public Reloading {
 protected:
  std::int64_t started() { return engine.history().instances().count(); }
  void deploy_starter(const std::string& definition) {
    next().deploy(model(node("startEvent", "start", definition) + then_user("start")));
  }
};

TEST_F(Timers, ACatchEventTakesADurationADateACycleOrAnExpression) {
  start(line(catches("a", timer("PT0.5S")) + catches("b", timer("2030-01-01T02:00:00+01:00", "timeDate")) +
                 catches("c", cycle("R3/PT1H")) +
                 catches("d", timer("0 0 6 * * ?", "timeCycle", "flowable:timeZone='UTC'")) +
                 catches("f", timer("${pause}")),
             {"a", "b", "c", "d", "f"}),
        {{"pause", "P1D"}});
  const std::pair<const char*, Duration> waits[] = {{"a", 500ms}, {"b", 1h - 500ms}, {"c", 1h}, {"d", 4h}, {"f", 24h}};
  for (const auto& [activity, time] : waits) {
    pass(time - 1ms);
    EXPECT_THAT(waiting(), ElementsAre(activity));
    pass(1ms);
  }
  EXPECT_TRUE(record().ended());
}

TEST_F(Timers, AnExpressionThatYieldsNoTimeFailsTheStep) {
  for (const Value& pause : {Value(), Value("soon")}) {
    EXPECT_THAT(refusal<StepFailed>([&] { start(line(catches("a", timer("${pause}")), {"a"}), {{"pause", pause}}); }),
                HasSubstr("at 'a'"));
  }
}

TEST_F(Timers, ABoundaryTimerInterruptsOrGoesWithItsActivity) {
  start(line(user("a") + user("b") + boundary("t", "a", timer("PT1H")) + boundary("u", "b", cycle("R/PT1H")),
             {"a", "b"}));
  complete("a");
  EXPECT_EQ(job().activity_id, "u");
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("after_u"));
  EXPECT_EQ(reason_at("b"), "boundary event (u)");
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Timers, AReminderRepeatsUntilItsCountOrEndDate) {
  const auto until =
      tag("timerEventDefinition", "", tag("timeCycle", "flowable:endDate='2030-01-01T01:30:00Z'", "R/PT1H"));
  start(line(user("a") + boundary("t", "a", cycle("R2/PT1H"), goes_on) + boundary("u", "a", until, goes_on), {"a"}));
  for (int hour = 0; hour < 4; ++hour) pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("a", "after_t", "after_t", "after_u"));
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Timers, AReminderIsInHistoryOnceForEachFiring) {
  start(line(user("a") + boundary("t", "a", cycle("R2/PT1H"), goes_on) + boundary("u", "a", timer("PT1H"), goes_on),
             {"a"}));
  for (int hour = 0; hour < 3; ++hour) pass(1h);
  EXPECT_EQ(visits("t"), 2);
  EXPECT_EQ(visits("u"), 1);
  EXPECT_EQ(engine.history().activities().activity_id("t").where("finished", false).count(), 0);
}

TEST_F(Timers, OverdueOnesFireInOrderWhicheverIsPickedUpFirst) {
  start(line(user("a") + attached("t3", "a", timer("PT3H")) + attached("t2", "a", timer("PT2H"), goes_on) +
                 attached("t1", "a", timer("PT1H"), goes_on) + logs("first") + logs("second") + logs("cancel") +
                 flow("t1", "first") + flow("t2", "second") + flow("t3", "cancel"),
             {"a"}));
  engine.advance(5h);
  management.execute(management.jobs().activity_id("t3").single().id);
  EXPECT_THAT(log, ElementsAre("first", "second", "cancel"));
  EXPECT_TRUE(record().ended());
}

TEST_F(Timers, ACycleThatMissedFiringsFiresOnceAndStaysOnItsGrid) {
  deploy_starter(cycle("R/PT5M"));
  pass(32min);
  EXPECT_EQ(started(), 1);
  EXPECT_EQ(job().due, parse_time("2030-01-01T00:35:00Z"));
}

TEST_F(Timers, ADailyScheduleFiresOnceOnTheDaysThatTheClocksChange) {
  for (const char* eve : {"2030-03-30T12:00:00Z", "2030-10-26T12:00:00Z"}) {
    pass(parse_time(eve) - engine.now());
    deploy_starter(timer("0 30 2 * * ?", "timeCycle", "flowable:timeZone='Europe/Berlin'"));
    const auto before = started();
    for (int step = 0; step < 48; ++step) pass(30min);
    EXPECT_EQ(started(), before + 1) << eve;
  }
}

TEST_F(Timers, ANewVersionReplacesTheStartTimerAndASpentOneLeavesNothing) {
  deploy_starter(cycle("R/PT1H"));
  deploy_starter(timer("PT2H"));
  pass(1h);
  EXPECT_EQ(started(), 0);
  pass(1h);
  EXPECT_EQ(runtime.instances().single().start_activity_id, "start");
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Timers, TheyStartEventSubProcesses) {
  start(line(user("a") + event_scope("t", cycle("R2/PT1H"), false) + event_scope("u", timer("PT3H")), {"a"}));
  pass(1h);
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("a", "after_t", "after_t"));
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("after_u"));
  complete("after_u");
  EXPECT_TRUE(record().ended());
}

class Deadlines : public Reloading {
 protected:
  Deadlines() {
    handle("call", [this](Task& task) { behaviour(task); });
  }
  void start_call() {
    start(line(service("call", async + triggerable) + boundary("late", "call", timer("PT1H")), {"call"}));
  }
  void fire_deadline() {
    engine.advance(2h);
    management.execute(management.jobs().activity_id("late").single().id);
  }

  Handler behaviour = [](Task&) {};
};

TEST_F(Deadlines, ACallbackInTimeEndsTheDeadline) {
  start_call();
  pass();
  trigger("call");
  EXPECT_EQ(record().end_activity_id, "end");
}

TEST_F(Deadlines, ACallbackAfterTheDeadlineIsRefused) {
  start_call();
  pass();
  const Id id = execution_at("call");
  pass(1h);
  EXPECT_THROW(runtime.trigger(id), NotFound);
  EXPECT_THAT(waiting(), ElementsAre("after_late"));
}

TEST_F(Deadlines, AHeldTriggerWinsOverOneThatFallsDueLater) {
  start_call();
  EXPECT_TRUE(trigger("call").held);
  fire_deadline();
  pass(2h);
  EXPECT_EQ(record().end_activity_id, "end");
}

TEST_F(Deadlines, AHeldTriggerAlsoWinsDuringARetry) {
  behaviour = [&](Task& task) {
    if (task.attempt() == 1) throw std::runtime_error("down");
    EXPECT_TRUE(runtime.trigger(task.execution_id()).held);
    fire_deadline();
  };
  start_call();
  pass();
  pass(10s);
  EXPECT_EQ(record().end_activity_id, "end");
}

TEST_F(Deadlines, OneThatFellDueFirstWinsAndTheTriggerIsKept) {
  start_call();
  engine.advance(90min);
  EXPECT_TRUE(runtime.trigger(execution_at("call")).held);
  fire_deadline();
  EXPECT_THAT(waiting(), ElementsAre("after_late"));
  EXPECT_EQ(management.stray_triggers().single().reason, "boundary event (late)");
}

TEST_F(Deadlines, ATriggerHeldAtAJoinDoesNotPutOneOff) {
  const auto inside = user("a") + node("parallelGateway", "join") + receive("r") + path({"a", "join", "r"});
  start(line(sub("scope", inside, {"a", "join"}) + boundary("late", "scope", timer("PT1H")), {"scope"}));
  EXPECT_TRUE(trigger("join").held);
  pass(1h);
  EXPECT_THAT(waiting(), ElementsAre("after_late"));
}

}  // namespace
}  // namespace sluice::test
