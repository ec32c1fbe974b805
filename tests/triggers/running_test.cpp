// Polling, schedules, an operator's control, and several nodes.
#include <sluice/repairs.hpp>

#include "persistence/database/database.hpp"
#include "triggered.hpp"

namespace sluice::test {
namespace {

using Polling = Triggered;
using Control = Triggered;

Scripted::Script submits(int count) {
  return [count](TriggerContext& context) {
    std::vector<TriggerRecord> records(static_cast<std::size_t>(count));
    for (std::size_t at = 0; at < records.size(); ++at) records[at].id = std::to_string(at);
    context.submitter().submit_all(std::move(records));
  };
}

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

class Schedules : public Triggered {
 protected:
  void begin(const std::string& inside) {
    install("time", "<timezone>UTC</timezone><crontabentry>0 * * * *</crontabentry>" + inside);
    triggers.start();
    ASSERT_TRUE(waits_for("01:00"));
  }
  [[nodiscard]] bool waits_for(const std::string& time) {
    return eventually([&] { return triggers.get("t").next_time == parse_time("2030-01-01T" + time); });
  }
  void be_down_for(Duration duration) {
    triggers.shut_down();
    engine.advance(duration);
    triggers.start();
  }
  /// The hours of the firings that have started an instance.
  std::string fired() {
    std::string hours;
    for (const ProcessInstance& each : engine.history().instances().order_by("id").list()) {
      hours += engine.history().variables_of(each.id).at("scheduledTime").to_string().substr(12, 1);
    }
    return hours;
  }
  std::string coming(const std::string& entry, const std::string& inside = "<timezone>UTC</timezone>") {
    install("time", "<crontabentry>" + entry + "</crontabentry>" + inside);
    std::string times;
    for (const SimulatedRecord& each : triggers.simulate("t", {.limit = 3})) times += each.label.substr(5, 11) + ' ';
    return times;
  }
};

TEST_F(Schedules, UnixAndQuartzEntriesZonesAndDates) {
  // 2030 begins on a Tuesday.
  EXPECT_EQ(coming("0 0 09,21 * * ?"), "01-01T09:00 01-01T21:00 01-02T09:00 ");
  EXPECT_EQ(coming("30 9 * * 1"), "01-07T09:30 01-14T09:30 01-21T09:30 ");
  EXPECT_EQ(coming("0 0 * * 6-7"), "01-05T00:00 01-06T00:00 01-12T00:00 ");
  EXPECT_EQ(coming("0 0 5 * sun"), "01-05T00:00 01-06T00:00 01-13T00:00 ");
  EXPECT_EQ(coming("0 0 */2 * 0"), "01-13T00:00 01-27T00:00 02-03T00:00 ");
  EXPECT_EQ(coming("@monthly"), "02-01T00:00 03-01T00:00 04-01T00:00 ");
  EXPECT_EQ(coming("0 9 * * *", "<crontabentry>0 9,10 * * *</crontabentry><timezone>Europe/Berlin</timezone>"),
            "01-01T08:00 01-01T09:00 01-02T08:00 ");
  EXPECT_EQ(
      coming("0 0 * * *", "<timezone>UTC</timezone><startdate>2030-03-01</startdate><enddate>2030-03-02</enddate>"),
      "03-01T00:00 03-02T00:00 ");
}

TEST_F(Schedules, AFiringIsSkippedWhileAnInstanceRuns) {
  begin("<enddate>2030-01-01T03:00</enddate>");
  for (const char* next : {"02:00", "03:00"}) {
    engine.advance(1h);
    ASSERT_TRUE(waits_for(next));
  }
  trigger("wait");
  engine.advance(1h);
  ASSERT_TRUE(becomes(State::finished));
  EXPECT_EQ(fired(), "13");
}

TEST_F(Schedules, QueuedFiringsRunOneAfterAnother) {
  begin("<overlap>queue</overlap>");
  engine.advance(3h);
  for (int count = 1; count <= 3; ++count) {
    ASSERT_TRUE(starts(count));
    trigger("wait");
  }
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, TheQueueOutlivesARestart) {
  begin("<overlap>queue</overlap><downtime>skip</downtime>");
  engine.advance(3h);
  ASSERT_TRUE(becomes(State::full));
  be_down_for(2h);
  for (int count = 1; count <= 3; ++count) {
    ASSERT_TRUE(starts(count));
    trigger("wait");
  }
  ASSERT_TRUE(waits_for("06:00"));
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, AfterDowntimeOnlyTheLatestIsMadeUpFor) {
  begin("");
  be_down_for(3h + 30min);
  ASSERT_TRUE(waits_for("04:00"));
  EXPECT_EQ(fired(), "3");
}

TEST_F(Schedules, AfterDowntimeAllOrNoneAreMadeUpFor) {
  begin("<overlap>allow</overlap><downtime>all</downtime>");
  be_down_for(3h + 30min);
  ASSERT_TRUE(waits_for("04:00"));
  install("time",
          "<timezone>UTC</timezone><crontabentry>0 * * * "
          "*</crontabentry><overlap>allow</overlap><downtime>skip</downtime>");
  be_down_for(2h);
  ASSERT_TRUE(waits_for("06:00"));
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, NeitherAStopNorAnEditedScheduleHasMissedAnything) {
  begin("");
  triggers.stop("t");
  engine.advance(2h + 30min);
  triggers.resume("t");
  ASSERT_TRUE(waits_for("03:00"));
  triggers.shut_down();
  engine.advance(20min);
  install("time", "<timezone>UTC</timezone><crontabentry>40 * * * *</crontabentry>");
  triggers.start();
  ASSERT_TRUE(waits_for("03:40"));
  EXPECT_EQ(fired(), "");
}

TEST(Nodes, ARestartWithABrokenFileForgetsNoMissedFiring) {
  const TempFolder folder;
  const TestDatabase database(folder / "test.db");
  const std::string good =
      trigger_xml("time", "<processid>p</processid><timezone>UTC</timezone><crontabentry>@hourly</crontabentry>");
  const auto run = [&](const std::string& file, Duration later, const auto& is_done) {
    std::ofstream(folder / "t.xml") << file;
    TestEngine engine({.database = database.location()});
    engine.advance(later);
    engine.start_triggers().watch(folder.path());
    engine.start_triggers().start();
    EXPECT_TRUE(eventually([&] { return is_done(engine.start_triggers()); }));
  };
  run(good, {}, [](StartTriggers& triggers) { return triggers.get("t").next_time.has_value(); });
  run("<trigger>", 90min, [](StartTriggers& triggers) { return triggers.get("t").state == State::error; });
  run(good, 100min, [](StartTriggers& triggers) { return triggers.requests().count() == 1; });
}

TEST(Nodes, OneThatHasLostATriggerCannotChangeWhatItRemembers) {
  const TempFolder folder;
  const TestDatabase database(folder / "test.db");
  std::atomic<bool> has_tried = false;
  Engine engine({.database = database.location(), .executor = {.poll_interval = 5ms}});
  engine.start_triggers().add_kind(Scripted::kind([&](TriggerContext& context) {
    context.save_checkpoint("in time");
    persistence::Database({database.location()}).write([](persistence::Connection& connection) {
      connection.execute("INSERT INTO node VALUES (-1, 'next', ?1)", {connection.now() + 1h});
      connection.execute("UPDATE start_trigger SET owner = -1");
    });
    EXPECT_THROW(context.save_checkpoint("too late"), TriggerStopped);
    EXPECT_THROW(context.forget({"a"}), TriggerStopped);
    EXPECT_THROW(context.submitter().submit({.id = "a"}), TriggerStopped);
    EXPECT_EQ(context.checkpoint(), "in time");
    has_tried = true;
    context.sleep_for(1h);
  }));
  engine.repository().deploy({{"p.bpmn", model(line(receive("wait"), {"wait"}))}, {"t.xml", trigger_xml("scripted")}});
  engine.start_triggers().start();
  EXPECT_TRUE(eventually([&] { return has_tried.load(); }));
}

TEST(Nodes, OneAtATimePollsAndAnotherTakesOverWhereItLeftOff) {
  const TempFolder folder;
  const TestDatabase database(folder / "test.db");
  std::array<std::atomic<int>, 2> polls{};
  std::vector<std::unique_ptr<Engine>> nodes;
  for (auto& count : polls) {
    Engine& engine = *nodes.emplace_back(std::make_unique<Engine>(
        Options{.database = database.location(), .executor = {.lease = 2min, .poll_interval = 5ms}}));
    engine.start_triggers().add_kind(Scripted::kind([&count](TriggerContext& context) {
      submits(20)(context);
      ++count;
    }));
    engine.start_triggers().start();
  }
  nodes[0]->repository().deploy(
      {{"p.bpmn", model(line(receive("wait"), {"wait"}))}, {"t.xml", trigger_xml("scripted")}});
  ASSERT_TRUE(eventually([&] { return polls[0] + polls[1] > 10; }));
  const std::size_t idle = polls[0] == 0 ? 0 : 1;
  EXPECT_EQ(polls.at(idle), 0);
  nodes[1 - idle].reset();
  ASSERT_TRUE(eventually([&] { return polls.at(idle) > 2; }));
  EXPECT_EQ(nodes[idle]->runtime().instances().count(), 20);

  // An engine that runs no trigger controls them too.
  Engine({.database = database.location()}).start_triggers().pause("t");
  EXPECT_EQ(nodes[idle]->start_triggers().get("t").state, State::paused);
}

}  // namespace
}  // namespace sluice::test
