#include <set>
#include <stdexcept>

#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

class Jobs : public Scenario {
 protected:
  Jobs() {
    engine.handlers().add("call", [this](Task& task) {
      keys.insert(task.idempotency_key());
      task.set("attempt", task.attempt());
      if (++calls <= failures) throw std::runtime_error("down " + std::to_string(calls));
    });
  }

  int calls = 0;
  int failures = 0;
  std::set<std::string> keys;
};

TEST_F(Jobs, RetriesBackOffThenDieAndARequeueFinishes) {
  failures = 3;
  start(line(service("call", async), {"call"}));
  const Id id = job().id;
  advance_and_run(0s);
  EXPECT_EQ(job().state, JobState::scheduled);
  EXPECT_EQ(job().retries, 2);
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  advance_and_run(9999ms);
  EXPECT_EQ(calls, 1);
  advance_and_run(1ms);
  EXPECT_EQ(job().due, engine.now() + 60s);
  advance_and_run(60s);
  EXPECT_EQ(management.dead_letters().single().id, id);
  EXPECT_THAT(waiting(), ElementsAre("call"));
  std::vector<std::string> errors;
  for (const FailedAttempt& attempt : management.attempts(id)) errors.push_back(attempt.error);
  EXPECT_THAT(errors, ElementsAre("down 1", "down 2", "down 3"));
  advance_and_run(24h);
  EXPECT_EQ(calls, 3);

  management.retry(id);
  EXPECT_EQ(job().retries, 3);
  EXPECT_THROW(management.retry(id), Conflict);
  advance_and_run(0s);
  EXPECT_EQ(variable("attempt"), Value(4));
  EXPECT_EQ(keys.size(), 1U);
}

TEST_F(Jobs, AModelsRetryCycleWins) {
  failures = 100;
  start(line(service("call", async,
                     extensions("<flowable:failedJobRetryTimeCycle>${cycle}</flowable:failedJobRetryTimeCycle>")),
             {"call"}),
        {{"cycle", "R5/PT1M"}});
  for (int attempt = 1; attempt <= 5; ++attempt) {
    EXPECT_NE(job().state, JobState::dead);
    advance_and_run(60s);
    EXPECT_EQ(calls, attempt);
  }
  EXPECT_EQ(job().state, JobState::dead);
}

TEST_F(Jobs, AHandlerCanFailForGoodOrThrowAnything) {
  engine.handlers().add("refuse", [](Task&) { throw PermanentFailure("no such customer \xff"); });
  engine.handlers().add("odd", [](Task&) { throw 7; });  // NOLINT(hicpp-exception-baseclass)
  start(line(service("refuse", async), {"refuse"}));
  start(line(service("odd", async), {"odd"}));
  engine.run_jobs();
  EXPECT_EQ(management.dead_letters().single().error, "no such customer \uFFFD");
  EXPECT_THAT(management.jobs().activity_id("odd").single().error, HasSubstr("not an exception"));
}

TEST_F(Jobs, OnlyWhatFollowsASuccessfulHandlerIsRetried) {
  start_file(call_out_model("p", async));
  advance_and_run(0s);
  EXPECT_THAT(job().error, HasSubstr("status"));
  EXPECT_EQ(runtime.variable(instance, "attempt"), Value(1));
  runtime.set_variables(instance, {{"status", "ok"}});
  advance_and_run(10s);
  EXPECT_EQ(record().end_activity_id, "accepted");
  EXPECT_EQ(calls, 1);
}

TEST_F(Jobs, ASynchronousFailureUndoesTheStep) {
  failures = 1;
  start(line(receive("wait") + service("call"), {"wait", "call"}));
  EXPECT_EQ(refusal<HandlerFailed>([&] { trigger("wait", {{"v", 1}}); }), "handler 'call' failed at 'call': down 1");
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  trigger("wait");
  EXPECT_TRUE(record().ended());
}

TEST_F(Jobs, AnAbsentHandlerIsRefusedByNameOrWaitedFor) {
  EXPECT_THAT(refusal<MissingHandler>([&] { start(line(service("absent"), {"absent"})); }), HasSubstr("'absent'"));

  start(line(service("call", async) + service("absent"), {"call", "absent"}));
  advance_and_run(0s);
  EXPECT_EQ(job().handler, "absent");
  EXPECT_TRUE(job().unserved);
  EXPECT_EQ(job().retries, 3);
  engine.handlers().add("absent", [](Task&) {});
  advance_and_run(0s);
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(calls, 1);
}

TEST_F(Jobs, ASynchronousHandlerCannotChangeItsOwnInstanceThroughTheEngine) {
  engine.handlers().add("inner", [&](Task& task) { runtime.trigger(task.execution_id()); });
  EXPECT_THROW(start(line(service("inner") + receive("wait"), {"inner", "wait"})), ReentrantCall);
}

TEST_F(Jobs, ExecutingByHandReportsTheFailureAndUsesAnAttempt) {
  failures = 1;
  start(line(service("call", async), {"call"}));
  EXPECT_EQ(refusal<HandlerFailed>([&] { management.execute(job().id); }), "down 1");
  management.make_ready(job().id);
  EXPECT_EQ(job().state, JobState::ready);
  management.execute(job().id);
  EXPECT_TRUE(record().ended());
}

TEST_F(Jobs, DeadLettersAreGroupedAndHandledInBulk) {
  engine.handlers().add("refuse", [](Task& task) { throw PermanentFailure(task.get<std::string>("why")); });
  engine.deploy(model(line(service("refuse", async), {"refuse"})));
  for (int i = 0; i < 300; ++i) runtime.start("p", {.variables = {{"why", i < 200 ? "Timeout" : "Refused"}}});
  engine.run_jobs();
  const auto groups = management.group(management.dead_letters());
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].count, 200);
  EXPECT_EQ(groups[0].error, "Timeout");

  const auto ids_with = [&](const std::string& error) {
    std::vector<Id> ids{"nonsense"};
    for (const Job& dead : management.dead_letters().where("errorContains", error).list()) ids.push_back(dead.id);
    return ids;
  };
  EXPECT_EQ(management.retry_all(ids_with("timeout")), 200U);
  EXPECT_EQ(management.delete_dead_letters(ids_with("refused")), 100U);
  EXPECT_EQ(management.jobs().where("state", "ready").count(), 200);
  EXPECT_EQ(runtime.executions().where("waitsFor", "nothing").count(), 100);
}

TEST(RetryPolicy, DelaysAreCappedAndJittered) {
  const Time now = parse_time("2030-01-01");
  Engine engine({.database = ":memory:",
                 .retry = {.attempts = 5, .first_delay = 1000s, .factor = 10, .max_delay = 2000s, .jitter = 0.5},
                 .clock = [&] { return now; }});
  engine.handlers().add("call", [](Task&) { throw std::runtime_error("down"); });
  engine.repository().deploy({{"p.bpmn", call_out_model()}});
  for (int i = 0; i < 20; ++i) engine.runtime().start("p");
  engine.executor().run_due_jobs();
  for (const Job& job : engine.management().jobs().list())
    EXPECT_THROW(engine.management().execute(job.id), HandlerFailed);
  std::set<Time> due;
  for (const Job& job : engine.management().jobs().list()) due.insert(job.due);
  EXPECT_GT(due.size(), 10U);
  EXPECT_GE(*due.begin(), now + 1000s);
  EXPECT_LE(*due.rbegin(), now + 2000s);
}

TEST(RetryPolicy, IsThatOfTheProcessInWhichTheJobFails) {
  const TempFolder folder;
  const TestDatabase shared(folder / "test.db");
  TestEngine server({.database = shared.location(), .retry = {.attempts = 1}});
  TestEngine command({.database = shared.location()});
  server.handlers().add("call", [](Task&) { throw std::runtime_error("down"); });
  command.deploy(call_out_model());
  command.runtime().start("p");
  server.run_jobs();
  command.management().retry(command.management().dead_letters().single().id);
  server.run_jobs();
  EXPECT_EQ(command.management().dead_letters().count(), 1);
}

}  // namespace
}  // namespace sluice::test
