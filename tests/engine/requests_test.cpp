// What a call can carry beside its arguments: an idempotency key and a trace.
#include <set>

#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {
namespace {

using IdempotencyKeys = Scenario;

TEST_F(IdempotencyKeys, AStartHappensOnceForEachUserUntilItsKeyExpires) {
  engine.deploy(model(line(receive("a"), {"a"})));
  StartOptions options{.variables = {{"n", 1}}, .return_variables = true, .idempotency_key = "k"};
  const ProcessInstance first = runtime.start("p", options);
  trigger("a", {{"n", 2}});
  engine.advance(24h - 1ms);
  const ProcessInstance again = runtime.start("p", options);
  EXPECT_EQ(again.id, first.id);
  EXPECT_EQ(again.variables, first.variables);
  EXPECT_FALSE(again.ended());
  EXPECT_THROW(runtime.start("p", {.variables = {{"n", 2}}, .return_variables = true, .idempotency_key = "k"}),
               KeyReused);
  EXPECT_THROW(runtime.trigger("1-2", {}, {.idempotency_key = "k"}), KeyReused);
  EXPECT_NE(runtime.start("p", {.user = "other", .idempotency_key = "k"}).id, first.id);
  engine.advance(1ms);
  EXPECT_NE(runtime.start("p", options).id, first.id);
  EXPECT_THROW(runtime.start("p", {.idempotency_key = std::string(256, 'k')}), InvalidArgument);
}

TEST_F(IdempotencyKeys, EachKindOfCallGetsItsFirstAnswer) {
  start_file(declared(line(receive("a") + receive("b") + user("c") + catches("d", on("message", "m")) + receive("e"),
                           {"a", "b", "c", "d", "e"})));
  const Wait wait{.business_key = "key"};
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(runtime.trigger(wait, {}, {.idempotency_key = "1"}).execution->activity_id, "b");
  const Id b = execution_at("b");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(runtime.trigger(b, {}, {.idempotency_key = "2"}).execution->activity_id, "c");
  const Id task = engine.tasks().query().single().id;
  for (int i = 0; i < 2; ++i) engine.tasks().complete(task, {}, {.idempotency_key = "3"});
  const Message message{.name = "paid", .to = {"key"}, .time_to_live = 1h, .idempotency_key = "4"};
  for (int i = 0; i < 2; ++i) EXPECT_EQ(engine.messages().send(message).process_instance_id, instance);
  const Message early{.name = "paid", .to = {"later"}, .time_to_live = 1h, .idempotency_key = "5"};
  EXPECT_EQ(engine.messages().send(early).message_id, engine.messages().send(early).message_id);
  EXPECT_EQ(engine.messages().buffered().count(), 1);
  EXPECT_THAT(waiting(), ElementsAre("e"));
}

TEST_F(IdempotencyKeys, ARefusedCallUsesUpNoKey) {
  start(line(receive("a") + evaluates("b", "${x}"), {"a", "b"}));
  EXPECT_THROW(runtime.trigger(execution_at("a"), {}, {.idempotency_key = "k"}), StepFailed);
  runtime.trigger(execution_at("a"), {{"x", 1}}, {.idempotency_key = "k"});
  EXPECT_TRUE(record().ended());
}

TEST_F(IdempotencyKeys, TheAnswerIncludesTheJobsThatTheCallerRan) {
  engine.handlers().add("call", [&](Task& task) { runtime.trigger(task.execution_id(), {{"status", "ok"}}); });
  engine.deploy(call_out_model("p", triggerable));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(runtime.start("p", {.idempotency_key = "k"}).end_activity_id, "accepted");
}

TEST_F(IdempotencyKeys, ASynchronousHandlerGetsTheSameKeyWhenItsStepIsTriedAgain) {
  std::vector<std::string> keys;
  engine.handlers().add("charge", [&](Task& task) { keys.push_back(task.idempotency_key()); });
  std::set<std::string> all;
  const auto expect_two_keys_twice = [&](const std::string& first, const std::function<void()>& attempt) {
    keys.clear();
    engine.deploy(declared(
        line(first + service("charge", "", times(2, "isSequential='true'")) + evaluates("broken", "${missing}"),
             {"first", "charge", "broken"})));
    attempt();
    ASSERT_GE(keys.size(), 4) << first;
    EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 2) << first;
    EXPECT_TRUE(all.insert(keys[0]).second);
    for (const ProcessInstance& each : runtime.instances().list()) runtime.delete_instance(each.id);
  };
  const auto twice = [](const std::function<void()>& call) {
    for (int i = 0; i < 2; ++i) EXPECT_THROW(call(), StepFailed);
  };
  const auto start_and_retry = [&] {
    runtime.start("p", {.business_key = "A"});
    engine.run_jobs();
    engine.advance(1min);
    engine.run_jobs();
  };
  expect_two_keys_twice(node("task", "first", "", async), start_and_retry);
  expect_two_keys_twice(node("task", "first"), [&] { twice([&] { runtime.start("p", {.idempotency_key = "k"}); }); });
  expect_two_keys_twice(receive("first"), [&] {
    runtime.start("p");
    twice([&] { trigger("first"); });
  });
  expect_two_keys_twice(user("first"), [&] {
    runtime.start("p");
    twice([&] { complete("first"); });
  });
  engine.messages().send({.name = "paid", .to = {"A"}, .time_to_live = 1h});
  expect_two_keys_twice(catches("first", on("message", "m")), start_and_retry);
}

TEST_F(IdempotencyKeys, OtherWorkGivesItsHandlerAnotherKey) {
  std::set<std::string> keys;
  engine.handlers().add("charge", [&](Task& task) { keys.insert(task.idempotency_key()); });
  start(line(receive("a") + service("charge") + evaluates("check", "${needed}"), {"a", "charge", "check"}));
  EXPECT_THROW(trigger("a", {{"amount", 1}}), StepFailed);
  trigger("a", {{"amount", 2}, {"needed", 1}});
  EXPECT_EQ(keys.size(), 2);

  engine.deploy(model(line(service("charge"), {"charge"})));
  runtime.start("p", {.idempotency_key = "nightly"});
  engine.advance(24h);
  runtime.start("p", {.idempotency_key = "nightly"});
  EXPECT_EQ(keys.size(), 4);
}

TEST_F(IdempotencyKeys, EachRoundOfALoopGivesItsHandlerAnotherKey) {
  std::set<std::string> keys;
  engine.handlers().add("charge", [&](Task& task) { keys.insert(task.idempotency_key()); });
  start(node("startEvent", "start") + user("ask") + service("charge") + path({"start", "ask", "charge", "ask"}));
  for (int i = 0; i < 3; ++i) complete("ask");
  EXPECT_EQ(keys.size(), 3);
}

using Traces = Scenario;

TEST_F(Traces, GoThroughJobsAndRetriesUnlessMalformed) {
  const std::string parent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  std::vector<Trace> seen;
  engine.handlers().add("a", [](Task& task) {
    if (task.attempt() == 1) throw RetryLater("busy", 2h);
  });
  engine.handlers().add("b", [&](Task& task) { seen.push_back(task.trace()); });
  engine.deploy(model(line(service("a", async) + service("b", async), {"a", "b"})));
  const auto carried = [&](const Trace& trace) {
    runtime.start("p", {.trace = trace});
    engine.run_jobs();
    EXPECT_EQ(job().due, engine.now() + 2h);
    engine.advance(2h);
    engine.run_jobs();
    return seen.back();
  };
  EXPECT_EQ(carried({parent, "a=1"}), (Trace{parent, "a=1"}));
  EXPECT_EQ(carried({parent, "a=1\r\nX: y"}), Trace{parent});
  EXPECT_EQ(carried({"01" + parent.substr(2) + "-more"}), Trace{parent});
  for (const std::string& bad : {parent + "-more", "ff" + parent.substr(2), parent.substr(1),
                                 "00-" + std::string(32, '0') + parent.substr(35)}) {
    EXPECT_EQ(carried({bad, "a=1"}), Trace()) << bad;
  }
}

TEST(Reports, NameTheInstanceJobAndTraceOfAFailure) {
  std::vector<LogEntry> log;
  int failed = 0;
  TestEngine engine({.retry = {.attempts = 1},
                     .log = [&](const LogEntry& entry) { log.push_back(entry); },
                     .on_job = [&](const JobReport& report) { failed += report.failed ? 1 : 0; }});
  engine.handlers().add("call", [](Task&) { throw std::runtime_error("down"); });
  engine.deploy(call_out_model());
  const Id id = engine.runtime().start("p", {.trace = {"00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"}}).id;
  engine.advance(5s);
  EXPECT_EQ(engine.management().backlog().due_jobs, 1);
  EXPECT_EQ(engine.management().backlog().oldest_due, 5s);
  engine.run_jobs();
  ASSERT_EQ(log.size(), 1);
  EXPECT_EQ(log[0].level, LogLevel::error);
  EXPECT_EQ(log[0].process_instance_id, id);
  EXPECT_EQ(log[0].job_id, engine.management().jobs().single().id);
  EXPECT_EQ(log[0].trace_id, "4bf92f3577b34da6a3ce929d0e0e4736");
  EXPECT_EQ(failed, 1);
  EXPECT_EQ(engine.management().backlog().dead_letters, 1);
  EXPECT_EQ(engine.management().counters().instances_started, 1);
  EXPECT_EQ(engine.management().counters().dead_letters, 1);
}

}  // namespace
}  // namespace sluice::test
