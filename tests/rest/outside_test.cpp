// How an outside system starts a process and answers it: starts, callback URLs and messages.
#include <future>

#include "api_fixture.hpp"
#include "raw_client.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;

constexpr const char* instances = "runtime/process-instances";
constexpr const char* messages = "runtime/messages";

class Starts : public ApiTest {
 protected:
  Starts() { engine.deploy(two_waits()); }

  HttpReply post(const std::string& members, std::vector<std::string> headers = {}) {
    return client.send("POST", instances, R"({"processDefinitionKey":"p")" + members + "}", std::move(headers));
  }
};

TEST_F(Starts, AKeyGivesTheFirstAnswerAndRefusesAnotherRequest) {
  const Json first = expect(201, post(R"(,"businessKey":"A")", {"Idempotency-Key: k"}));
  EXPECT_EQ(expect(201, post(R"( , "businessKey" : "A")", {R"(Idempotency-Key: "k")"})), first);
  expect(422, post(R"(,"businessKey":"B")", {"Idempotency-Key: k"}));
  expect(400, post("", {"Idempotency-Key: " + std::string(256, 'k')}));
  EXPECT_EQ(engine.runtime().instances().count(), 1);
}

TEST_F(Starts, AUniqueBusinessKeyNamesTheInstanceThatHasIt) {
  const Id first = start(R"(,"businessKey":"A")");
  EXPECT_THAT(post(R"(,"businessKey":"A","uniqueBusinessKey":true)"), IsError(409, first));
}

TEST_F(Starts, AWaitEndsAtItsActivity) {
  const Json reply = expect(201, post(R"(,"variables":{"n":1},"wait":{"activityId":"a"})"));
  EXPECT_EQ(reply["awaited"], "reached");
  EXPECT_THAT(column(reply["variables"], "name"), ElementsAre("n"));
}

TEST_F(Starts, AWaitThatTimesOutCanBeTakenUpAgain) {
  const Json reply = expect(202, post(R"(,"wait":{"timeout":"PT0S","activityId":"b"})"));
  EXPECT_EQ(reply["awaited"], "timedOut");
  const std::string result = "runtime/process-instances/" + reply["id"].text() + "/result";
  EXPECT_EQ(relative(reply["resultUrl"]), result + "?timeout=0&activityId=b");
  expect(202, client.get(relative(reply["resultUrl"])));

  auto waiting = std::async(std::launch::async, [&] { return HttpClient(base, "admin", password).get(result); });
  for (const char* activity : {"a", "b"})
    engine.runtime().trigger(execution_at(reply["id"].text(), activity), {{"n", 2}});
  const Json ended = expect(200, waiting.get());
  EXPECT_EQ(ended["awaited"], "ended");
  EXPECT_EQ(ended["endActivityId"], "end");
  EXPECT_THAT(column(ended["variables"], "value"), ElementsAre("2"));
}

TEST_F(Starts, ABadWaitStartsNothing) {
  EXPECT_THAT(post(R"(,"wait":true)"), IsError(400, "must be an object"));
  EXPECT_THAT(post(R"(,"wait":{"timeOut":1})"), IsError(400, "timeOut"));
  EXPECT_THAT(post(R"(,"wait":{"timeout":"PT1H"})"), IsError(400, "timeout"));
  EXPECT_EQ(engine.runtime().instances().count(), 0);
  expect(404, client.get("runtime/process-instances/0/result"));
}

class CallbackUrls : public ApiTest {
 protected:
  CallbackUrls() {
    engine.deploy(model(line(R"(<receiveTask id="a" flowable:callbackVariables="status"/><receiveTask id="b"/>
      <boundaryEvent id="caught" attachedToRef="a"><errorEventDefinition errorRef="NO"/></boundaryEvent>
      <receiveTask id="declined"/>)",
                             {"a", "b"}) +
                        flow("caught", "declined")));
    instance = start();
    execution = execution_at(instance, "a");
    url = relative(expect(200, client.post("runtime/executions/" + execution + "/callback-url", ""))["callbackUrl"]);
  }

  HttpClient outsider{base};
  Id instance;
  Id execution;
  std::string url;
};

TEST_F(CallbackUrls, TheFirstAnswerCountsAndOnlyItsRepeatIsAccepted) {
  EXPECT_EQ(expect(200, outsider.post(url, R"({"status":"ok"})"))["repeat"], false);
  EXPECT_EQ(expect(200, outsider.post(url, R"({"status":"ok"})"))["repeat"], true);
  expect(409, outsider.post(url, R"({"status":"bad"})"));
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("b"));
  EXPECT_EQ(engine.runtime().variables(instance).at("status"), "ok");
}

TEST_F(CallbackUrls, AnErrorIsCaught) {
  expect(200, outsider.post(url + "/error", R"({"errorCode":"NO"})"));
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("declined"));
}

TEST_F(CallbackUrls, AFailureShowsAsADeadLetter) {
  expect(200, outsider.post(url + "/fail", R"({"errorMessage":"down"})"));
  EXPECT_THAT(column(get("management/deadletter-jobs"), "exceptionMessage"), ElementsAre(testing::HasSubstr("down")));
}

TEST_F(CallbackUrls, ABadBodyLeavesTheWait) {
  expect(400, outsider.post(url, "[1]"));
  expect(400, outsider.post(url, ""));
  expect(405, outsider.get(url));
  EXPECT_THAT(expect(404, outsider.post(url + "/failed", "{}")).dump(),
              testing::Not(testing::HasSubstr(url.substr(url.rfind('.')))));
  EXPECT_THAT(outsider.post(url, R"({"admin":true})"), IsError(400, "admin"));
  EXPECT_THAT(outsider.post(url + "/error", "{}"), IsError(400, "errorCode"));
  EXPECT_THAT(outsider.post(url + "/fail", R"({"variables":{}})"), IsError(400, "variables"));
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("a"));
}

TEST_F(CallbackUrls, AWaitThatEndedInAnotherWayIsGone) {
  engine.runtime().trigger(execution);
  expect(410, outsider.post(url, "{}"));
}

TEST_F(CallbackUrls, AFalseTicketIsRefusedBeforeItsBodyArrives) {
  for (const char* suffix : {"", "/error", "/fail"}) {
    const std::string head =
        "POST /process-api/" + url + "0" + suffix + " HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\n";
    EXPECT_EQ(RawClient(port).ask(head).status, 404) << suffix;
  }
}

class MessagesByKey : public ApiTest {
 protected:
  MessagesByKey() {
    const auto* steps = R"(<receiveTask id="a"/><receiveTask id="b"/>
      <intermediateCatchEvent id="catch"><messageEventDefinition messageRef="m"/></intermediateCatchEvent>)";
    const auto* opened =
        R"(<startEvent id="s"><messageEventDefinition messageRef="o"/></startEvent><userTask id="u"/>)";
    engine.deploy(definitions_xml(R"(<message id="m" name="paid"/><message id="o" name="open"/>)" +
                                  process(line(steps, {"a", "catch", "b"})) + process(opened + flow("s", "u"), "q")));
  }

  Id subscriber(const std::string& members) {
    Id id = start(members);
    engine.runtime().trigger(execution_at(id, "a"));
    return id;
  }
  HttpReply pay(const std::string& members, std::vector<std::string> headers = {}) {
    return client.send("POST", messages, R"({"messageName":"paid",)" + members + "}", std::move(headers));
  }
};

TEST_F(MessagesByKey, OneIsDeliveredOnceUnderItsKey) {
  const Id id = subscriber(R"(,"businessKey":"A")");
  EXPECT_THAT(pay(R"("businessKey":"","correlationVariables":{"n":1})"), IsError(400, "empty"));
  const Json first = expect(200, pay(R"("businessKey":"A")", {"Idempotency-Key: k"}));
  EXPECT_EQ(first["outcome"], "delivered");
  EXPECT_EQ(first["processInstanceId"], id);
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("b"));
  EXPECT_EQ(expect(200, pay(R"("businessKey":"A")", {"Idempotency-Key: k"})), first);
  expect(422, pay(R"("businessKey":"B")", {"Idempotency-Key: k"}));
  expect(404, pay(R"("businessKey":"A")"));
}

TEST_F(MessagesByKey, CorrelationVariablesTellSubscribersApart) {
  subscriber(R"(,"businessKey":"A","variables":{"order":1})");
  const Id second = subscriber(R"(,"businessKey":"A","variables":{"order":2})");
  expect(409, pay(R"("businessKey":"A")"));
  EXPECT_THAT(pay(R"("correlation":{"order":2})"), IsError(400, "correlation"));
  EXPECT_EQ(expect(200, pay(R"("correlationVariables":{"order":2})"))["processInstanceId"], second);
}

TEST_F(MessagesByKey, AnEarlyOneWaitsForItsSubscriber) {
  const std::string url = relative(expect(202, pay(R"("businessKey":"A","timeToLive":"PT1H")"))["messageUrl"]);
  EXPECT_EQ(get(url)["businessKey"], "A");
  const Id id = subscriber(R"(,"businessKey":"A")");
  engine.run_jobs();
  EXPECT_THAT(engine.waiting_at(id), ElementsAre("b"));
  expect(404, client.get(url));
}

TEST_F(MessagesByKey, AnExpiredOneIsListedUntilItIsDiscarded) {
  const std::string url = relative(expect(202, pay(R"("businessKey":"A","timeToLive":60)"))["messageUrl"]);
  EXPECT_EQ(get("runtime/messages?expired=true")["total"], 0);
  engine.advance(std::chrono::minutes(2));
  EXPECT_THAT(column(get("runtime/messages?expired=true"), "messageName"), ElementsAre("paid"));
  expect(204, client.del(url));
  expect(404, client.del(url));
}

TEST_F(MessagesByKey, OnlyTheFirstStartsAnInstance) {
  const auto* open = R"({"messageName":"open","businessKey":"A","startIfAbsent":true})";
  EXPECT_EQ(expect(201, client.post(messages, open))["outcome"], "started");
  EXPECT_EQ(expect(202, client.post(messages, open))["outcome"], "buffered");
  EXPECT_EQ(engine.runtime().instances().count(), 1);
}

}  // namespace
}  // namespace sluice::test
