// Work that is fetched by topic.
#include "alarm.hpp"
#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {
namespace {

using ::testing::Pair;

class ExternalWork : public Scenario {
 protected:
  ExternalWork() : Scenario({.callback_base = "https://flow.example/"}) {}

  static std::string external(const std::string& attributes = "", const std::string& inside = "") {
    return worker_task("work", "t", inside, attributes);
  }
  std::vector<LockedJob> acquire(const std::string& worker = "w", int most = 1) {
    return jobs.acquire({.topic = "t", .worker = worker, .most = most});
  }
  Id take(const std::string& worker = "w") { return acquire(worker).at(0).job.id; }

  ExternalJobs& jobs = engine.external_jobs();
};

TEST_F(ExternalWork, IsLockedByOneWorkerAndCompleted) {
  start(line(external(), {"work"}), {{"amount", 5}});
  EXPECT_EQ(engine.run_jobs(), 0);
  const LockedJob locked = acquire().at(0);
  EXPECT_EQ(locked.job.business_key, "key");
  EXPECT_THAT(locked.variables, ElementsAre(Pair("amount", Value(5))));
  EXPECT_THAT(acquire("other"), IsEmpty());
  EXPECT_THROW(jobs.complete(locked.job.id, "other"), NotLockOwner);
  jobs.complete(locked.job.id, "w", {{"paid", true}});
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(variable("paid"), Value(true));
  EXPECT_THROW(jobs.complete(locked.job.id, "w"), NotFound);
  EXPECT_EQ(engine.history().activities().activity_id("work").single().activity_type, "externalWorkerServiceTask");
}

TEST_F(ExternalWork, JobsOfOneInstanceDoNotBlockEachOther) {
  start(line(external(async, times(3)), {"work"}));
  engine.run_jobs();
  const Id first = take("a");
  const auto rest = acquire("b", 10);
  ASSERT_EQ(rest.size(), 2);
  for (const LockedJob& each : rest) jobs.complete(each.job.id, "b");
  jobs.complete(first, "a");
  EXPECT_TRUE(record().ended());
}

TEST_F(ExternalWork, ALockThatRunsOutFreesTheJobAndTheThirdKillsIt) {
  start(line(external(), {"work"}));
  const LockedJob first = acquire("a").at(0);
  EXPECT_EQ(jobs.extend_lock(first.job.id, "a", 2min), engine.now() + 2min);
  engine.advance(2min - 1ms);
  EXPECT_THAT(acquire("b"), IsEmpty());
  engine.advance(1ms);
  EXPECT_EQ(acquire("b").at(0).idempotency_key, first.idempotency_key);
  EXPECT_THROW(jobs.complete(first.job.id, "a"), NotLockOwner);
  engine.advance(1min);
  take("c");
  engine.advance(1min);
  engine.run_jobs();
  EXPECT_EQ(management.dead_letters().single().error, "the lock of the worker 'c' ran out, 3 times in a row");
  management.retry(first.job.id);
  EXPECT_EQ(take(), first.job.id);
}

TEST_F(ExternalWork, FailuresCountDownAsInFlowable) {
  start(line(external(), {"work"}));
  jobs.fail(take(), "w", {.message = "no", .details = "line 1"});
  EXPECT_EQ(job().retries, 2);
  EXPECT_EQ(management.attempts(job().id).at(0).error, "no\nline 1");
  jobs.fail(take(), "w", {.retries = 5, .retry_after = 10min});
  EXPECT_THAT(acquire(), IsEmpty());
  engine.advance(10min);
  jobs.fail(take(), "w", {});
  EXPECT_EQ(job().retries, 4);
  jobs.fail(take(), "w", {.retries = 0});
  EXPECT_EQ(job().state, JobState::dead);
}

TEST_F(ExternalWork, ReleasingCostsNothing) {
  start(line(external("", times(2)), {"work"}));
  for (int round = 0; round < 5; ++round) {
    jobs.release(take(), "w");
    EXPECT_EQ(acquire("w", 2).size(), 2);
    jobs.release_all("w");
  }
  EXPECT_EQ(acquire().at(0).job.retries, 3);
}

TEST_F(ExternalWork, RaisesABpmnError) {
  start_file(declared(line(external(), {"work"}) + boundary("failed", "work", on("error", "e"))));
  jobs.raise_error(take(), "w", "other");
  EXPECT_THAT(job().error, HasSubstr("nothing catches"));
  jobs.raise_error(take(), "w", "E1", {{"why", "late"}});
  EXPECT_THAT(waiting(), ElementsAre("after_failed"));
  EXPECT_EQ(variable("why"), Value("late"));
}

TEST_F(ExternalWork, ParametersChooseWhatGoesInAndOut) {
  start(line(external("", extensions("<flowable:externalWorkerInParameter sourceExpression='${a + 1}' target='x'/>"
                                     "<flowable:externalWorkerOutParameter source='y' target='b'/>"
                                     "<flowable:externalWorkerOutParameter source='a' target='c'/>")),
             {"work"}),
        {{"a", 1}});
  const LockedJob locked = acquire().at(0);
  EXPECT_EQ(to_json(locked.variables).dump(), R"({"x":2})");
  jobs.complete(locked.job.id, "w", {{"y", 3}, {"z", 4}});
  EXPECT_EQ(to_json(engine.history().variables_of(instance)).dump(), R"({"a":1,"b":3,"c":null})");
}

TEST_F(ExternalWork, ABrokenParameterFailsItsJobAndBlocksNoOther) {
  const std::string body = line(
      external("", extensions("<flowable:externalWorkerInParameter sourceExpression='${a}' target='x'/>")), {"work"});
  start(body);
  start(body, {{"a", 1}});
  EXPECT_EQ(acquire().at(0).job.process_instance_id, instance);
  EXPECT_EQ(management.jobs().where("withException", true).count(), 1);
}

TEST_F(ExternalWork, AHeldTriggerThatCannotBeAppliedBlocksNoTopic) {
  start(line(external(triggerable), {"work"}) + alarm_scope("${late}", evaluates("act", "${missing}")));
  runtime.trigger(acquire().at(0).job.execution_id, {{"late", true}});
  engine.advance(1min);
  EXPECT_THAT(acquire(), IsEmpty());
  engine.run_jobs();
  EXPECT_THAT(job().error, HasSubstr("missing"));
}

TEST_F(ExternalWork, AResultIsKeptIfAConditionalEventThatItFiresFails) {
  start(line(external(triggerable), {"work"}) + attached("alarm", "work", when("${late}")) +
        evaluates("act", "${missing}") + flow("alarm", "act"));
  jobs.complete(take(), "w", {{"late", true}});
  EXPECT_THAT(job().error, HasSubstr("missing"));
  runtime.set_variables(instance, {{"missing", 1}});
  management.execute(job().id);
  EXPECT_EQ(record().end_activity_id, "act");
}

TEST_F(ExternalWork, OneAnswerHasBoundedSize) {
  start(line(external("", times(12)), {"work"}), {{"document", std::string(std::size_t{1} << 20U, 'x')}});
  EXPECT_EQ(acquire("w", 100).size(), 8);
  EXPECT_EQ(acquire("w", 100).size(), 4);
}

TEST_F(ExternalWork, OnlyWhatFollowsIsRetried) {
  start(line(external() + evaluates("next", "${missing}"), {"work", "next"}));
  jobs.complete(take(), "w", {{"paid", true}});
  EXPECT_THAT(job().error, HasSubstr("missing"));
  engine.advance(1h);
  EXPECT_THAT(acquire(), IsEmpty());
  runtime.set_variables(instance, {{"missing", 1}});
  engine.run_jobs();
  EXPECT_TRUE(record().ended());
}

TEST_F(ExternalWork, AHandlerCanBeBoundToATopicEvenAfterItsJobWasMade) {
  start_file(call_out_model());
  engine.handlers().add_topic("call", "t");
  engine.run_jobs();
  const LockedJob locked = acquire().at(0);
  EXPECT_TRUE(runtime.trigger(locked.job.execution_id, {{"status", "ok"}}).held);
  EXPECT_THAT(locked.callback_url, HasSubstr(locked.job.execution_id));
  jobs.complete(locked.job.id, "w");
  EXPECT_EQ(record().end_activity_id, "accepted");

  start(line(service("call"), {"call"}));
  jobs.complete(take(), "w");
  EXPECT_TRUE(record().ended());
}

TEST_F(ExternalWork, ASuspendedInstanceOffersNothingAndKeepsAnAnswer) {
  start(line(external("", times(2, "isSequential='true'")), {"work"}));
  const Id id = take();
  runtime.suspend(instance);
  jobs.complete(id, "w");
  engine.run_jobs();
  EXPECT_THAT(acquire(), IsEmpty());
  runtime.activate(instance);
  engine.run_jobs();
  jobs.complete(take(), "w");
  EXPECT_TRUE(record().ended());
}

}  // namespace
}  // namespace sluice::test
