// Instances, executions, tasks and history.
#include "api_fixture.hpp"

namespace sluice::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class RuntimeApi : public ApiTest {
 protected:
  void SetUp() override { engine.deploy(two_waits()); }

  const std::string instances = "runtime/process-instances";
  const std::string history = "history/historic-process-instances";
};

TEST_F(RuntimeApi, StartsFindsAndTriggersToTheEnd) {
  const Json started = expect(201, client.post(instances + "/", R"({"processDefinitionKey":"p","businessKey":"A-17",
      "name":"Order","tenantId":"","variables":[{"name":"n","value":1}],"returnVariables":true})"));
  EXPECT_EQ(started["ended"], Json(false));
  EXPECT_EQ(started["startUserId"], Json("admin"));
  EXPECT_EQ(started["variables"].dump(), R"([{"name":"n","type":"integer","value":1,"scope":"local"}])");
  EXPECT_EQ(get(relative(started["url"]))["businessKey"], Json("A-17"));

  const Id id = started["id"].text();
  const std::string first = "runtime/executions/" + execution_at(id, "a");
  EXPECT_EQ(get(first)["waitsFor"], Json("trigger"));
  EXPECT_EQ(get("runtime/executions/" + id + "/activities").dump(), R"(["a"])");
  const Json moved = expect(200, client.put(first, R"({"action":"trigger","variables":{"status":"ok"}})"));
  EXPECT_EQ(moved["activityId"], Json("b"));
  EXPECT_EQ(moved["held"], Json(false));
  EXPECT_EQ(client.put(first, R"({"action":"trigger"})").status, 404);
  expect(204, client.post(relative(moved["url"]), R"({"action":"signal"})"));

  EXPECT_THAT(client.get(instances + "/" + id), IsError(404, id));
  EXPECT_EQ(get(history + "/" + id)["endActivityId"], Json("end"));
  EXPECT_THAT(column(get(history + "/" + id + "/timeline"), "event"), Contains("triggered"));
  EXPECT_THAT(column(get("history/historic-activity-instances?activityType=receiveTask"), "activityId"),
              ElementsAre("a", "b"));
  const Json found = expect(200, client.post("query/historic-variable-instances", R"({"variableName":"status"})"));
  EXPECT_EQ(found["data"].items().at(0)["variable"].dump(),
            R"({"name":"status","type":"string","value":"ok","scope":"global"})");
}

TEST_F(RuntimeApi, TriggersInOneCall) {
  const Id id = start(R"(,"businessKey":"one")");
  const Id twin = start(R"(,"businessKey":"twins")");
  start(R"(,"businessKey":"twins")");
  const auto trigger = [&](const std::string& body) { return client.post("runtime/trigger", body); };
  EXPECT_THAT(trigger(R"({"businessKey":"twins","activityId":"a"})"), IsError(409, execution_at(twin, "a")));
  EXPECT_THAT(trigger(R"({"businessKey":"one","activityId":"b"})"), IsError(404, execution_at(id, "a")));
  EXPECT_THAT(trigger(R"({"businessKey":"one","activity":"b"})"), IsError(400, "unknown member 'activity'"));
  EXPECT_THAT(trigger(R"({"activityId":"a"})"), IsError(400, "businessKey"));
  expect(200, trigger(R"({"businessKey":"one","activityId":"a","processDefinitionKey":"p","variables":{"n":2}})"));
  EXPECT_EQ(engine.runtime().variable(id, "n"), Value(2));
  expect(204, trigger(R"({"processInstanceId":")" + id + R"("})"));
}

TEST_F(RuntimeApi, AMistakeGetsA4xxAndChangesNothing) {
  const Id id = start();
  const std::string wait = "runtime/executions/" + execution_at(id, "a");
  for (const auto& [body, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"({"processDefinitionKey":"other"})", "other"},
           {R"({"processDefinitionId":"other"})", "other"},
           {R"({"processDefinitionKey":"p","processDefinitionId":"1"})", "exactly one"},
           {R"({"processDefinitionKey":["p"]})", "must be a string"},
           {R"({"processDefinitionKey":"p","tenantId":"acme"})", "tenants"},
           {R"({"processDefinitionKey":"p","outcome":"yes"})", "outcome"},
           {R"({"processDefinitionKey":"p","variables":3})", "'variables' must be"},
           {R"({"message":"m"})", "starts on the message 'm'"},
           {"[]", "JSON object"},
           {"{", "JSON"},
           {std::string(100'000, '['), "JSON"},
       }) {
    EXPECT_THAT(client.post(instances, body), IsError(400, cause)) << body.substr(0, 80);
  }
  EXPECT_THAT(client.put(wait, "{}"), IsError(400, "'trigger'"));
  EXPECT_THAT(client.put(wait, R"({"action":"messageEventReceived"})"), IsError(400, "messageName"));
  EXPECT_THAT(client.post("runtime/signals", "{}"), IsError(400, "signalName"));
  EXPECT_THAT(client.put(instances + "/" + id, R"({"action":"pause"})"), IsError(400, "'suspend'"));
  EXPECT_THAT(client.put("runtime/executions/" + id, R"({"action":"trigger"})"), IsError(400, execution_at(id, "a")));
  EXPECT_THAT(client.put("runtime/executions/wrong", R"({"action":"trigger"})"), IsError(404, "wrong"));
  EXPECT_EQ(engine.history().instances().count(), 1);
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("a"));
}

TEST_F(RuntimeApi, AFailedStepNamesWhoseFaultItIs) {
  engine.handlers().add("down", [](Task&) { throw std::runtime_error("no route to the bank"); });
  const auto start_with = [&](const std::string& attribute) {
    engine.deploy(model(line(R"(<serviceTask id="s" flowable:)" + attribute + "/>", {"s"})));
    return client.post(instances, R"({"processDefinitionKey":"p"})");
  };
  EXPECT_THAT(start_with(R"(expression="${absent + 1}")"), IsError(400, "absent"));
  EXPECT_THAT(start_with(R"(class="unbound")"), IsError(409, "unbound"));
  EXPECT_THAT(start_with(R"(class="down")"), IsError(502, "no route to the bank"));
}

TEST_F(RuntimeApi, ListsPageSortAndFilter) {
  for (char key = 'a'; key <= 'l'; ++key)
    start(std::string(R"(,"variables":{"x":1,"y":2},"businessKey":")") + key + '"');
  const Json first = get(instances + "?size=-1&withoutTenantId=true&tenantId=");
  EXPECT_EQ(first["total"], Json(12));
  EXPECT_EQ(first["size"], Json(10));
  EXPECT_EQ(first["sort"], Json("id"));
  EXPECT_THAT(column(get(instances + "?sort=businessKey&order=desc&start=1&size=2"), "businessKey"),
              ElementsAre("k", "j"));

  const Json found = expect(200, client.post("query/process-instances?size=0", R"({"size":5,"processBusinessKey":"c",
      "processDefinitionId":null,"variables":[],"includeProcessVariables":true})"));
  EXPECT_THAT(column(found["data"].items().at(0)["variables"], "name"), ElementsAre("x", "y"));
  const Json named = get(history + "?includeProcessVariablesNames=y");
  EXPECT_THAT(column(named["data"].items().at(0)["variables"], "name"), ElementsAre("y"));

  for (const std::string bad : {"colour", "size", "start", "order", "tenantId"}) {
    EXPECT_THAT(client.get(instances + "?" + bad + "=red"), IsError(400, bad));
  }
  EXPECT_THAT(client.get(instances + "?size=10001"), IsError(400, "10000"));
  EXPECT_THAT(get("runtime/event-subscriptions")["data"].items(), IsEmpty());
}

TEST_F(RuntimeApi, DeletesInstancesAndThenTheirHistory) {
  const Id one = start();
  const Id two = start();
  const Id three = start();
  const auto all_of = [](const Id& a, const Id& b) {
    return R"({"action":"delete","instanceIds":[")" + a + R"(",")" + b + R"("]})";
  };
  expect(204, client.del(instances + "/" + one + "?deleteReason=by%20mistake"));
  EXPECT_EQ(get(history + "/" + one)["deleteReason"], Json("by mistake"));
  EXPECT_THAT(client.post(instances + "/delete", all_of(two, "wrong")), IsError(404, "wrong"));
  EXPECT_THAT(client.post(history + "/delete", all_of(one, two)), IsError(409, "still runs"));
  EXPECT_EQ(engine.runtime().instances().count(), 2);
  EXPECT_EQ(engine.history().instances().count(), 3);

  expect(204, client.post(instances + "/delete", all_of(two, three)));
  expect(204, client.post(history + "/delete", all_of(one, two)));
  expect(204, client.del(history + "/" + three));
  EXPECT_EQ(engine.history().instances().count(), 0);
}

TEST_F(RuntimeApi, ClaimsUpdatesAndCompletesATask) {
  engine.deploy(model(line(R"(<userTask id="check" name="Check"/><receiveTask id="a"/>)", {"check", "a"})));
  const Id id = start(R"(,"variables":{"n":1})");
  const Json listed = get("runtime/tasks?includeProcessVariables=true&processInstanceId=" + id)["data"].items().at(0);
  EXPECT_EQ(listed["taskDefinitionKey"], Json("check"));
  EXPECT_THAT(column(listed["variables"], "scope"), ElementsAre("global"));

  const std::string task = relative(listed["url"]);
  expect(200, client.post(task, R"({"action":"claim","assignee":"ada"})"));
  EXPECT_EQ(client.post(task, R"({"action":"claim","assignee":"bob"})").status, 409);
  const Json updated = expect(200, client.put(task, R"({"assignee":null,"priority":7,"dueDate":"2031-02-03"})"));
  EXPECT_EQ(updated["name"], Json("Check"));
  EXPECT_EQ(updated["assignee"], Json());
  EXPECT_EQ(updated["priority"], Json(7));
  EXPECT_EQ(updated["dueDate"], Json("2031-02-03T00:00:00.000Z"));
  EXPECT_EQ(expect(200, client.put(task, R"({"dueDate":null})"))["dueDate"], Json());
  EXPECT_THAT(client.del(task), IsError(403, id));

  expect(200, client.post(task, R"({"action":"complete","variables":[{"name":"n","value":2},
                                    {"name":"note","value":"x","scope":"local"}]})"));
  EXPECT_EQ(engine.runtime().variables(id), (Variables{{"n", 2}}));
  EXPECT_EQ(client.get(task).status, 404);
}

}  // namespace
}  // namespace sluice::test
