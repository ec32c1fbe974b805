// Messages, signals, conditions, timers and called instances.
#include <atomic>

#include "api_fixture.hpp"

namespace sluice::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string on_message = "<messageEventDefinition messageRef='m'/>";
const std::string on_signal = "<signalEventDefinition signalRef='s'/>";
const std::string in_an_hour = "<timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition>";

class EventsApi : public ApiTest {
 protected:
  void deploy(const std::string& body) {
    engine.deploy(definitions_xml("<message id='m' name='paid'/><signal id='s' name='go'/>" + process(body)));
  }
  /// Waits for the event at "catch", and then at the receive task "after".
  void deploy_catching(const std::string& event) {
    deploy(line("<intermediateCatchEvent id='catch'>" + event + "</intermediateCatchEvent><receiveTask id='after'/>",
                {"catch", "after"}));
  }
  void deploy_starting(const std::string& event) {
    deploy("<startEvent id='start'>" + event + "</startEvent><receiveTask id='after'/>" + flow("start", "after"));
  }

  Json only(const std::string& list) {
    const Json page = get(list);
    EXPECT_EQ(page["total"], 1) << list;
    return page["data"].items().at(0);
  }
  Json definition_id() { return only("repository/process-definitions")["id"]; }
};

TEST_F(EventsApi, AMessageStartsAnInstance) {
  deploy_starting(on_message);
  const Json subscription = only("runtime/event-subscriptions?withoutProcessInstanceId=true");
  EXPECT_EQ(subscription["configuration"], definition_id());
  for (const char* member : {"executionId", "executionUrl", "processInstanceId", "processInstanceUrl"}) {
    EXPECT_TRUE(subscription[member].is_null()) << member;
  }
  const Json started = expect(
      201, client.post("runtime/process-instances", R"({"message":"paid","businessKey":"A","variables":{"n":1}})"));
  EXPECT_EQ(started["businessKey"], "A");
  EXPECT_EQ(engine.runtime().variable(started["id"].text(), "n"), Value(1));
  EXPECT_EQ(get("runtime/executions")["total"], 2);
  EXPECT_THAT(client.post("runtime/process-instances", R"({"message":"paid","processDefinitionKey":"p"})"),
              IsError(400, "exactly one"));
}

TEST_F(EventsApi, AMessageGoesToTheExecutionThatItsSubscriptionNames) {
  deploy_catching(on_message);
  const Id id = start(R"(,"businessKey":"A")");
  const Json subscription = only("runtime/event-subscriptions?eventType=message&eventName=paid");
  EXPECT_EQ(get(relative(subscription["url"])), subscription);
  EXPECT_EQ(subscription["activityId"], "catch");
  EXPECT_EQ(subscription["processInstanceId"], id);
  EXPECT_EQ(subscription["processDefinitionId"], definition_id());
  EXPECT_EQ(subscription["created"], "2030-01-01T00:00:00.000Z");
  EXPECT_EQ(only("runtime/executions?messageEventSubscriptionName=paid&processInstanceBusinessKey=A")["id"],
            subscription["executionId"]);

  const std::string execution = relative(subscription["executionUrl"]);
  EXPECT_THAT(client.put(execution, R"({"action":"messageEventReceived","messageName":"other"})"),
              IsError(409, "but for the message 'paid'"));
  EXPECT_THAT(client.put(execution, R"({"action":"signalEventReceived","signalName":"paid"})"),
              IsError(409, "does not wait for the signal"));
  const std::string message = R"({"action":"messageEventReceived","messageName":"paid","variables":{"n":1}})";
  EXPECT_EQ(expect(200, client.put(execution, message))["activityId"], "after");
  EXPECT_EQ(engine.runtime().variable(id, "n"), Value(1));
  expect(404, client.get(relative(subscription["url"])));
}

TEST_F(EventsApi, ASignalGoesToOneExecution) {
  deploy(line("<intermediateCatchEvent id='catch'>" + on_signal + "</intermediateCatchEvent>", {"catch"}));
  const Id first = start();
  const Id second = start();
  expect(204, client.put("runtime/executions/" + execution_at(first, "catch"),
                         R"({"action":"signalEventReceived","signalName":"go"})"));
  EXPECT_THAT(engine.waiting_at(first), IsEmpty());
  EXPECT_EQ(only("runtime/executions?signalEventSubscriptionName=go")["processInstanceId"], second);
}

TEST_F(EventsApi, ASignalIsBroadcast) {
  deploy_catching(on_signal);
  expect(204, client.post("runtime/signals", R"({"signalName":"go"})"));
  const std::vector ids{start(), start()};
  expect(204, client.post("runtime/signals", R"({"signalName":"go","variables":[{"name":"n","value":1}]})"));
  for (const Id& id : ids) EXPECT_EQ(engine.runtime().variable(id, "n"), Value(1));

  const Id third = start();
  expect(204, client.put("runtime/executions", R"({"action":"signalEventReceived","signalName":"go"})"));
  EXPECT_THAT(engine.waiting_at(third), ElementsAre("after"));
}

TEST_F(EventsApi, AnAsyncSignalArrivesInAJob) {
  deploy_catching(on_signal);
  const Id id = start();
  expect(202, client.post("runtime/signals", R"({"signalName":"go","async":true,"variables":{"n":1}})"));
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("catch"));
  EXPECT_EQ(only("management/jobs")["handlerType"], "event");
  engine.run_jobs();
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("after"));
  EXPECT_EQ(engine.runtime().variable(id, "n"), Value(1));
}

TEST_F(EventsApi, ConditionsAreTestedOnRequest) {
  std::atomic<bool> open = false;
  engine.handlers().add("gate", [&](Task& task) { task.set_result(open.load()); });
  deploy_catching("<conditionalEventDefinition><condition>${gate.isOpen()}</condition></conditionalEventDefinition>");
  const Id id = start();
  const std::string evaluate = "runtime/process-instances/" + id + "/evaluate-conditions";
  expect(200, client.send("POST", evaluate));
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("catch"));
  open = true;
  expect(200, client.send("POST", evaluate));
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("after"));
  expect(404, client.send("POST", "runtime/process-instances/unknown/evaluate-conditions"));
}

TEST_F(EventsApi, ATimerIsAJobThatCanBeMovedAndExecuted) {
  deploy_catching(in_an_hour);
  const Id id = start();
  const Json timer = only("management/timer-jobs?timersOnly=true&processInstanceId=" + id);
  EXPECT_EQ(timer["handlerType"], "trigger-timer");
  EXPECT_EQ(timer["elementId"], "catch");
  EXPECT_EQ(timer["executionId"], execution_at(id, "catch"));
  EXPECT_EQ(timer["dueDate"], "2030-01-01T01:00:00.000Z");
  expect(204, client.post(relative(timer["url"]), R"({"action":"move"})"));
  expect(204, client.post("management/jobs/" + timer["id"].text(), R"({"action":"execute"})"));
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("after"));
}

TEST_F(EventsApi, AStartTimerIsAJobWithNoInstance) {
  deploy_starting(in_an_hour);
  const Json timer = only("management/timer-jobs?withoutProcessInstanceId=true");
  EXPECT_EQ(timer["handlerType"], "timer-start-event");
  EXPECT_EQ(timer["processDefinitionId"], definition_id());
  for (const char* member : {"executionId", "executionUrl", "processInstanceId", "processInstanceUrl"}) {
    EXPECT_TRUE(timer[member].is_null()) << member;
  }
  for (const char* list : {"runtime/executions", "runtime/process-instances", "history/historic-process-instances",
                           "history/historic-activity-instances"}) {
    EXPECT_EQ(get(list)["total"], 0) << list;
  }
  expect(204, client.post(relative(timer["url"]), R"({"action":"reschedule","dueDate":"2030-01-01T00:00:00Z"})"));
  engine.run_jobs();
  EXPECT_THAT(engine.waiting_at(only("runtime/process-instances")["id"].text()), ElementsAre("after"));
}

TEST_F(EventsApi, ACalledInstanceAndItsCallerNameEachOther) {
  engine.deploy(model(line("<receiveTask id='inner'/>", {"inner"}), "called"));
  deploy(line("<callActivity id='call' calledElement='called'/>", {"call"}));
  const Id caller = start();
  const Id called = only("runtime/process-instances?superProcessInstanceId=" + caller)["id"].text();
  EXPECT_EQ(get("runtime/process-instances/" + called)["superProcessInstanceId"], caller);
  EXPECT_EQ(only("runtime/process-instances?excludeSubprocesses=true")["id"], caller);
  for (const Id& id : {caller, called}) {
    EXPECT_EQ(only("runtime/process-instances?rootOfProcessInstanceId=" + id)["id"], caller);
  }
  EXPECT_EQ(get("runtime/process-instances?rootOfProcessInstanceId=" + caller + "-999999")["total"], 0);

  const Json root = get("runtime/executions/" + called);
  EXPECT_EQ(root["superExecutionId"], execution_at(caller, "call"));
  EXPECT_TRUE(root["parentId"].is_null());
  EXPECT_TRUE(root["activityId"].is_null());
  const Json inner = only("runtime/executions?activityId=inner");
  EXPECT_EQ(inner["processInstanceId"], called);
  EXPECT_TRUE(inner["superExecutionId"].is_null());

  const std::string call = "history/historic-activity-instances?activityId=call";
  EXPECT_EQ(only(call)["calledProcessInstanceId"], called);
  expect(204, client.put(relative(inner["url"]), R"({"action":"trigger"})"));
  EXPECT_EQ(only(call)["calledProcessInstanceId"], called);
  EXPECT_EQ(get("history/historic-process-instances/" + called)["superProcessInstanceId"], caller);
}

TEST_F(EventsApi, ADeploymentTellsOfWarningsAndOfWorkThatNeedsAHandler) {
  const std::string xml = model(
      line("<scriptTask id='tax' scriptFormat='groovy'><script>x</script></scriptTask>\n<task id='island'/>", {"tax"}));
  const auto upload = [&] { return client.send_form("POST", "repository/deployments", {{"file", xml, "p.bpmn"}}); };
  EXPECT_THAT(upload(), IsError(400, "[handlers.\"tax\"]"));
  engine.handlers().add("tax", [](Task&) {});
  const Json warnings = expect(201, upload())["warnings"];
  EXPECT_THAT(column(warnings, "elementId"), ElementsAre("island"));
  EXPECT_THAT(column(warnings, "line"), ElementsAre("2"));
  EXPECT_THAT(column(warnings, "message"), Contains(HasSubstr("cannot be reached")));
}

}  // namespace
}  // namespace sluice::test
