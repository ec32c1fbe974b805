#include "command_test.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

class Instances : public CommandTest {
 protected:
  void SetUp() override { deploy(two_waits()); }

  Words waits(const Words& filters = {}) const {
    return column(json(Words{"wait", "list"} + filters)["data"], "activityId");
  }
  /// Starts an instance whose job "call" leads to a receive task, and returns its token.
  Json start_before_job() const {
    deploy(model(line(R"(<serviceTask id="call" flowable:async="true" flowable:class="work"/><receiveTask id="wait"/>)",
                      {"call", "wait"})));
    return json({"start", "p"})["waits"].items().at(0);
  }
};

TEST_F(Instances, VariablesKeepTheTypeThatWasAskedFor) {
  const std::string file = write("vars.json", R"({"fromFile": [1, 2], "count": "overridden"})");
  const Id id = start({"--var", "zip=007", "p", "--var", "count:=42", "--var", "price:bigDecimal=1.10", "--var",
                       "query=a=b:c", "--var", "empty=", "--var", "flag:=true", "--vars", "@" + file});
  const Variables expected{{"zip", "007"}, {"count", 42},  {"price", Value::decimal("1.10")}, {"query", "a=b:c"},
                           {"empty", ""},  {"flag", true}, {"fromFile", Json::parse("[1,2]")}};
  EXPECT_EQ(Engine({.database = db_}).runtime().variables(id), expected);
}

TEST_F(Instances, AMalformedVariableStartsNothing) {
  expect_failure(run({"start", "p", "--var", "amount"}), 2, "NAME=TEXT");
  expect_failure(run({"start", "p", "--var", "=1"}), 2, "NAME=TEXT");
  expect_failure(run({"start", "p", "--var", "a:=nonsense"}), 2, "--var a:");
  expect_failure(run({"start", "p", "--var", "a:float=1"}), 2, "no type 'float'");
  expect_failure(run({"start", "p", "--var", "a:short=70000"}), 2, "--var a:short");
  expect_failure(run({"start", "p", "--vars", "[1]"}), 2, "JSON object");
  expect_failure(run({"start", "p", "--vars", "@" + folder_ / "absent.json"}), 2, "absent.json");
  expect_failure(run({"start", "unknown"}), 3, "unknown");
  EXPECT_EQ(json({"instance", "list", "--state", "all"})["total"], 0);
}

TEST_F(Instances, ASuspendedInstanceIsShownAsSuch) {
  const Id id = start({"p"});
  Engine({.database = db_}).runtime().suspend(id);
  EXPECT_EQ(show(id)["state"], "suspended");
  EXPECT_THAT(column(json({"instance", "list"})["data"], "state"), ElementsAre("suspended"));
}

TEST_F(Instances, AnExecutionIdIsGoodForOneTrigger) {
  const Id execution = column(json({"start", "p"})["waits"], "id").at(0);
  const Json result = json({"trigger", execution});
  EXPECT_EQ(result["held"], false);
  EXPECT_EQ(result["execution"]["activityId"], "second");
  expect_failure(run({"trigger", execution}), 3, execution);
  EXPECT_THAT(waits(), ElementsAre("second"));
}

TEST_F(Instances, TriggerFindsTheWaitByBusinessKeyOrInstance) {
  const Id id = start({"p", "--business-key", "A-17"});
  start({"p", "--business-key", "A-18"});
  expect_failure(run({"trigger", "--business-key", "A-17", "--activity", "second"}), 3, "first");
  expect_failure(run({"trigger", "--activity", "first"}), 2, "--business-key");
  expect_failure(run({"trigger", "1", "--activity", "first"}), 2, "either");

  EXPECT_THAT(run({"trigger", "--business-key", "A-17", "--activity", "first"}).out, HasSubstr("waits at second"));
  EXPECT_THAT(waits({"--instance", id}), ElementsAre("second"));
  EXPECT_THAT(waits({"--business-key", "A-18", "--process", "p", "--activity", "first"}), ElementsAre("first"));
  EXPECT_THAT(run({"trigger", "--instance", id, "--vars", R"({"status": "ok"})"}).out, HasSubstr("has ended"));

  EXPECT_THAT(column(show(id)["variables"], "value"), ElementsAre("ok"));
  EXPECT_THAT(column(json({"instance", "list"})["data"], "businessKey"), ElementsAre("A-18"));
  EXPECT_THAT(column(json({"instance", "list", "--state", "finished"})["data"], "id"), ElementsAre(id));
}

TEST_F(Instances, ShowTellsTheWholeStory) {
  deploy(one_job());
  const Id id = start({"p", "--business-key", "A-17", "--var", "amount:=250"});
  const Json shown = show("A-17");
  EXPECT_EQ(shown["id"], id);
  EXPECT_EQ(shown["state"], "running");
  EXPECT_THAT(column(shown["waits"], "waitsFor"), ElementsAre("job"));
  EXPECT_THAT(column(shown["variables"], "type"), ElementsAre("integer"));
  EXPECT_THAT(column(shown["jobs"], "handler"), ElementsAre("work"));
  EXPECT_THAT(column(shown["timeline"], "activityId"), testing::Contains("start"));
  EXPECT_THAT(run({"instance", "show", id}).out,
              AllOf(HasSubstr("Waits: 1"), HasSubstr("amount  integer  250"), HasSubstr("Timeline"),
                    HasSubstr("no running executor has the handler 'work'")));
  expect_failure(run({"instance", "show", "A-99"}), 3, "A-99");
}

TEST_F(Instances, ASharedBusinessKeyListsTheCandidates) {
  const Id first = start({"p", "--business-key", "twin"});
  const Id second = start({"p", "--business-key", "twin"});
  expect_failure(run({"instance", "show", "twin"}), 1, first + " (p, running)");
  expect_failure(run({"instance", "delete", "--business-key", "twin"}), 1, second + " (p, running)");
  EXPECT_EQ(waits().size(), 2);
}

TEST_F(Instances, DeleteEndsAnInstanceAndKeepsItsHistory) {
  const Id id = start({"p", "--business-key", "A-17"});
  expect_failure(run({"instance", "delete"}), 2, "--business-key");
  EXPECT_THAT(run({"instance", "delete", id, "--dry-run"}).out, HasSubstr("Would delete"));
  EXPECT_THAT(waits(), ElementsAre("first"));

  EXPECT_EQ(json({"instance", "delete", "--business-key", "A-17", "--reason", "withdrawn"})["id"], id);
  EXPECT_EQ(show(id)["state"], "deleted");
  EXPECT_EQ(show(id)["deleteReason"], "withdrawn");
  expect_failure(run({"instance", "delete", id}), 3, "no running instance");
}

TEST_F(Instances, DeleteWithoutAReasonIsNotShownAsCompleted) {
  const Id id = start({"p"});
  json({"instance", "delete", id});
  EXPECT_EQ(show(id)["state"], "deleted");
}

TEST_F(Instances, AHeldTriggerWhoseWaitIsCancelledIsListed) {
  const Json token = start_before_job();
  EXPECT_EQ(json({"trigger", token["id"].text(), "--var", "status=ok"})["held"], true);
  expect_failure(run({"trigger", token["id"].text()}), 1, token["id"].text());
  json({"instance", "delete", token["processInstanceId"].text()});

  const Json strays = json({"stray-trigger", "list", "--instance", token["processInstanceId"].text()})["data"];
  ASSERT_THAT(column(strays, "executionId"), ElementsAre(token["id"].text()));
  EXPECT_EQ(strays.items()[0]["variables"]["status"], "ok");
}

TEST_F(Instances, ASynchronousHandlerIsRefusedByName) {
  deploy(model(line(R"(<serviceTask id="call" flowable:class="com.acme.Call"/>)", {"call"})));
  expect_failure(run({"start", "p"}), 1, "com.acme.Call");
  EXPECT_EQ(json({"instance", "list", "--state", "all"})["total"], 0);
}

TEST_F(Instances, ALongListSaysHowManyMoreThereAre) {
  Engine engine({.database = db_});
  for (int i = 0; i < 53; ++i) engine.runtime().start("p");
  EXPECT_THAT(run({"instance", "list"}).out, AllOf(HasSubstr(": 53\n"), HasSubstr("and 3 more")));
  EXPECT_THAT(run({"wait", "list", "--limit", "0"}).out, Not(HasSubstr("more")));
  EXPECT_EQ(waits().size(), 53);
  const Json page = json({"wait", "list", "--limit", "2"});
  EXPECT_EQ(page["total"], 53);
  EXPECT_EQ(page["data"].items().size(), 2);
}

TEST_F(Instances, DataCannotSteerTheTerminal) {
  const std::string key =
      "a\x1b[2Jb\nc\xc2\x9b"
      "é";
  const Id id = start({"p", "--business-key", key, "--var", "note=" + key});
  for (const Outcome& outcome : {run({"instance", "list"}), run({"instance", "show", id}), run({"start", key})}) {
    EXPECT_THAT(outcome.out + outcome.err, AllOf(HasSubstr(R"(a\u001b[2Jb\nc\u009bé)"), Not(HasSubstr("\x1b"))));
  }
  EXPECT_EQ(show(id)["businessKey"], key);
}

TEST_F(Instances, ColumnsLineUpWithWideCharacters) {
  start({"p", "--business-key", "注文注文注文注文"});
  start({"p", "--business-key", "é"});
  EXPECT_THAT(run({"instance", "list"}).out,
              AllOf(HasSubstr("注文  running"), HasSubstr("é" + std::string(17, ' ') + "running")));
}

TEST_F(Instances, ShowTellsOfAJobThatHasFailedInACalledInstance) {
  deploy(
      model(line(node("serviceTask", "fail", "", "flowable:async='true' flowable:expression='${absent.x}'"), {"fail"}),
            "child"));
  deploy(model(line(node("callActivity", "down", "", "calledElement='child'"), {"down"})));
  const Id id = start({"p"});
  EXPECT_THAT(run({"instance", "show", id}).out, Not(HasSubstr("Failed jobs")));
  TestEngine({.database = db_}).run_jobs();
  EXPECT_THAT(run({"instance", "show", id}).out, AllOf(HasSubstr("that it has called: 1"), HasSubstr("'absent'")));
  EXPECT_THAT(column(json({"wait", "list", "--process", "child"})["data"], "error"),
              ElementsAre(HasSubstr("'absent'")));
}

}  // namespace
}  // namespace sluice::test
