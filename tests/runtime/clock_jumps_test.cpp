// Process time jumps, by seconds and by years. Leases run by the machine's clock, so tests/endurance has those.
#include "elements.hpp"
#include "live.hpp"

namespace sluice::test {
namespace {

constexpr Duration years = std::chrono::days(3 * 365);

class ClockJumps : public Scenario, public testing::WithParamInterface<Duration> {
 protected:
  ClockJumps() : Scenario({.history_retention = 1s}) {}

  const Duration distance = GetParam();
};

TEST_P(ClockJumps, ATimerFiresAtItsTimeByTheClock) {
  start(line(catches("pause", timer("PT2S")) + receive("wait"), {"pause", "wait"}));
  EXPECT_EQ(advance_and_run(-distance), 0);
  EXPECT_EQ(advance_and_run(distance + 1s), 0);
  EXPECT_EQ(advance_and_run(distance), 1);
  EXPECT_THAT(waiting(), ElementsAre("wait"));
}

TEST_P(ClockJumps, ACycleMakesUpOnceAndRepeatsNoFiring) {
  for (const char* schedule : {"R/PT1S", "* * * * * ?"}) {
    start(line(receive("wait") + attached("tick", "wait", cycle(schedule), goes_on), {"wait"}));
    EXPECT_EQ(advance_and_run(1s), 1);
    EXPECT_EQ(advance_and_run(distance), 1);
    EXPECT_EQ(advance_and_run(-distance), 0);
    EXPECT_EQ(advance_and_run(distance), 0);
    EXPECT_EQ(advance_and_run(1s), 1);
    runtime.delete_instance(instance);
  }
}

TEST_P(ClockJumps, WorkThatIsReadyRunsAndARetryUsesOneAttempt) {
  engine.handlers().add("call", [](Task&) { throw std::runtime_error("down"); });
  start(line(service("call", async), {"call"}));
  EXPECT_EQ(advance_and_run(-distance), 1);
  EXPECT_EQ(advance_and_run(10s + distance), 1);
  EXPECT_EQ(job().retries, 1);
}

TEST_P(ClockJumps, AWorkerKeepsItsLockGoingBackAndLosesNoAttemptGoingForward) {
  start(line(worker_task("pack"), {"pack"}));
  const auto acquire = [&](const char* worker) {
    return engine.external_jobs().acquire({.topic = "t", .worker = worker, .lock_duration = 2s});
  };
  advance_and_run(-distance);
  const Id id = acquire("first").at(0).job.id;
  advance_and_run(-distance);
  EXPECT_THAT(acquire("second"), IsEmpty());
  advance_and_run(2 * distance);
  EXPECT_EQ(acquire("second").at(0).job.retries, 3);
  EXPECT_THROW(engine.external_jobs().complete(id, "first"), NotLockOwner);
  engine.external_jobs().complete(id, "second");
  EXPECT_TRUE(record().ended());
}

TEST_P(ClockJumps, RetentionNeverTakesWhatRunsAndATimelineKeepsItsOrder) {
  start(line(receive("first") + receive("second"), {"first", "second"}));
  advance_and_run(distance);
  advance_and_run(-2 * distance);
  trigger("first");
  advance_and_run(-distance);
  trigger("second");
  advance_and_run(-distance);
  std::vector<std::string> triggered;
  for (const auto& entry : engine.history().timeline(instance)) {
    if (entry.what == "triggered") triggered.push_back(entry.activity_id);
  }
  EXPECT_THAT(triggered, ElementsAre("first", "second"));
  EXPECT_THAT(engine.insight().check(), IsEmpty());
  advance_and_run(2 * distance);
  EXPECT_EQ(engine.history().instances().count(), 0);
}

TEST_P(ClockJumps, MessagesKeepTheirOrderAndKeysTheirAnswer) {
  start_file(declared(line(receive("wait") + catches("paid", on("message", "m")), {"wait", "paid"})));
  const auto send = [&](const char* key) {
    return engine.messages()
        .send({.name = "paid", .to = {"key"}, .variables = {{"by", key}}, .time_to_live = 1h, .idempotency_key = key})
        .message_id;
  };
  const Id first = send("first");
  advance_and_run(-distance);
  send("second");
  EXPECT_EQ(send("first"), first);
  trigger("wait");
  EXPECT_EQ(variable("by"), Value("first"));
}

INSTANTIATE_TEST_SUITE_P(By, ClockJumps, testing::Values(Duration(5s), years),
                         [](const auto& each) { return each.param == years ? "Years" : "Seconds"; });

using PostgresqlClockJumps = Live;

TEST_F(PostgresqlClockJumps, NewsOfAJobStillWakesAnotherNode) {
  const auto shift = std::make_shared<std::atomic<Duration>>();
  const auto clock = [shift] { return std::chrono::floor<Duration>(std::chrono::system_clock::now()) + shift->load(); };
  Engine& caller = open({.clock = clock});
  Engine& runner = open({.executor = {.poll_interval = 1h}, .clock = clock});
  deploy(caller, model(line(evaluates("job", "${true}", async), {"job"})));
  runner.executor().start();
  for (int count = 1; count <= 6; ++count) {
    caller.runtime().start("p");
    ASSERT_TRUE(eventually([&] { return finished(caller) == count; }));
    if (count == 3) *shift = -years;
  }
}

TEST_F(PostgresqlClockJumps, AJobThatWasReservedBeforeTheClockWentBackStillRuns) {
  Engine& engine = open();
  deploy(engine, model(line(evaluates("job", "${true}", async), {"job"})));
  engine.runtime().start("p");
  ask_postgresql(database.location(), "UPDATE sluice.job SET reserved = due + " + std::to_string(years.count()));
  engine.executor().start();
  EXPECT_TRUE(finishes(engine, 1));
}

}  // namespace
}  // namespace sluice::test
