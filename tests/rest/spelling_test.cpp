// Mistyped members of a body that changes state.
#include "api_fixture.hpp"

namespace sluice::test {
namespace {

class Spelling : public ApiTest {
 protected:
  static auto suggests(const std::string& meant) { return IsError(400, "did you mean '" + meant + "'?"); }
  void deploy(const std::string& xml) { engine.repository().deploy({{"p.bpmn", xml}}); }
};

TEST_F(Spelling, ANearMissStartsNothing) {
  deploy(two_waits());
  for (const auto& [typed, meant] : std::initializer_list<std::pair<std::string, std::string>>{
           {"varaibles", "variables"},
           {"variable", "variables"},
           {"xvariabless", "variables"},
           {"businesskey", "businessKey"},
           {"BUSINESS_KEY", "businessKey"},
           {"processDefinitionKe", "processDefinitionKey"},
       }) {
    EXPECT_THAT(client.post("runtime/process-instances", R"({"processDefinitionKey":"p",")" + typed + R"(":"x"})"),
                suggests(meant));
  }
  EXPECT_EQ(get("runtime/process-instances")["total"], 0);
}

TEST_F(Spelling, NullsAndAClientsOwnMembersPass) {
  deploy(two_waits());
  const Id id = start(R"(,"varaibles":null,"outcome":null,"tenantId":"","requestId":"7","variablesMap":{})");
  expect(200, client.put("runtime/executions/" + execution_at(id, "a"),
                         R"({"action":"trigger","signalName":null,"comment":"ok",
                             "variables":[{"name":"n","value":1,"valueUrl":null,"label":"N"}]})"));
  EXPECT_EQ(get("runtime/process-instances/" + id + "/variables/n")["value"], 1);
}

TEST_F(Spelling, ANearMissLeavesTheWait) {
  deploy(two_waits());
  const Id id = start();
  const std::string execution = "runtime/executions/" + execution_at(id, "a");
  EXPECT_THAT(client.put(execution, R"({"action":"trigger","variable":{"n":1}})"), suggests("variables"));
  EXPECT_THAT(client.put(execution, R"({"action":"trigger","variables":[{"name":"n","vaule":1}]})"), suggests("value"));
  EXPECT_THAT(client.post("runtime/signals", R"({"signalName":"s","asnyc":true})"), suggests("async"));
  EXPECT_THAT(client.put("runtime/executions", R"({"action":"signalEventReceived","signalName":"s","Variables":{}})"),
              suggests("variables"));
  EXPECT_THAT(client.post("runtime/process-instances/delete",
                          R"({"action":"delete","deletereason":"x","instanceIds":[")" + id + R"("]})"),
              suggests("deleteReason"));
  EXPECT_EQ(get(execution)["activityId"], "a");
}

TEST_F(Spelling, ANearMissLeavesTheTask) {
  deploy(model(line(R"(<userTask id="a" flowable:assignee="ada"/>)", {"a"})));
  start();
  const std::string task = "runtime/tasks/" + column(get("runtime/tasks"), "id").at(0);
  EXPECT_THAT(client.post(task, R"({"action":"complete","varibles":{"n":1}})"), suggests("variables"));
  EXPECT_THAT(client.post(task, R"({"action":"claim","asignee":"bob"})"), suggests("assignee"));
  EXPECT_THAT(client.put(task, R"({"duedate":"2030-01-01"})"), suggests("dueDate"));
  // A client may send back the whole task that it read.
  EXPECT_EQ(expect(200, client.put(task, get(task).dump()))["assignee"], "ada");
}

}  // namespace
}  // namespace sluice::test
