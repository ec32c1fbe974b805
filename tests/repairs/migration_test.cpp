#include "repair_test.hpp"

namespace sluice::test {
namespace {

using Mappings = std::vector<ActivityMapping>;

class Migrations : public RepairTest {
 protected:
  Id deploy(const std::string& body) { return engine.deploy(declared(body)).definitions.at(0).id; }
  Texts migrate(const std::string& body, const Mappings& mappings = {}) {
    return repairs.migrate(instance, {deploy(body), mappings});
  }
  std::string why_not(const std::string& body, const Mappings& mappings = {}) {
    return refusal<Conflict>([&] { migrate(body, mappings); });
  }
  Time due(const std::string& activity) { return management.jobs().activity_id(activity).single().due; }
};

TEST_F(Migrations, KeepsIdsUrlsTasksAndAttemptsAndGoesOnInTheNewModel) {
  engine.handlers().add("flaky", [](Task&) { throw std::runtime_error("no"); });
  const std::string others = service("flaky", async) + catches("paid", on("message", "m"));
  start(branches(service("call", async + triggerable) + user("u") + others, {"call", "u", "flaky", "paid"}));
  engine.run_jobs();
  const Id wait = execution_at("call");
  const std::string url = engine.callbacks().url(wait);
  const Id task = engine.tasks().query().single().id;
  engine.tasks().claim(task, "bob");
  const Job before = job();

  const Id to = deploy(branches(service("call", async + triggerable) + then_user("call") +
                                    node("userTask", "review", "", "name='Review'") + others,
                                {"call", "review", "flaky", "paid"}));
  EXPECT_THAT(repairs.migrate(instance, {to, {{{"u"}, {"review"}}}}), ElementsAre("takes 'u' to 'review'"));
  EXPECT_EQ(record().definition_id, to);
  EXPECT_EQ(runtime.executions().where("processDefinitionId", to).count(), 5);
  EXPECT_EQ(runtime.event_subscriptions().single().definition_id, to);
  const UserTask kept = engine.tasks().query().id(task).single();
  EXPECT_THAT((Texts{kept.activity_id, kept.name, kept.assignee, kept.definition_id}),
              ElementsAre("review", "Review", "bob", to));
  EXPECT_EQ(std::tuple(job().id, job().retries, job().due, job().definition_id),
            std::tuple(before.id, before.retries, before.due, to));
  EXPECT_EQ(engine.callbacks().url(wait), url);
  runtime.trigger(wait);
  EXPECT_THAT(waiting(), ElementsAre("after_call", "flaky", "paid", "review"));
  EXPECT_EQ(keys.size(), 1);
}

TEST_F(Migrations, ArmsNewEventsDisarmsRemovedOnesAndKeepsDates) {
  start(line(user("u") + boundary("kept", "u", timer("PT2H")) + boundary("gone", "u", timer("PT3H")) +
                 event_scope("alert", on("signal", "s")),
             {"u"}));
  const Time date = due("kept");
  engine.advance(1h);
  EXPECT_THAT(migrate(line(user("u") + boundary("kept", "u", timer("PT9H")) + boundary("fresh", "u", timer("PT5H")) +
                               event_scope("paid", on("message", "m")),
                           {"u"})),
              ElementsAre("arms 'fresh'", "arms 'paid'", "disarms 'alert'", "disarms 'gone'"));
  EXPECT_THAT(armed(), ElementsAre("fresh", "kept", "paid"));
  EXPECT_EQ(due("kept"), date);
  EXPECT_EQ(due("fresh"), engine.now() + 5h);
  advance_and_run(1h);
  EXPECT_THAT(waiting(), ElementsAre("after_kept"));
}

TEST_F(Migrations, DoesNotArmATimerThatHasFired) {
  const auto with = [](const std::string& reminder) {
    return line(user("u") + attached(reminder, "u", timer("PT1H"), goes_on) + event_scope("once", timer("PT1H"), false),
                {"u"});
  };
  start(with("remind"));
  advance_and_run(1h);
  migrate(with("remind"));
  EXPECT_THAT(migrate(with("nudge"), {{{"remind"}, {"nudge"}}}),
              testing::Contains("does not arm 'nudge', which has fired"));
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Migrations, DoesNotArmAnInterruptedScopeForItsCompensationHandler) {
  const std::string undo = attached("b", "done", on("compensate")) +
                           node("userTask", "undo", "", "isForCompensation='true'") +
                           tag("association", "sourceRef='b' targetRef='undo'");
  const std::string abort =
      node("subProcess", "abort",
           node("startEvent", "paid", on("message", "m")) + ends("back", on("compensate")) + flow("paid", "back"),
           "triggeredByEvent='true'");
  const std::string body = line(node("task", "done") + user("u") + undo + abort, {"done", "u"});
  start(body);
  engine.messages().send({.name = "paid", .to = {.business_key = "key"}});
  EXPECT_THAT(migrate(body), IsEmpty());
  EXPECT_THAT(waiting(), ElementsAre("undo"));
  EXPECT_THAT(armed(), IsEmpty());
}

TEST_F(Migrations, WrapsAndUnwrapsSubProcessesWithTheirTimers) {
  const std::string flat = line(receive("r") + boundary("late", "r", timer("PT1H")) + user("z"), {"r", "z"});
  start(flat);
  const Id wait = execution_at("r");
  const Time date = due("late");
  engine.advance(10min);
  EXPECT_THAT(
      migrate(line(sub("box", receive("r"), {"r"}) + boundary("late", "box", timer("PT1H")) + user("z"), {"box", "z"})),
      ElementsAre("opens 'box'"));
  EXPECT_EQ(runtime.executions().id(wait).single().parent_id, runtime.executions().activity_id("box").single().id);
  EXPECT_EQ(due("late"), date);
  EXPECT_THAT(migrate(flat), ElementsAre("closes 'box'"));
  EXPECT_EQ(due("late"), date);
  runtime.trigger(wait);
  EXPECT_THAT(waiting(), ElementsAre("z"));
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Migrations, ARunningSubProcessGetsItsNewDataObjects) {
  start(line(sub("box", user("u"), {"u"}), {"box"}));
  migrate(line(sub("box", "<dataObject id='d' name='fresh'/>" + user("u"), {"u"}), {"box"}));
  EXPECT_TRUE(runtime.variable(execution_at("u"), "fresh"));
  EXPECT_FALSE(runtime.variable(instance, "fresh"));
}

TEST_F(Migrations, AllOfADefinitionCanGoInPieces) {
  const Id from = deploy(line(receive("a"), {"a"}));
  for (int i = 0; i < 130; ++i) runtime.start("p");
  Migration migration{.to_definition_id = deploy(line(receive("a"), {"a"})), .dry_run = true, .time_limit = 0s};
  const MigrationResult first = repairs.migrate_all(from, migration);
  EXPECT_EQ(first.migrated, 128);
  migration.after = first.next;
  const MigrationResult second = repairs.migrate_all(from, migration);
  EXPECT_EQ(second.migrated, 2);
  EXPECT_EQ(second.next, "");
}

TEST_F(Migrations, RefusesWhatItCannotMapAndChangesNothing) {
  start(line(sub("box", user("u"), {"u"}), {"box"}));
  runtime.set_variables(runtime.executions().activity_id("box").single().id, {{"own", 1}}, Scope::local);
  const auto boxed = [](const std::string& inside, const std::string& first) {
    return line(sub("box", inside, {first}), {"box"});
  };
  const Id definition = record().definition_id;
  EXPECT_THROW(repairs.migrate(instance, {definition}), Conflict);
  EXPECT_THAT(why_not(boxed(user("v"), "v")), HasSubstr("at 'u' has no place"));
  EXPECT_THAT(why_not(boxed(receive("u"), "u")), HasSubstr("a userTask becomes a receiveTask"));
  EXPECT_THAT(why_not(boxed(user("u", times(2)), "u")), HasSubstr("multi-instance"));
  EXPECT_THAT(why_not(boxed(sub("each", times(2) + user("u"), {"u"}), "each")), HasSubstr("into 'each'"));
  EXPECT_THAT(why_not(line(user("u"), {"u"})), HasSubstr("would be lost (own)"));
  EXPECT_THAT(why_not(line(sub("box", user("v"), {"v"}) + user("u"), {"box", "u"})), HasSubstr("would be lost (own)"));
  EXPECT_THROW(migrate(boxed(user("u"), "u"), {{{"u"}, {"typo"}}}), InvalidArgument);
  EXPECT_THROW(migrate(boxed(user("u") + boundary("t", "u", timer("${missing}")), "u")), StepFailed);
  EXPECT_EQ(record().definition_id, definition);
  EXPECT_EQ(repairs.audit().count(), 0);

  EXPECT_THAT(migrate(boxed(receive("u"), "u"), {{{"u"}, {"u"}}}), ElementsAre("cancels 'u'", "starts 'u'"));
  trigger("u");
  EXPECT_TRUE(record().ended());
}

TEST_F(Migrations, ARunningHandlerAndItsHeldTriggerFinishInTheNewModel) {
  start(line(service("call", async + triggerable), {"call"}));
  during_call = [&](Task& task) {
    task.set("sent", true);
    runtime.trigger(Wait{.business_key = "key", .activity_id = "call"}, {{"answer", 1}});
    migrate(branches(node("serviceTask", "ask", "", "flowable:class='call'" + async + triggerable) + then_user("ask"),
                     {"ask"}),
            {{{"call"}, {"ask"}}});
  };
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("after_ask"));
  EXPECT_EQ(runtime.variables(instance).size(), 2);
  EXPECT_EQ(keys.size(), 1);
}

TEST_F(Migrations, AnAttemptThatWasRunningIsFollowedByOneOfTheNewHandler) {
  engine.handlers().add("better", [](Task&) {});
  start(line(service("call", async), {"call"}));
  during_call = [&](Task&) {
    migrate(line(node("serviceTask", "call", "", "flowable:class='better'" + async), {"call"}));
    throw std::runtime_error("no");
  };
  engine.run_jobs();
  advance_and_run(1h);
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(keys.size(), 1);
}

TEST_F(Migrations, ADeadLetterIsRetriedWithTheNewHandler) {
  is_down = true;
  engine.handlers().add("better", [](Task&) {});
  start(line(service("call", async), {"call"}));
  engine.run_jobs();
  migrate(line(node("serviceTask", "call", "", "flowable:class='better'" + async), {"call"}));
  EXPECT_EQ(job().state, JobState::dead);
  repairs.retry(job().id);
  engine.run_jobs();
  EXPECT_TRUE(record().ended());
}

TEST_F(Migrations, AJoinKeepsItsTokensAndIsNeverLeftWaitingForEver) {
  start(parallel(user("a") + user("b"), {"a", "b"}));
  complete("a");
  const std::string wider = parallel(user("a2") + user("b") + user("c"), {"a2", "b", "c"});
  EXPECT_THAT(why_not(wider), HasSubstr("the join 'join' would wait for ever"));
  migrate(wider, {{{"b"}, {"b", "c"}}});
  complete("b");
  EXPECT_THAT(waiting(), ElementsAre("c", "join", "join"));
  complete("c");
  EXPECT_THAT(waiting(), ElementsAre("last"));
}

TEST_F(Migrations, AJoinThatHasLostABranchFires) {
  for (const std::string gateway : {"parallelGateway", "inclusiveGateway"}) {
    start(parallel(user("a") + user("b") + user("c"), {"a", "b", "c"}, gateway));
    complete("a");
    complete("b");
    migrate(parallel(user("a") + user("b") + user("c") + flow("last", "c"), {"a", "b"}, gateway));
    EXPECT_THAT(waiting(), ElementsAre("c", "last"));
  }
}

TEST_F(Migrations, MergesSeveralActivitiesIntoOne) {
  start(parallel(user("a") + user("b"), {"a", "b"}));
  migrate(line(user("both"), {"both"}), {{{"a", "b"}, {"both"}}});
  complete("both");
  EXPECT_TRUE(record().ended());
}

TEST_F(Migrations, ALoopKeepsItsCounts) {
  const auto each = [](const std::string& id, const std::string& more) {
    return branches(sub("each", times(3) + user(id) + more, {id}) + then_user("each"), {"each"});
  };
  start(each("x", ""));
  complete("x");
  EXPECT_THAT(why_not(branches(sub("each", times(3) + user("y"), {"y"}) + then_user("each"), {"each"}),
                      {{{"x"}, {"after_each"}}}),
              HasSubstr("cannot leave the loop"));
  migrate(each("y", boundary("t", "y", timer("PT1H"))), {{{"x"}, {"y"}}});
  EXPECT_THAT(armed(), ElementsAre("t", "t"));
  complete("y");
  complete("y");
  EXPECT_THAT(waiting(), ElementsAre("after_each"));
}

TEST_F(Migrations, AnEventGatewayGainsAndLosesEvents) {
  const auto race = [](const std::string& id, const std::string& event) {
    return branches(node("eventBasedGateway", "g") + catches("late", timer("PT1H")) + catches(id, event) +
                        flow("g", "late") + flow("g", id) + then_user(id),
                    {"g"});
  };
  start(race("alert", on("signal", "s")), {{"order", 7}});
  migrate(race("paid", on("message", "m")));
  EXPECT_THAT(waiting(), ElementsAre("late", "paid"));
  engine.messages().send({.name = "paid", .to = {.correlation = {{"order", 7}}}});
  EXPECT_THAT(waiting(), ElementsAre("after_paid"));
}

TEST_F(Migrations, CompensationStillUndoesWhatWasDone) {
  const auto undoable = [](const std::string& handler) {
    return line(user("book") + user("u") + throws("undo", on("compensate")) + attached("c", "book", on("compensate")) +
                    node("userTask", handler, "", "isForCompensation='true'") +
                    tag("association", "id='x1' sourceRef='c' targetRef='" + handler + "'"),
                {"book", "u", "undo"});
  };
  start(undoable("refund"));
  complete("book");
  migrate(undoable("credit"));
  complete("u");
  EXPECT_THAT(waiting(), ElementsAre("credit"));
}

TEST_F(Migrations, CallerAndCalledInstanceGoTheirOwnWays) {
  const std::string call = node("callActivity", "c", "", "calledElement='q'");
  const auto called = [&](const std::string& more) {
    return engine.deploy(model(branches(user("inside") + more, {"inside"}), "q")).definitions.at(0).id;
  };
  const Id first = called("");
  start(branches(call, {"c"}));
  migrate(branches(call + then_user("c") + boundary("t", "c", timer("PT1H")), {"c"}));
  EXPECT_EQ(repairs.migrate_all(first, {called(then_user("inside"))}).migrated, 1);
  complete("inside");
  complete("after_inside");
  EXPECT_THAT(waiting(), ElementsAre("after_c"));
}

TEST_F(Migrations, AllOfADefinitionButThoseThatAreRefused) {
  start(line(receive("a") + receive("b") + receive("c"), {"a", "b", "c"}));
  const ProcessDefinition from = engine.repository().definitions().single();
  trigger("a");
  const Id restarted = runtime.start("p").id;
  repairs.move(restarted, {"a"}, {"c"});
  for (int i = 0; i < 140; ++i) runtime.start("p");
  Migration migration{deploy(line(receive("a") + boundary("t", "a", timer("${delay}")) + user("u"), {"a", "u"})),
                      {{{"c"}, {"u"}}},
                      {{"delay", "PT1H"}}};
  for (const bool dry_run : {true, false}) {
    EXPECT_EQ(runtime.instances().where("processDefinitionId", from.id).count(), 142);
    migration.dry_run = dry_run;
    const MigrationResult result = repairs.migrate_all(from.id, migration);
    EXPECT_EQ(result.migrated, 141);
    ASSERT_EQ(result.refused_count, 1);
    EXPECT_EQ(result.refused.at(0).process_instance_id, instance);
    EXPECT_THAT(result.refused.at(0).reason, HasSubstr("at 'b' has no place"));
    EXPECT_THAT(result.notes, ElementsAre("arms 't'", "cancels 'c'", "starts 'u'"));
  }
  EXPECT_EQ(management.jobs().count(), 140);
  EXPECT_EQ(engine.tasks().query().single().process_instance_id, restarted);
  EXPECT_THAT(lines(repairs.audit().where("action", "migrate")), ElementsAre("ada migrate 141 instances"));
  EXPECT_THAT(repairs.audit().where("action", "migrate").single().detail, HasSubstr(": 'c' to 'u'"));

  repairs.cancel(instance);
  engine.repository().delete_deployment(from.deployment_id);
  EXPECT_EQ(runtime.instances().count(), 141);
}

TEST_F(Migrations, HistoryKeepsItsOldNamesWithoutTheOldDeployment) {
  start(line(node("manualTask", "old", "", "name='Old way'") + user("u"), {"old", "u"}));
  const Id first = engine.repository().deployments().single().id;
  migrate(line(node("task", "old", "", "name='Other way'") + user("u"), {"old", "u"}));
  migrate(line(user("u"), {"u"}));
  engine.repository().delete_deployment(first);
  const ActivityInstance visit = engine.history().activities().activity_id("old").single();
  EXPECT_EQ(visit.activity_type, "manualTask");
  EXPECT_EQ(visit.activity_name, "Old way");
  EXPECT_THAT(trace(), ElementsAre("start", "old", "u"));
  EXPECT_THAT(timeline("migrated"), ElementsAre(HasSubstr("from p:1:"), HasSubstr("from p:2:")));
}

TEST_F(Migrations, ASuspendedInstanceStaysStill) {
  start(line(user("u"), {"u"}));
  repairs.suspend(instance);
  migrate(line(user("u") + boundary("t", "u", timer("PT1H")), {"u"}));
  advance_and_run(2h);
  EXPECT_EQ(job().state, JobState::suspended);
  repairs.resume(instance);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("after_t"));
}

}  // namespace
}  // namespace sluice::test
