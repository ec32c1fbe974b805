// The figures, the indexes and the care of a database, over REST and from the command.
#include "api_fixture.hpp"
#include "command_test.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;

using InsightApi = ApiTest;

TEST_F(InsightApi, ShowsWhereWorkWaits) {
  engine.deploy(two_waits());
  const Id old = start(R"(,"businessKey":"A")");
  engine.advance(2h);
  engine.runtime().trigger(execution_at(start(), "a"));

  const Json overview = get("management/overview?period=P1D");
  EXPECT_EQ(overview["bucketMillis"], Json(900'000));
  EXPECT_EQ(overview["series"].items().back()["started"], Json(1));
  EXPECT_EQ(overview["waiting"], Json(2));
  EXPECT_EQ(overview["oldestWait"]["executionId"], Json(execution_at(old, "a")));
  EXPECT_THAT(client.get("management/overview?period=P1Y"), IsError(400, ""));

  EXPECT_THAT(column(get("runtime/waits"), "activityId"), ElementsAre("a", "b"));
  EXPECT_THAT(column(get("runtime/waits?olderThan=PT1H&processDefinitionKey=p"), "businessKey"), ElementsAre("A"));
  EXPECT_EQ(get("runtime/waits?olderThan=PT0S&size=1")["total"], Json(2));
  EXPECT_EQ(get("runtime/waits?olderThan=PT0S&size=1&skipCount=true")["total"], Json(1));
  EXPECT_THAT(client.get("runtime/waits?skipCount=perhaps"), IsError(400, "skipCount"));
  EXPECT_THAT(client.get("runtime/waits?olderThan=x"), IsError(400, "olderThan"));

  const Json definition = get("management/definition-statistics?latest=true")["data"].items().at(0);
  EXPECT_EQ(definition["running"], Json(2));
  const Json activities =
      get("repository/process-definitions/" + definition["processDefinitionId"].text() + "/statistics")["activities"];
  EXPECT_THAT(column(activities, "activityId"), ElementsAre("start", "a", "b"));
  EXPECT_THAT(column(activities, "waiting"), ElementsAre("0", "1", "1"));
  EXPECT_THAT(column(activities, "typicalMillis"), ElementsAre("0", "0", "null"));
  EXPECT_THAT(client.get("repository/process-definitions/x/statistics"), IsError(404, "x"));
}

TEST_F(InsightApi, GroupsDeadLettersAndListsAttempts) {
  engine.handlers().add("work", [](Task& task) { throw PermanentFailure(task.business_key()); });
  engine.deploy(one_job());
  for (const char* key : {"rare", "common", "common"}) start(std::string(R"(,"businessKey":")") + key + '"');
  engine.run_jobs();

  EXPECT_THAT(column(get("management/deadletter-groups"), "count"), ElementsAre("2", "1"));
  const Json second = get("management/deadletter-groups?start=1&size=5&activityId=call");
  EXPECT_EQ(second["total"], Json(2));
  EXPECT_THAT(column(second, "exceptionMessage"), ElementsAre(HasSubstr("rare")));
  EXPECT_THAT(column(get("management/deadletter-groups?businessKey=rare"), "count"), ElementsAre("1"));
  EXPECT_EQ(get("management/deadletter-groups?start=9")["total"], Json(2));
  const Json whole = get("management/deadletter-groups?byError=false");
  EXPECT_THAT(column(whole, "count"), ElementsAre("3"));
  EXPECT_THAT(column(whole, "errors"), ElementsAre("2"));
  EXPECT_THAT(column(get("runtime/waits?businessKey=rare"), "jobState"), ElementsAre("dead"));
  const std::string definition = engine.repository().definitions().single().id;
  EXPECT_EQ(get("runtime/waits?processDefinitionId=" + definition)["total"], Json(3));
  EXPECT_EQ(get("runtime/waits?processDefinitionId=other" + definition)["total"], Json(0));
  EXPECT_EQ(client.get("repository/process-definitions/other" + definition).status, 404);
  EXPECT_THAT(client.get("management/deadletter-groups?colour=red"), IsError(400, "colour"));

  const Json job = get("management/all-jobs?businessKey=rare")["data"].items().at(0);
  EXPECT_EQ(job["state"], Json("dead"));
  EXPECT_THAT(column(get("management/jobs/" + job["id"].text() + "/attempts")["attempts"], "error"),
              ElementsAre(HasSubstr("rare")));
  EXPECT_THAT(client.get("management/jobs/999-1000/attempts"), IsError(404, "job"));
}

TEST_F(InsightApi, PagesATimelineAndGivesThePath) {
  engine.deploy(two_waits());
  const Id id = start();
  engine.runtime().trigger(execution_at(id, "a"));
  const std::string url = "history/historic-process-instances/" + id;

  const Json page = get(url + "/events?order=desc&start=1&size=2");
  EXPECT_THAT(column(page, "event"), ElementsAre("completed", "triggered"));
  EXPECT_EQ(page["total"], Json(4));
  EXPECT_EQ(get(url + "/events")["data"], get(url + "/timeline"));
  EXPECT_EQ(get(url + "/path").dump(), R"(["a","a-b","b","start","start-a"])");
  EXPECT_THAT(client.get(url + "/events?colour=red"), IsError(400, "colour"));
  EXPECT_THAT(client.get(url + "0/events"), IsError(404, "process instance"));
}

TEST_F(InsightApi, IndexesAVariableInTheBackground) {
  engine.deploy(two_waits());
  const Id id = start(R"(,"variables":{"order":7})");
  expect(202, client.put("management/variable-indexes/order", ""));
  engine.run_jobs();
  EXPECT_THAT(column(get("management/variable-indexes"), "ready"), ElementsAre("true"));
  expect(200, client.put("management/variable-indexes/order", ""));
  EXPECT_THAT(column(get("runtime/process-instances?variable=order%3D7"), "id"), ElementsAre(id));
  expect(204, client.del("management/variable-indexes/order"));
  EXPECT_THAT(client.del("management/variable-indexes/order"), IsError(404, "no index"));
}

using InsightCommands = CommandTest;

TEST_F(InsightCommands, StatusAndStatsCountWhatWaitsAndHasFailed) {
  deploy(two_waits());
  start({"p"});
  add_dead_letter("q", "refused");
  const Json status = json({"status"});
  EXPECT_EQ(status["running"], Json(2));
  EXPECT_THAT(column(status["definitions"], "deadLetters"), ElementsAre("0", "1"));
  EXPECT_THAT(run({"status"}).out, HasSubstr("at 'first' of 'p'"));
  EXPECT_THAT(column(json({"definition", "stats", "p", "--version", "1"})["activities"], "waiting"),
              ElementsAre("0", "1"));
  expect_failure(run({"definition", "stats", "p", "--version", "2"}), 3, "no definition 'p:2'");
}

TEST_F(InsightCommands, AnIndexIsReadyWhenAddReturns) {
  deploy(two_waits());
  json({"index", "add", "order"});
  EXPECT_THAT(column(json({"index", "list"})["data"], "ready"), ElementsAre("true"));
  json({"index", "drop", "order"});
  expect_failure(run({"index", "drop", "order"}), 3, "no index");
}

TEST_F(InsightCommands, TheServersFileMayKeepHistoryForYears) {
  const auto validate = [&](const std::string& age) {
    return sluice(
        {"validate", "--config", write("sluice.toml", "[retention]\nhistory = " + age), write("p.bpmn", two_waits())});
  };
  EXPECT_EQ(validate(R"("P2555D")").exit_code, 0);
  expect_failure(validate("90"), 1, "P90D");
}

TEST_F(InsightCommands, CheckPrintsALineForEachFindingAndFails) {
  const Id job = add_dead_letter("p", "refused");
  EXPECT_EQ(run({"db", "check"}).exit_code, 0);
  TestEngine({.database = db_}).management().delete_job(job);
  const Outcome outcome = run({"db", "check"});
  expect_failure(outcome, 1, "1 problem");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("stuck: instance [0-9]+, execution [-0-9]+, at call: [^\n]*\n"));
}

TEST_F(InsightCommands, ABackupKeepsWhatPruneThenDeletes) {
  deploy(model(line(R"(<task id="work"/>)", {"work"})));
  const Id id = start({"p"});
  json({"db", "backup", folder_ / "copy.db"});
  expect_failure(run({"db", "backup", folder_ / "copy.db"}), 1, "exists");
  expect_failure(run({"db", "backup", folder_ / "absent/copy.db"}), 1, "cannot write the backup");
  expect_failure(run({"db", "backup", "-"}), 2, "standard output");
  for (const char* ending : {"-journal", "-wal", "-shm", "-lock", "-password"}) {
    expect_failure(run({"db", "backup", db_ + ending}), 1, "is kept for a file of");
  }
  expect_failure(run({"db", "prune"}), 2, "--older-than");
  EXPECT_EQ(json({"db", "prune", "--older-than", "PT0S", "--dry-run"})["instances"], Json(1));
  EXPECT_EQ(json({"db", "prune", "--older-than", "P1D"})["instances"], Json(0));
  EXPECT_EQ(json({"db", "prune", "--older-than", "PT0S"})["instances"], Json(1));
  EXPECT_EQ(run({"instance", "show", id}).exit_code, 3);
  EXPECT_EQ(sluice({"instance", "show", id, "--db", folder_ / "copy.db"}).exit_code, 0);
}

}  // namespace
}  // namespace sluice::test
