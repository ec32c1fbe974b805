// Polling, and an operator's control.
#include <sluice/repairs.hpp>

#include "triggered.hpp"

namespace sluice::test {
namespace {

using Polling = Triggered;
using Control = Triggered;

TEST_F(Polling, ItFinishesAfterItsPollsAndBeginsAgainWhenResumed) {
  triggers.add_kind(Scripted::kind([&](TriggerContext&) { ++polls; }));
  install("scripted", "<maxpolls>3</maxpolls><maxruntime>PT0S</maxruntime>");
  triggers.start();
  ASSERT_TRUE(becomes(State::finished));
  EXPECT_EQ(polls, 3);
  EXPECT_THROW(triggers.fire("t"), Conflict);
  triggers.resume("t");
  EXPECT_TRUE(eventually([&] { return polls == 6; }));
}

TEST_F(Polling, AScheduleSwitchesItOnForAnHourEvenIfItStartsWithinThatHour) {
  triggers.add_kind(Scripted::kind([&](TriggerContext&) { ++polls; }));
  install("scripted", "<activeat>0 9 * * *</activeat><timezone>UTC</timezone><maxruntime>PT1H</maxruntime>");
  engine.advance(9h + 30min);
  triggers.start();
  ASSERT_TRUE(eventually([&] { return polls > 2; }));
  engine.advance(30min);
  ASSERT_TRUE(becomes(State::waiting));
  EXPECT_EQ(triggers.get("t").next_time, parse_time("2030-01-02T09:00"));
  const int before = polls;
  EXPECT_FALSE(triggers.fire("t"));
  ASSERT_TRUE(eventually([&] { return polls == before + 1; }));
  engine.advance(23h);
  EXPECT_TRUE(eventually([&] { return polls > before + 3; }));
}

TEST_F(Polling, ASourceThatIsDownIsShownAsFailingWithoutItsSecretAndIsTriedAgain) {
  std::atomic<bool> is_down = true;
  triggers.set_secrets(Secrets().add("key", [] { return "hunter2"; }));
  triggers.add_kind(Scripted::kind([&](TriggerContext& context) {
    if (is_down) throw std::runtime_error("cannot log in with " + context.secret("key"));
  }));
  install("scripted");
  triggers.start();
  ASSERT_TRUE(becomes(State::failing));
  const StartTrigger failing = triggers.get("t");
  EXPECT_THAT(failing.last_error, AllOf(HasSubstr("cannot log in with"), ::testing::Not(HasSubstr("hunter2"))));
  EXPECT_GE(failing.next_time.value(), engine.now() + 1s);
  EXPECT_THAT(refusal<StepFailed>([&] { triggers.simulate("t"); }), ::testing::Not(HasSubstr("hunter2")));
  is_down = false;
  ASSERT_TRUE(becomes(State::running));
  EXPECT_EQ(triggers.get("t").last_error, failing.last_error);
}

TEST_F(Polling, TheCapHoldsTheSourceBack) {
  triggers.add_kind(Scripted::kind(submits(5)));
  install("scripted", "<maxrunning>2</maxrunning>");
  triggers.start();
  ASSERT_TRUE(becomes(State::full));
  EXPECT_EQ(started(), 2);
  trigger("wait");
  EXPECT_TRUE(starts(3));
}

TEST_F(Polling, TheEndOfItsRunningTimeAlsoEndsABacklog) {
  triggers.add_kind(Scripted::kind(submits(5)));
  install("scripted", "<maxrunning>2</maxrunning><maxruntime>PT1H</maxruntime>");
  triggers.start();
  ASSERT_TRUE(becomes(State::full));
  engine.advance(1h);
  trigger("wait");
  ASSERT_TRUE(becomes(State::finished));
  EXPECT_EQ(started(), 2);
}

TEST_F(Polling, OneThatHangsHoldsUpNoOther) {
  std::atomic<bool> hangs = true;
  triggers.add_kind(Scripted::kind([&](TriggerContext&) {
    ++polls;
    while (hangs) std::this_thread::sleep_for(2ms);
  }));
  install("scripted");
  triggers.start();
  EXPECT_TRUE(eventually([&] { return polls == 1; }));
  triggers.resume("t");
  triggers.install({.name = "other", .kind = "manual", .process_key = "p"});
  EXPECT_TRUE(becomes(State::running, "other"));
  EXPECT_TRUE(becomes(State::failing));
  EXPECT_EQ(polls, 1);
  hangs = false;
  EXPECT_TRUE(becomes(State::running));
  triggers.shut_down();
}

TEST_F(Control, TheCheckpointCommitsWithItsEventAndOutlivesARestart) {
  triggers.add_kind(Scripted::kind([](TriggerContext& context) {
    const std::string next = context.checkpoint().value_or("") + 'x';
    context.submitter().submit({.label = next, .checkpoint = next});
  }));
  install("scripted", "<maxpolls>2</maxpolls>");
  triggers.start();
  ASSERT_TRUE(becomes(State::finished));
  triggers.shut_down();
  EXPECT_EQ(triggers.get("t").state, State::offline);
  triggers.start();
  ASSERT_TRUE(starts(4));
  EXPECT_EQ(triggers.requests().where("label", "xxxx").count(), 1);
}

TEST_F(Control, NothingStartsOnceAPauseHasReturned) {
  triggers.add_kind(Scripted::kind([](TriggerContext& context) { context.submitter().submit({}); }));
  install("scripted");
  const auto submitter = triggers.submitter("t");
  triggers.start();
  ASSERT_TRUE(eventually([&] { return started() > 2; }));
  triggers.pause("t");
  const std::int64_t before = started();
  EXPECT_THROW(submitter->submit({}), TriggerStopped);
  triggers.fire("t", {.variables = {{"a", 1}}});
  triggers.shut_down();
  triggers.start();
  EXPECT_EQ(triggers.get("t").state, State::paused);
  EXPECT_EQ(started(), before + 1);
  triggers.resume("t");
  EXPECT_TRUE(eventually([&] { return started() > before + 2; }));
}

TEST_F(Control, NothingStartsOnceAStopHasReturned) {
  triggers.add_kind(Scripted::kind([](TriggerContext& context) { context.submitter().submit({}); }));
  install("scripted");
  const auto submitter = triggers.submitter("t");
  for (const StopMode mode : {StopMode::graceful, StopMode::immediate}) {
    triggers.start();
    ASSERT_TRUE(eventually([&, enough = started() + 3] { return started() >= enough; }));
    triggers.stop("t", mode);
    const std::int64_t before = started();
    EXPECT_THROW(submitter->submit({}), TriggerStopped);
    triggers.shut_down();
    EXPECT_EQ(started(), before);
    triggers.resume("t");
  }
}

TEST_F(Control, AGracefulStopLetsInstancesFinishAndAnImmediateOneCancelsOnlyItsOwn) {
  manual()->submit_all({{}, {}});
  EXPECT_EQ(triggers.as("ops").stop("t"), 0U);
  EXPECT_EQ(engine.repairs().audit().where("user", "ops").single().action, "stop trigger");
  EXPECT_EQ(triggers.get("t").state, State::stopping);
  trigger("wait");
  const Id other = runtime.start("p").id;
  EXPECT_EQ(triggers.stop("t", StopMode::immediate), 1U);
  EXPECT_EQ(triggers.get("t").state, State::stopped);
  EXPECT_EQ(runtime.instances().single().id, other);
  EXPECT_THROW(triggers.stop("nobody"), NotFound);
}

TEST_F(Control, AnOperatorWhoseNameCannotBeAuditedChangesNothing) {
  manual();
  EXPECT_THROW(triggers.as(std::string(2000, 'x')).pause("t"), InvalidArgument);
  EXPECT_NE(triggers.get("t").state, State::paused);
}

TEST_F(Control, ASimulationShowsTheNextNewEventsAndChangesNothing) {
  triggers.add_kind(Scripted::kind([&](TriggerContext& context) {
    context.save_checkpoint("moved");
    context.forget({"0"});
    polls += context.checkpoint() ? 1 : 0;
    for (const char* id : {"0", "1", "2", "3"}) {
      context.submitter().submit(
          {.id = id, .process_key = *id == '2' ? "missing" : "", .acknowledge = [&] { ++polls; }});
    }
  }));
  install("scripted");
  triggers.submitter("t")->submit({.id = "0"});
  const auto records = triggers.simulate("t", {.limit = 2});
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[0].label, "1");
  EXPECT_EQ(records[0].process_key, "p");
  EXPECT_EQ(records[0].variables.at("meta").to_json()["simulation"], Json(true));
  EXPECT_EQ(records[0].variables.at("meta").to_json()["simulationLimit"], Json(2));
  EXPECT_THAT(records[1].error, HasSubstr("missing"));
  EXPECT_EQ(polls, 0);
  EXPECT_EQ(started(), 1);
}

}  // namespace
}  // namespace sluice::test
