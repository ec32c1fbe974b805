// Suspending and editing definitions and instances, and delegating tasks.
#include "api_fixture.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ChangesApi : public ApiTest {
 protected:
  void SetUp() override {
    const auto deployed =
        engine.deploy(model(line(node("userTask", "check", "", "flowable:assignee='ada'"), {"check"})));
    definition = "repository/process-definitions/" + deployed.definitions.at(0).id;
    id = start();
    instance = "runtime/process-instances/" + id;
    task = "runtime/tasks/" + engine.tasks().query().single().id;
  }

  std::string total(const std::string& path) { return get(path)["total"].text(); }

  Id id;
  std::string definition, instance, task;
  const std::string suspend = R"({"action":"suspend"})";
  const std::string activate = R"({"action":"activate"})";
  const std::string complete = R"({"action":"complete"})";
};

TEST_F(ChangesApi, ASuspendedInstanceShowsItEverywhereAndStandsStill) {
  EXPECT_EQ(expect(200, client.put(instance, suspend))["suspended"], Json(true));
  EXPECT_THAT(client.put(instance, suspend), IsError(409, "already suspended"));
  EXPECT_THAT(column(get("runtime/process-instances?suspended=true"), "id"), ElementsAre(id));
  EXPECT_THAT(column(get("runtime/executions?suspended=true"), "suspended"), ElementsAre("true", "true"));
  EXPECT_THAT(column(get("runtime/tasks?active=false"), "suspended"), ElementsAre("true"));
  EXPECT_EQ(total("runtime/tasks?active=true"), "0");
  EXPECT_THAT(client.post(task, complete), IsError(409, "suspended"));

  EXPECT_EQ(expect(200, client.put(instance, activate))["suspended"], Json(false));
  expect(200, client.post(task, complete));
  EXPECT_THAT(client.put(instance, suspend), IsError(404, id));
}

TEST_F(ChangesApi, RenamesAnInstance) {
  expect(200, client.put(instance, R"({"action":null,"name":"Order","businessKey":"A-1","businessStatus":"open"})"));
  const Json changed = expect(200, client.put(instance, R"({"name":null,"businessKey":""})"));
  EXPECT_EQ(changed["name"], Json("Order"));
  EXPECT_EQ(changed["businessKey"], Json());
  EXPECT_THAT(column(get("history/historic-process-instances?businessStatusLike=op%25"), "businessStatus"),
              ElementsAre("open"));
  EXPECT_THAT(client.put(instance, R"({"action":"suspend","name":"x"})"), IsError(400, "either"));
}

TEST_F(ChangesApi, SuspendsADefinitionNowOrLater) {
  EXPECT_EQ(expect(200, client.put(definition, suspend))["suspended"], Json(true));
  EXPECT_EQ(client.put(definition, suspend).status, 409);
  EXPECT_THAT(client.post("runtime/process-instances", R"({"processDefinitionKey":"p"})"), IsError(409, "suspended"));
  EXPECT_EQ(total("repository/process-definitions?suspended=true"), "1");
  EXPECT_EQ(get(instance)["suspended"], Json(false));
  expect(200, client.put(definition, activate));

  const Json planned = expect(200, client.put(definition, R"({"action":"suspend","includeProcessInstances":true,
                                                              "date":"2030-01-02T00:00:00Z"})"));
  EXPECT_EQ(planned["suspended"], Json(true));
  EXPECT_EQ(get(definition)["suspended"], Json(false));
  engine.advance(std::chrono::days(1));
  engine.run_jobs();
  EXPECT_EQ(get(definition)["suspended"], Json(true));
  EXPECT_EQ(get(instance)["suspended"], Json(true));
}

TEST_F(ChangesApi, ChangesADefinitionsCategory) {
  const Json changed = expect(200, client.put(definition, R"({"category":"sales","action":"suspend"})"));
  EXPECT_EQ(changed["category"], Json("sales"));
  EXPECT_EQ(changed["suspended"], Json(false));
  EXPECT_EQ(total("runtime/process-instances?processDefinitionCategory=sales"), "1");
  EXPECT_THAT(client.put(definition + "0", R"({"category":"x"})"), IsError(404, "no process definition"));
}

TEST_F(ChangesApi, ADelegatedTaskGoesBackToItsOwner) {
  EXPECT_THAT(client.post(task, R"({"action":"resolve"})"), IsError(409, "not been delegated"));
  EXPECT_THAT(client.post(task, R"({"action":"delegate"})"), IsError(400, "assignee"));
  expect(200, client.post(task, R"({"action":"delegate","assignee":"bob"})"));
  expect(200, client.post(task, R"({"action":"delegate","assignee":"eve"})"));
  EXPECT_THAT(column(get("runtime/tasks?delegationState=pending&owner=ada"), "assignee"), ElementsAre("eve"));
  EXPECT_THAT(client.post(task, complete), IsError(409, "resolve it"));

  expect(200, client.post(task, R"({"action":"resolve","variables":{"advice":"yes"}})"));
  EXPECT_THAT(column(get("runtime/tasks?assignee=ada"), "delegationState"), ElementsAre("resolved"));
  EXPECT_THAT(column(get("runtime/tasks?delegationState=pending"), "id"), IsEmpty());
  EXPECT_EQ(engine.runtime().variable(id, "advice"), Value("yes"));
  EXPECT_THAT(client.put(task, R"({"delegationState":"lost"})"), IsError(400, "'pending'"));
  EXPECT_EQ(expect(200, client.put(task, R"({"delegationState":null})"))["delegationState"], Json());
  expect(200, client.post(task, complete));
}

}  // namespace
}  // namespace sluice::test
