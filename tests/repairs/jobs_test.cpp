// Bulk retry, deletion, resending, and the audit trail.
#include <future>

#include "repair_test.hpp"

namespace sluice::test {
namespace {

class Bulk : public RepairTest {
 protected:
  /// Business keys alternate between "even" and "odd".
  void kill(int count, const std::string& more = "") {
    is_down = true;
    engine.deploy(declared(line(service("call", async) + user("next") + more, {"call", "next"})));
    for (int i = 0; i < count; ++i) instance = runtime.start("p", {.business_key = i % 2 == 0 ? "even" : "odd"}).id;
    engine.run_jobs();
    is_down = false;
  }
  Query<Job> dead() { return management.dead_letters(); }
};

TEST_F(Bulk, RequeuesWhatTheFilterMatchesUnderOneAuditEntry) {
  kill(300);
  const auto odd = management.jobs().where("errorContains", "odd");
  const BulkResult planned = repairs.retry(odd, {.dry_run = true});
  EXPECT_EQ(planned.matched, 150);
  EXPECT_EQ(dead().count(), 300);

  std::vector<std::int64_t> progress;
  const BulkResult result = repairs.retry(odd, {.on_progress = [&](auto& so_far) { progress.push_back(so_far.done); }});
  EXPECT_THAT(progress, ElementsAre(128, 150));
  EXPECT_EQ(result.ids, planned.ids);
  EXPECT_EQ(result.next, "");
  EXPECT_EQ(engine.run_jobs(), 150);
  EXPECT_EQ(dead().business_key("even").count(), 150);
  EXPECT_THAT(lines(repairs.audit()), ElementsAre("ada retry 150 dead letters"));
  EXPECT_EQ(repairs.audit().process_instance_id(instance).single().detail, "errorContains=odd");
  EXPECT_EQ(repairs.audit().process_instance_id(dead().list(1).at(0).process_instance_id).count(), 0);
  EXPECT_THAT(timeline("requeued"), ElementsAre("by ada"));
}

TEST_F(Bulk, CostsAServerAFewRoundTripsForEachCommit) {
  kill(256);
  const std::int64_t before = management.counters().round_trips;
  EXPECT_EQ(repairs.retry(dead()).done, 256);
  EXPECT_LT(management.counters().round_trips - before, 100);
}

TEST_F(Bulk, AJobThatDiesAgainIsNotTakenTwice) {
  kill(150);
  is_down = true;
  EXPECT_EQ(repairs.retry(dead(), {.on_progress = [&](auto&) { engine.run_jobs(); }}).done, 150);
  EXPECT_EQ(keys.size(), 300);

  std::vector<std::int64_t> matched;
  BulkOptions options{.limit = 60};
  do {
    const BulkResult result = repairs.retry(dead(), options);
    matched.push_back(result.matched);
    options.after = result.next;
    engine.run_jobs();
  } while (!options.after.empty());
  EXPECT_THAT(matched, ElementsAre(150, 90, 30));
  EXPECT_EQ(keys.size(), 450);
}

TEST_F(Bulk, PassesOverWhatSomeoneElseHasRequeued) {
  kill(130);
  const BulkResult result = repairs.retry(dead(), {.on_progress = [&](const BulkResult& so_far) {
                                            if (!so_far.next.empty()) management.retry(dead().list().back().id);
                                          }});
  EXPECT_EQ(result.done, 129);
  EXPECT_EQ(result.skipped, 1);
}

TEST_F(Bulk, KeepsToItsRateAndItsTime) {
  kill(6);
  const auto began = std::chrono::steady_clock::now();
  const BulkResult first = repairs.retry(dead(), {.rate_per_second = 20, .time_limit = 0s});
  EXPECT_EQ(first.done, 2);
  EXPECT_EQ(repairs.retry(dead(), {.rate_per_second = 20, .after = first.next}).done, 4);
  EXPECT_GE(std::chrono::steady_clock::now() - began, 200ms);
}

TEST_F(Bulk, SetsVariablesAndLeavesTheirConditionsToTheJob) {
  kill(2, event_scope("watch", when("${region == 'eu'}"), false));
  Texts seen;
  during_call = [&](Task& task) { seen.push_back(task.get<std::string>("region")); };
  repairs.retry(dead(), {.variables = {{"region", "eu"}}});
  EXPECT_THAT(waiting(), ElementsAre("call"));
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre("eu", "eu"));
  EXPECT_THAT(waiting(), ElementsAre("after_watch", "next"));
}

TEST_F(Bulk, RefusesBadOptionsBeforeItChangesAnything) {
  kill(1);
  for (const BulkOptions& bad :
       {BulkOptions{.rate_per_second = -1}, BulkOptions{.variables = {{"", 1}}}, BulkOptions{.cancel_instances = true},
        BulkOptions{.after = "x"}, BulkOptions{.limit = 0}}) {
    EXPECT_THROW(repairs.retry(dead(), bad), InvalidArgument);
  }
  EXPECT_THROW(repairs.retry(dead().where("colour", "red")), InvalidArgument);
  EXPECT_EQ(dead().count(), 1);
  EXPECT_EQ(repairs.audit().count(), 0);
}

TEST_F(Bulk, WaitsForABusyInstanceAfterTheOthers) {
  std::promise<void> entered;
  engine.handlers().add("hold", [&](Task&) {
    entered.set_value();
    while (dead().count() > 1) std::this_thread::sleep_for(1ms);
  });
  is_down = true;
  start(branches(service("call", async) + receive("r") + service("hold") + flow("r", "hold"), {"call", "r"}));
  runtime.start("p");
  engine.run_jobs();
  auto holder = std::async(std::launch::async, [&] { trigger("r"); });
  entered.get_future().wait();
  EXPECT_EQ(repairs.retry(dead()).done, 2);
  holder.get();
  EXPECT_THAT(lines(repairs.audit()), ElementsAre("ada retry 2 dead letters"));
}

// Only in memory, since it makes 40,000 commits.
using LargeRetry = Bulk;

TEST_F(LargeRetry, RunsAheadOfItsJobsButOfNoOthers) {
  is_down = true;
  start(line(service("call", async + "flowable:exclusive='false'", times(10'001)), {"call"}));
  engine.run_jobs();
  is_down = false;
  const auto ready = management.jobs().where("state", "ready");
  EXPECT_FALSE(repairs.retry(dead(), {.limit = 1}).due);
  EXPECT_EQ(ready.count(), 1);
  const Time began = engine.now();
  const BulkResult result = repairs.retry(dead());
  EXPECT_EQ(result.done, 10'000);
  EXPECT_EQ(result.due, began + 500ms);
  EXPECT_EQ(management.jobs().where("state", "scheduled").list(1).at(0).due, began + 500ms);

  start(line(service("call", async), {"call"}));
  EXPECT_EQ(engine.run_jobs(), 2);
  engine.advance(500ms);
  EXPECT_EQ(engine.run_jobs(), 10'000);
}

TEST_F(LargeRetry, ASlowOneGetsALongerHeadStartButNotForEver) {
  is_down = true;
  start(line(service("call", async + "flowable:exclusive='false'", times(10'000)), {"call"}));
  engine.run_jobs();
  const auto retry_at = [&](Duration per_thousand) {
    const Time began = engine.now();
    const auto pass_time = [&](const BulkResult& so_far) {
      engine.advance(began + (per_thousand * so_far.done / 1000) - engine.now());
    };
    return repairs.retry(dead(), {.on_progress = pass_time}).due.value() - began;
  };
  EXPECT_EQ(retry_at(1s), 10s);
  engine.run_jobs();
  EXPECT_EQ(retry_at(4s), 30s);
}

using Deletion = Bulk;

TEST_F(Deletion, SaysWhatIsStuckAndAResendRestoresTheJob) {
  kill(1);
  EXPECT_EQ(repairs.delete_dead_letters(dead()).stuck, 1);
  EXPECT_THAT(timeline("job deleted"), ElementsAre(HasSubstr("is stuck")));
  repairs.resend(runtime.executions().where("waitsFor", "nothing").single().id);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("next"));
  EXPECT_THAT(keys, ElementsAre(keys.at(0), keys.at(0)));
}

TEST_F(Deletion, ARestoredJobNumbersItsAttemptsOnSoThatNoEarlierOnePassesForTheLatest) {
  std::vector<int> attempts;
  during_call = [&](Task& task) { attempts.push_back(task.attempt()); };
  kill(1);
  repairs.delete_job(job().id);
  repairs.resend(execution_at("call"));
  engine.run_jobs();
  EXPECT_THAT(attempts, ElementsAre(1, 2));
}

TEST_F(Deletion, ADryRunSaysWhatWouldFollowAndBoundsTheRealOne) {
  kill(3);
  EXPECT_EQ(repairs.delete_dead_letters(dead(), {.dry_run = true, .cancel_instances = true}).cancelled, 3);
  const BulkResult foreseen = repairs.delete_dead_letters(dead(), {.dry_run = true});
  EXPECT_EQ(foreseen.stuck, 3);
  engine.advance(1s);
  kill(2);
  EXPECT_EQ(repairs.delete_dead_letters(dead(), {.cancel_instances = true, .as_of = foreseen.as_of}).done, 3);
  EXPECT_EQ(dead().count(), 2);
}

TEST_F(Deletion, ATriggerableTaskWhoseRequestWasDeletedShowsAsStuckAndStillTakesATrigger) {
  is_down = true;
  start(line(service("call", async + triggerable) + receive("next"), {"call", "next"}));
  engine.run_jobs();
  EXPECT_TRUE(repairs.delete_job(job().id));
  EXPECT_EQ(engine.insight().waits().where("waitsFor", "nothing").single().activity_id, "call");
  EXPECT_EQ(engine.insight().check().at(0).kind, "stuck");
  EXPECT_EQ(engine.insight().overview().stuck, 1);
  trigger("call");
  EXPECT_EQ(engine.insight().waits().single().waits_for, "trigger");
}

TEST_F(Deletion, ATimerInARaceIsOnlyDisarmed) {
  start(node("startEvent", "start") + node("eventBasedGateway", "race") + catches("late", timer("PT1H")) +
        catches("paid", on("message", "m")) + path({"start", "race", "late"}) + flow("race", "paid"));
  EXPECT_FALSE(repairs.delete_job(job().id, true));
  EXPECT_THAT(waiting(), ElementsAre("paid"));
}

TEST_F(Deletion, ARestoredJobDoesNotRepeatWorkThatWasDone) {
  start(line(service("call", async) + evaluates("check", "${missing}") + user("next"), {"call", "check", "next"}));
  engine.run_jobs();
  EXPECT_TRUE(repairs.delete_job(job().id));
  repairs.set_variables(instance, {{"missing", 1}});
  repairs.resend(execution_at("call"));
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("next"));
  EXPECT_EQ(keys.size(), 1);
}

TEST_F(Deletion, ALoopWithRunningInstancesIsNotStuckWithoutItsJob) {
  start(line(node("userTask", "u", times(2049), "flowable:assignee='${loopCounter == 2048 ? missing : loopCounter}'"),
             {"u"}));
  EXPECT_FALSE(repairs.delete_job(job().id));
  EXPECT_THAT(engine.insight().check(), IsEmpty());
  complete("u", {{"missing", "ada"}});
  EXPECT_EQ(engine.tasks().query().where("assignee", "ada").count(), 1);
}

TEST_F(Deletion, ARestoredTimerKeepsItsDateAndADeadlineLeavesNothingStuck) {
  start(branches(catches("pause", timer("PT1H")) + user("u") + boundary("late", "u", timer("PT2H")), {"pause", "u"}));
  EXPECT_FALSE(repairs.delete_job(management.jobs().activity_id("late").single().id, true));
  const Job before = job();
  EXPECT_TRUE(repairs.delete_job(before.id));
  engine.advance(10min);
  repairs.resend(execution_at("pause"));
  EXPECT_EQ(job().due, before.due);
  pass(50min);
  EXPECT_THAT(waiting(), ElementsAre("u"));
}

TEST_F(Deletion, CanCancelTheInstanceAndItsCaller) {
  is_down = true;
  start_file(declared(line(node("callActivity", "c", "", "calledElement='q'") + user("next"), {"c", "next"}),
                      process(node("startEvent", "in") + service("call", async) + flow("in", "call"), "q")));
  engine.run_jobs();
  const BulkResult result = repairs.delete_dead_letters(dead(), {.cancel_instances = true});
  EXPECT_EQ(result.cancelled, 1);
  EXPECT_EQ(result.stuck, 0);
  EXPECT_EQ(record().delete_reason, "its job at 'call' was deleted");
  EXPECT_EQ(repairs.audit().process_instance_id(instance).single().action, "delete");
  EXPECT_EQ(runtime.instances().count(), 0);
}

using Resend = RepairTest;

TEST_F(Resend, CallsAgainWithANewKeyAndTheSameUrl) {
  Texts urls;
  during_call = [&](Task& task) { urls.push_back(task.callback_url()); };
  start_file(call_out_model());
  engine.run_jobs();
  const Id execution = execution_at("call");
  repairs.resend(execution);
  engine.run_jobs();
  ASSERT_EQ(keys.size(), 2);
  EXPECT_NE(keys[0], keys[1]);
  EXPECT_EQ(urls[0], urls[1]);
  EXPECT_THAT(timeline("resent"), ElementsAre("by ada"));
  runtime.trigger(execution, {{"status", "ok"}});
  EXPECT_EQ(record().end_activity_id, "accepted");
  EXPECT_THAT(lines(repairs.audit().process_instance_id(instance)), ElementsAre("ada resend execution " + execution));
}

TEST_F(Resend, ReplacesADeadLetter) {
  is_down = true;
  start_file(call_out_model());
  engine.run_jobs();
  repairs.resend(execution_at("call"));
  EXPECT_EQ(job().state, JobState::ready);
  EXPECT_EQ(job().error, "");
}

TEST_F(Resend, SaysWhyItCannot) {
  const auto why = [&](const std::string& at) { return refusal<Conflict>([&] { repairs.resend(execution_at(at)); }); };
  start(branches(service("call", async + triggerable) + receive("r") + user("u"), {"call", "r", "u"}));
  EXPECT_THAT(why("r"), HasSubstr("receive task"));
  EXPECT_THAT(why("u"), HasSubstr("not waiting at a triggerable task"));
  EXPECT_THROW(repairs.resend(instance), InvalidArgument);
  Texts reasons;
  during_call = [&](Task& task) {
    reasons.push_back(why("call"));
    runtime.trigger(task.execution_id());
    reasons.push_back(why("call"));
  };
  engine.run_jobs();
  EXPECT_THAT(reasons, ElementsAre(HasSubstr("just now"), HasSubstr("has had its answer")));
  EXPECT_EQ(repairs.audit().count(), 0);
}

using Audit = RepairTest;

TEST_F(Audit, TellsWhoDidWhatAndNothingOfWhatWasRefused) {
  start(line(user("u"), {"u"}));
  const Id definition = record().definition_id;
  const std::string target = " instance " + instance;
  repairs.suspend(instance);
  EXPECT_THROW(repairs.suspend(instance), Conflict);
  runtime.activate(instance);
  runtime.set_variables(instance, {{"quiet", 1}});
  repairs.as("bob").set_variables(instance, {{"a", "secret"}});
  repairs.remove_variables(instance, {"a"});
  engine.advance(1h);
  repairs.suspend_definition(definition);
  repairs.resume_definition(definition);
  repairs.cancel(instance, "twice");
  repairs.record("pause", "start trigger inbox");
  EXPECT_THAT(
      lines(repairs.audit()),
      ElementsAre("ada suspend" + target, " resume" + target, "bob set variables" + target,
                  "ada remove variables" + target, "ada suspend definition " + definition,
                  "ada resume definition " + definition, "ada cancel" + target, "ada pause start trigger inbox"));
  EXPECT_EQ(repairs.audit().where("user", "bob").single().detail, "a");
  EXPECT_EQ(repairs.audit().where("action", "cancel").single().process_instance_id, instance);
  EXPECT_EQ(repairs.audit().where("before", engine.now()).count(), 4);
  EXPECT_EQ(repairs.audit().process_instance_id(instance).count(), 5);
}

TEST_F(Audit, IsKeptAsLongAsHistory) {
  const TestDatabase stored;
  TestEngine pruning({.database = stored.location(), .history_retention = 24h});
  pruning.deploy(model(line(user("u"), {"u"})));
  pruning.runtime().suspend(pruning.runtime().start("p").id);
  pruning.advance(2h);
  pruning.repairs().record("later", "");
  pruning.advance(23h);
  pruning.run_jobs();
  EXPECT_EQ(pruning.repairs().audit().single().action, "later");
}

}  // namespace
}  // namespace sluice::test
