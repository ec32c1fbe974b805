// What a deleted job leaves behind, and how it is restored.
#include "bulk.hpp"

namespace sluice::test {
namespace {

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
  advance_and_run(50min);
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

}  // namespace
}  // namespace sluice::test
