#include "../tools/command_test.hpp"

#include <pwd.h>
#include <unistd.h>

#include "elements.hpp"

namespace sluice::test {
namespace {

class RepairCommands : public CommandTest {
 protected:
  Words waits(const Words& filters = {}) const {
    return column(json(Words{"wait", "list"} + filters)["data"], "activityId");
  }
  /// To a time that is long past for the command, which goes by the real clock.
  static void turn_back(TestEngine& engine) { engine.advance(parse_time("2020-01-01T00:00:00Z") - engine.now()); }
};

TEST_F(RepairCommands, RetryAndDeleteDeadLettersInTheUsersName) {
  const Id job = add_dead_letter("order", "refused");
  expect_failure(run({"deadletter", "retry", "--all", "--rate", "fast"}), 2, "--rate");
  const Outcome retried = run({"deadletter", "retry", job, "--rate", "100", "--var", "region=eu"});
  EXPECT_THAT(retried.out, HasSubstr("Requeued 1 dead letter."));
  EXPECT_EQ(retried.err, "");
  const Json entry = json({"audit", "list", "--action", "retry"})["data"].items().at(0);
  EXPECT_EQ(entry["user"], ::getpwuid(::geteuid())->pw_name);  // NOLINT(concurrency-mt-unsafe): one thread
  EXPECT_THAT(run({"instance", "show", entry["processInstanceId"].text()}).out, HasSubstr("region"));

  EXPECT_THAT(run({"deadletter", "delete", add_dead_letter("order", "refused")}).out, HasSubstr("1 execution stuck"));
  const Json stuck = json({"wait", "list", "--where", "waitsFor=nothing"})["data"].items().at(0);
  EXPECT_EQ(json({"resend", "--instance", stuck["processInstanceId"].text()})["executionId"], stuck["id"]);
  add_dead_letter("order", "refused");
  const Json deleted = json({"deadletter", "delete", "--all", "--cancel-instances"});
  EXPECT_EQ(deleted["cancelled"], deleted["count"]);
  EXPECT_THAT(waits({"--where", "waitsFor=nothing"}), IsEmpty());
}

TEST_F(RepairCommands, ALargeRetryTellsOfItsHeadStartAndItsJobsAreThenOverdue) {
  {
    Engine engine({.database = db_, .log = [](const LogEntry&) {}});
    engine.handlers().add("work", [](Task&) { throw PermanentFailure("refused"); });
    engine.repository().deploy({{"p.bpmn", one_job()}});
    engine.executor().start();
    engine.runtime().start_all(std::vector<StartCall>(10'000, {.process_key = "p"}));
    ASSERT_TRUE(eventually([&] { return engine.management().dead_letters().count() == 10'000; }));
  }
  EXPECT_THAT(run({"deadletter", "retry", "--all"}).out, HasSubstr("their jobs wait until 2"));
  ASSERT_TRUE(eventually([&] { return json({"job", "list", "--state", "overdue", "--limit", "1"})["total"] != 0; }));
  EXPECT_THAT(run({"job", "list", "--limit", "1"}).out, AllOf(HasSubstr(" overdue "), Not(HasSubstr("scheduled"))));
}

TEST_F(RepairCommands, AScheduledJobIsOverdueOnceItsTimeHasCome) {
  deploy(model(line(catches("pause", timer("P1D")), {"pause"})));
  TestEngine earlier({.database = db_});
  turn_back(earlier);
  const Id late = earlier.runtime().start("p").id;
  const Id early = start({"p"});
  EXPECT_THAT(column(json({"job", "list", "--state", "overdue"})["data"], "processInstanceId"), ElementsAre(late));
  const Json scheduled = json({"job", "list", "--state", "scheduled"})["data"];
  EXPECT_THAT(column(scheduled, "state"), ElementsAre("scheduled", "scheduled"));
  EXPECT_THAT(column(scheduled, "overdue"), ElementsAre("true", "false"));
  EXPECT_THAT(run({"instance", "show", late}).out, HasSubstr(" overdue "));
  EXPECT_THAT(run({"instance", "show", early}).out, HasSubstr(" scheduled "));
}

TEST_F(RepairCommands, ShowHasTheNewestEventsInTheirOrder) {
  deploy(two_waits());
  const Id id = start({"p"});
  json({"trigger", "--instance", id});
  EXPECT_THAT(column(json({"instance", "show", id, "--limit", "2"})["timeline"], "activityId"),
              ElementsAre("first", "second"));
  EXPECT_THAT(run({"instance", "show", id, "--limit", "2"}).out, HasSubstr("earlier; --limit 0 shows all"));
}

TEST_F(RepairCommands, DrawABarOnATerminal) {
  add_dead_letter("order", "refused");
  const std::string command = std::string("'") + sluice_program + "' deadletter retry --all --db '" + db_ + "'";
  EXPECT_THAT(run_program({"script", "-qec", command, "/dev/null"}).out, HasSubstr("#] 100%  1 of 1"));
}

TEST_F(RepairCommands, ATriggerIsAuditedWithTheNamesOfItsVariables) {
  deploy(two_waits());
  const Id id = start({"p"});
  json({"trigger", "--instance", id, "--var", "status=secret"});
  expect_failure(run({"trigger", "--instance", id, "--activity", "first"}), 3, "nothing waits");
  EXPECT_THAT(column(json({"audit", "list", "--instance", id, "--action", "trigger"})["data"], "detail"),
              ElementsAre("at 'first'; sets status"));
}

TEST_F(RepairCommands, FindOldWaits) {
  deploy(two_waits());
  TestEngine earlier({.database = db_});
  turn_back(earlier);
  earlier.runtime().start("p");
  earlier.runtime().trigger(earlier.runtime().executions().activity_id("first").single().id);
  start({"p"});
  EXPECT_THAT(waits({"--older-than", "PT1H"}), ElementsAre("second"));
  expect_failure(run({"wait", "list", "--older-than", "soon"}), 2, "--older-than");
  expect_failure(run({"resend", "--older-than", "soon"}), 2, "--older-than");
}

TEST_F(RepairCommands, OldRequestsAreResentButNotThoseThatFailed) {
  TestEngine earlier({.database = db_, .log = [](const LogEntry&) {}});
  turn_back(earlier);
  earlier.handlers().add("call", [](Task& task) {
    if (task.business_key() == "failed") throw PermanentFailure("refused");
  });
  earlier.deploy(model(line(R"(<serviceTask id="call" flowable:class="call" flowable:async="true")"
                            R"( flowable:triggerable="true"/>)",
                            {"call"})));
  for (const char* key : {"sent", "failed"}) earlier.runtime().start("p", {.business_key = key});
  earlier.run_jobs();
  const Json listed = json({"wait", "list"})["data"];
  EXPECT_TRUE(listed.items().at(0)["jobState"].is_null());
  EXPECT_EQ(listed.items().at(1)["jobState"], "dead");
  EXPECT_THAT(run({"resend", "--older-than", "PT1H"}).out,
              AllOf(HasSubstr("Resent 1 request."), HasSubstr("leaves out 1")));
  EXPECT_EQ(earlier.management().dead_letters().single().business_key, "failed");
}

TEST_F(RepairCommands, SuspendResumeAndCancel) {
  deploy(two_waits());
  const Id one = start({"p", "--business-key", "A"});
  const Id other = start({"p"});
  json({"suspend", "--business-key", "A"});
  EXPECT_EQ(show(one)["state"], "suspended");
  expect_failure(run({"suspend", one}), 1, "already suspended");
  expect_failure(run({"suspend", "--process", "p"}), 2, "--definition");
  expect_failure(run({"suspend", "--definition", "p:9"}), 3, "p:9");
  json({"suspend", "--definition", "p", "--with-instances"});
  expect_failure(run({"start", "p"}), 1, "suspended");
  json({"resume", other});
  json({"resume", "--definition", "p:1"});
  json({"cancel", other, "--reason", "twice"});
  EXPECT_EQ(show(other)["deleteReason"], "twice");
  EXPECT_EQ(json({"cancel", "--definition", "p", "--dry-run"})["count"], 1);
  EXPECT_EQ(json({"cancel", "--definition", "p"})["count"], 1);
  EXPECT_THAT(column(json({"audit", "list", "--instance", other})["data"], "action"), ElementsAre("cancel", "resume"));
  EXPECT_THAT(column(json({"audit", "list", "--business-key", "A"})["data"], "action"),
              ElementsAre("cancel", "suspend"));
  EXPECT_EQ(json({"audit", "list", "--business-key", "B"})["total"], 0);
}

TEST_F(RepairCommands, CancellingADefinitionTellsOfItsOtherVersions) {
  deploy(two_waits());
  start({"p"});
  deploy(model(R"(<startEvent id="start"/>)"));
  EXPECT_THAT(run({"suspend", "--definition", "p"}).out, HasSubstr("Other versions still run 1 instance"));
  EXPECT_THAT(run({"cancel", "--definition", "p"}).out, HasSubstr("Other versions still run 1 instance"));
  EXPECT_EQ(json({"cancel", "--definition", "p:1"})["count"], 1);
}

TEST_F(RepairCommands, CancellingADefinitionEndsCallersBeforeWhatTheyCalled) {
  deploy(model(R"(<startEvent id="start"/><receiveTask id="inner"/><receiveTask id="after"/>
                  <callActivity id="call" calledElement="p"><extensionElements>
                    <flowable:in sourceExpression="${false}" target="calls"/></extensionElements></callActivity>)" +
               flow("start", "call", "${calls}") + flow("start", "inner", "${!calls}") + flow("call", "after")));
  Engine engine({.database = db_});
  for (int i = 0; i < 100; ++i) engine.runtime().start("p", {.variables = {{"calls", true}}});
  EXPECT_EQ(json({"cancel", "--definition", "p"})["count"], 100);
  EXPECT_EQ(engine.runtime().instances().count(), 0);
  EXPECT_EQ(engine.history().activities().activity_id("after").count(), 0);
  EXPECT_EQ(json({"audit", "list", "--action", "cancel"})["total"], 100);
}

TEST_F(RepairCommands, MoveAndMigrate) {
  deploy(two_waits());
  const Id one = start({"p"});
  start({"p"});
  const Json moved = json({"move", one, "--from", "first", "--to", "first"})["waits"];
  EXPECT_THAT(column(json({"move", column(moved, "id").at(0), "--to", "second"})["waits"], "activityId"),
              ElementsAre("second"));
  expect_failure(run({"move", one, "--to", "first"}), 1, "name an execution");

  deploy(model(line(R"(<receiveTask id="first"/><receiveTask id="last"/>)", {"first", "last"})));
  const Outcome planned = run({"migrate", "--definition", "p:1", "--dry-run"});
  expect_failure(planned, 1, "1 instance cannot be migrated");
  EXPECT_THAT(planned.out, AllOf(HasSubstr("Would migrate 1 instance"), HasSubstr("at 'second' has no place")));
  expect_failure(run({"migrate", one, "--map", "second"}), 2, "OLD=NEW");
  EXPECT_THAT(run({"migrate", one, "--to", "p:2", "--map", "second=last"}).out,
              HasSubstr("It takes 'second' to 'last'."));
  EXPECT_EQ(json({"migrate", "--definition", "p:1"})["migrated"], 1);
  EXPECT_THAT(waits(), ElementsAre("last", "first"));
}

}  // namespace
}  // namespace sluice::test
