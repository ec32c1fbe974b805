#include <sluice/repairs.hpp>

#include "../rest/api_fixture.hpp"
#include "../rest/raw_client.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RepairApi : public ApiTest {
 protected:
  void kill(int count) {
    engine.handlers().add("call", [](Task&) { throw PermanentFailure("down"); });
    engine.deploy(
        model(line(node("serviceTask", "call", "", "flowable:class='call' flowable:async='true'"), {"call"})));
    for (int i = 0; i < count; ++i) start();
    engine.run_jobs();
  }
  HttpReply bulk(const std::string& body) { return client.post("management/deadletter-jobs/bulk", body); }
};

TEST_F(RepairApi, RetriesInPiecesByACursor) {
  kill(3);
  const std::string retry = R"({"action":"retry","filter":{"activityId":"call"},"variables":{"n":1},"limit":2)";
  const Json planned = expect(200, bulk(retry + R"(,"dryRun":true})"));
  EXPECT_EQ(planned["matched"], 3);
  EXPECT_EQ(planned["done"], 0);
  const Json first = expect(200, bulk(retry + "}"));
  EXPECT_EQ(first["done"], 2);
  engine.run_jobs();
  const Json last = expect(200, bulk(retry + R"(,"after":)" + first["next"].dump() + "}"));
  EXPECT_EQ(last["done"], 1);
  EXPECT_TRUE(last["next"].is_null());
  EXPECT_EQ(engine.runtime().instances().variable("n", 1).count(), 3);
  EXPECT_THAT(column(get("management/audit?user=admin&action=retry"), "target"),
              ElementsAre("2 dead letters", HasSubstr("job ")));
}

TEST_F(RepairApi, NeverTakesMoreThanWasMeant) {
  kill(1);
  EXPECT_THAT(bulk(R"({"action":"delete","filter":{}})"), IsError(400, "say which"));
  EXPECT_THAT(bulk(R"({"action":"delete","filter":{"activityId":null}})"), IsError(400, "null"));
  EXPECT_THAT(bulk(R"({"action":"delete","filter":{"activity":"x"}})"), IsError(400, "'activity'"));
  EXPECT_THAT(bulk(R"({"action":"delete","all":true,"dry":true})"), IsError(400, "'dry'"));
  EXPECT_THAT(bulk(R"({"action":"retry","all":true,"ratePerSecond":0})"), IsError(400, "ratePerSecond"));
  EXPECT_EQ(engine.management().dead_letters().count(), 1);
}

TEST_F(RepairApi, ADeletionSaysWhatIsStuck) {
  kill(3);
  const auto jobs = engine.management().dead_letters().list();
  engine.accounts().create("chief", {.admin = true});
  const RawReply deleted = RawClient(port).ask("DELETE /process-api/management/deadletter-jobs/" + jobs[0].id +
                                               " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " +
                                               engine.accounts().issue_token("chief").secret + "\r\n\r\n");
  EXPECT_EQ(deleted.status, 204);
  EXPECT_THAT(deleted.head, HasSubstr("Stuck-Execution-Id: " + jobs[0].execution_id));
  expect(204, client.send("DELETE", "management/deadletter-jobs/" + jobs[1].id + "?cancelInstance=true"));
  EXPECT_EQ(expect(200, bulk(R"({"action":"delete","all":true})"))["stuck"], 1);
  EXPECT_THAT(column(get("runtime/waits"), "canResend"), ElementsAre("true", "true"));
  expect(204, client.post("runtime/executions/" + jobs[0].execution_id + "/resend", ""));
  EXPECT_EQ(engine.runtime().instances().count(), 2);
  EXPECT_EQ(engine.management().jobs().count(), 1);
}

TEST_F(RepairApi, MovesAndMigratesAsFlowableDoes) {
  const Id first = engine.deploy(two_waits()).definitions.at(0).id;
  const Id one = start();
  const Id other = start();
  const std::string url = "runtime/process-instances/" + one;
  expect(200,
         client.post(url + "/change-state", R"({"cancelActivityIds":["a"],"startActivityIds":["b"],"dryRun":true})"));
  EXPECT_THAT(client.send("DELETE", url + "?dryRun=true"), IsError(400, "dryRun"));
  expect(200, client.post(url + "/change-state", R"({"cancelActivityIds":["a"],"startActivityIds":["b"]})"));
  EXPECT_THAT(client.post(url + "/change-state", R"({"cancelActivityIds":["a"],"startActivityIds":["b"]})"),
              IsError(409, "no token at 'a'"));
  expect(200, client.post("runtime/executions/" + execution_at(other, "a") + "/change-state",
                          R"({"startActivityIds":["b"]})"));

  engine.deploy(model(line(node("receiveTask", "c"), {"c"})));
  const std::string to = R"({"toProcessDefinitionKey":"p","toProcessDefinitionVersion":2)";
  const std::string mapped = to + R"(,"activityMappings":[{"fromActivityId":"b","toActivityId":"c"}])";
  const std::string all = "repository/process-definitions/" + first + "/migrate";
  EXPECT_THAT(client.post(url + "/migrate", to + "}"), IsError(409, "at 'b' has no place"));
  EXPECT_THAT(client.post(url + "/migrate", mapped + R"(,"preUpgradeScript":{}})"), IsError(400, "preUpgradeScript"));
  EXPECT_THAT(column(expect(200, client.post(all, to + "}"))["refused"], "processInstanceId"), ElementsAre(one, other));
  expect(200, client.post(url + "/migrate", mapped + R"(,"dryRun":true})"));
  EXPECT_THAT(engine.waiting_at(one), ElementsAre("b"));
  expect(200, client.post(url + "/migrate", mapped + "}"));
  EXPECT_EQ(expect(200, client.post(all, mapped + "}"))["migrated"], 1);
  EXPECT_THAT(engine.waiting_at(other), ElementsAre("c"));
}

TEST_F(RepairApi, RecordsTheAccountButNotAProgramsVariablesOrTriggers) {
  engine.deploy(two_waits());
  const Id id = start();
  const std::string url = "runtime/process-instances/" + id;
  engine.accounts().create("app", {.call = true});
  const std::string app = "Authorization: Bearer " + engine.accounts().issue_token("app").secret;
  expect(201, HttpClient(base).send("PUT", url + "/variables", R"({"a":1})", {app}));
  expect(201, client.send("PUT", url + "/variables", R"({"b":1})"));
  expect(200, client.put("runtime/executions/" + execution_at(id, "a"), R"({"action":"trigger"})"));
  expect(200, client.send("PUT", url, R"({"action":"suspend"})"));
  expect(200, client.send("PUT", url, R"({"action":"activate"})"));
  expect(204, client.send("DELETE", url));
  EXPECT_THAT(column(get("management/audit?user=admin&order=desc&processInstanceId=" + id), "action"),
              ElementsAre("cancel", "resume", "suspend", "set variables"));
  EXPECT_EQ(engine.repairs().audit().count(), 4);
  const Id definition = engine.repository().definitions().single().id;
  expect(200, client.put("repository/process-definitions/" + definition, R"({"action":"suspend"})"));
  EXPECT_EQ(engine.repairs().audit().where("target", "definition " + definition).single().user, "admin");
}

}  // namespace
}  // namespace sluice::test
