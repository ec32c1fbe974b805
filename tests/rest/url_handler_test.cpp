// The URL handler, calling a real server on loopback.
#include <gmock/gmock.h>

#include <atomic>
#include <mutex>
#include <sluice/testing.hpp>
#include <sluice/url_handler.hpp>

#include "eventually.hpp"
#include "models.hpp"
#include "rest/http/server.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
namespace http = rest::http;

struct Received {
  Json body;
  std::string key;
  std::string authorization;
  /// Each connection has a thread of its own.
  pid_t thread = 0;
};

class UrlHandlerTest : public testing::Test {
 protected:
  void SetUp() override {
    rest::Listener listener("127.0.0.1", 0);
    address = "127.0.0.1:" + std::to_string(listener.port());
    outside.emplace(std::move(listener), rest::Limits(), [this](http::Request& request) {
      record({Json::parse(request.read_body()), std::string(request.header("Idempotency-Key")),
              std::string(request.header("Authorization")), ::gettid()});
      hanging.wait(true);
      return reply;
    });
  }

  void TearDown() override {
    hanging = false;
    hanging.notify_all();
    outside.reset();
  }

  void record(Received call) {
    const std::lock_guard lock(mutex);
    calls_.push_back(std::move(call));
  }

  std::vector<Received> calls() {
    const std::lock_guard lock(mutex);
    return calls_;
  }

  void bind(UrlHandlerOptions options = {}, const std::string& attributes = {}) {
    options.url = "http://user:hunter2@" + address + "/verify?token=s3cret";
    engine.handlers().add("request", url_handler(options));
    engine.deploy(model(line(R"(<serviceTask id="call" flowable:class="request" )" + attributes + R"(>
        <extensionElements><flowable:field name="queue" stringValue="fast"/></extensionElements>
      </serviceTask><receiveTask id="wait"/>)",
                             {"call", "wait"})));
  }

  Id start() { return engine.runtime().start("p", {.business_key = "A-17", .variables = {{"amount", 42}}}).id; }

  /// The error of a synchronous call, which must fail and must not show the URL's secrets.
  std::string failure() {
    try {
      start();
    } catch (const HandlerFailed& error) {
      EXPECT_THAT(error.what(), AllOf(HasSubstr("http://" + address + "/verify"), Not(HasSubstr("hunter2")),
                                      Not(HasSubstr("s3cret"))));
      return error.what();
    }
    return "it did not fail";
  }

  std::string address;
  http::Response reply;
  std::atomic<bool> hanging = false;
  std::mutex mutex;
  std::vector<Received> calls_;
  std::optional<http::Server> outside;
  TestEngine engine{{.executor = {.shutdown_grace = 0ms}}};
};

TEST_F(UrlHandlerTest, PostsTheTaskAndTakesVariablesFromTheReply) {
  bind();
  reply = {.status = 202, .body = R"({"variables":{"score":7,"tags":["a"]},"other":1})"};
  const Id id = start();
  const Id execution = engine.runtime().executions().activity_id("wait").single().id;
  EXPECT_EQ(calls().at(0).body.dump(),
            R"({"executionId":")" + execution + R"(","processInstanceId":")" + id +
                R"(","businessKey":"A-17","activityId":"call",)"
                R"("variables":{"amount":42},"fields":{"queue":"fast"},"callbackUrl":null})");
  EXPECT_EQ(calls().at(0).authorization, "Basic dXNlcjpodW50ZXIy");
  EXPECT_EQ(to_json(engine.runtime().variables(id)).dump(), R"({"amount":42,"score":7,"tags":["a"]})");
}

TEST_F(UrlHandlerTest, AnyOther2xxBodyIsSuccessAndTheConnectionIsReused) {
  bind();
  for (const char* body : {"", "OK", "[1]", "{}", R"({"variables":null})", "{not json"}) {
    reply.body = body;
    EXPECT_EQ(engine.runtime().variables(start()).size(), 1) << body;
  }
  for (const Received& call : calls()) EXPECT_EQ(call.thread, calls().front().thread);
}

TEST_F(UrlHandlerTest, AnErrorCodeRaisesABpmnErrorAndKeepsTheVariables) {
  bind();
  reply.body = R"({"errorCode":"declined","errorMessage":"no funds","variables":{"score":7}})";
  EXPECT_THAT([&] { start(); }, ThrowsMessage<StepFailed>(HasSubstr("declined")));

  engine.deploy(model(line(R"(<serviceTask id="call" flowable:class="request"/><receiveTask id="caught"/>
      <boundaryEvent id="error" attachedToRef="call">
        <errorEventDefinition errorRef="declined" camunda:errorMessageVariable="why"/>
      </boundaryEvent>)" + flow("error", "caught"),
                           {"call"})));
  const Id id = start();
  EXPECT_THAT(engine.waiting_at(id), testing::ElementsAre("caught"));
  EXPECT_EQ(to_json(engine.runtime().variables(id)).dump(), R"({"amount":42,"score":7,"why":"no funds"})");

  for (const char* body : {R"({"errorCode":null})", R"({"errorCode":"","errorMessage":"fine"})"}) {
    reply.body = body;
    EXPECT_THAT(engine.waiting_at(start()), testing::IsEmpty()) << body;
  }
  reply.body = R"({"errorCode":0})";
  EXPECT_THAT(failure(), HasSubstr("'errorCode' must be a string"));
  reply = {.status = 422, .body = R"({"errorCode":"declined"})"};
  EXPECT_THAT(failure(), HasSubstr("answered 422"));
}

TEST_F(UrlHandlerTest, SendsAListenersEventAndABeanCallsArgumentsAndTakesItsResult) {
  bind();
  engine.deploy(model(line(R"(
      <serviceTask id="call" flowable:expression="${request.quote(amount, 'EUR')}" flowable:resultVariable="price">
        <extensionElements><flowable:executionListener event="end" class="request"/></extensionElements>
      </serviceTask>)",
                           {"call"})));
  reply.body = R"({"result":99})";
  EXPECT_EQ(engine.history().variables_of(start()).at("price"), Value(99));
  ASSERT_EQ(calls().size(), 2);
  EXPECT_EQ(calls()[0].body["arguments"].dump(), R"([42,"EUR"])");
  EXPECT_EQ(calls()[1].body["event"], "end");
}

TEST_F(UrlHandlerTest, RepeatsTheKeyOnEachAttemptOfOneJob) {
  bind({}, R"(flowable:async="true")");
  reply.status = 500;
  start();
  engine.run_jobs();
  engine.advance(1h);
  reply.status = 200;
  engine.run_jobs();
  start();
  engine.run_jobs();
  ASSERT_EQ(calls().size(), 3);
  EXPECT_NE(calls()[0].key, "");
  EXPECT_EQ(calls()[1].key, calls()[0].key);
  EXPECT_NE(calls()[2].key, calls()[0].key);
}

TEST_F(UrlHandlerTest, AFailureNamesItsCause) {
  bind({.limits = {.max_reply_bytes = 100'000}});
  reply = {.status = 503, .body = "cannot POST\n/verify?token=s3cret " + std::string(10'000, 'x')};
  EXPECT_THAT(failure(), AllOf(HasSubstr("answered 503: cannot POST /verify?***"), testing::SizeIs(testing::Lt(600))));
  reply = {.status = 307, .headers = {{"Location", "/elsewhere"}}};
  EXPECT_THAT(failure(), HasSubstr("answered 307"));
  EXPECT_EQ(calls().size(), 2);
  reply = {.body = R"({"variables":[{"name":"n","value":1}]})"};
  EXPECT_THAT(failure(), HasSubstr(R"(must be a plain object, such as {"amount": 42})"));
  reply = {.body = R"({"variables":7})"};
  EXPECT_THAT(failure(), HasSubstr("must be an object"));
  reply = {.body = R"({"variables":{)", .media_type = http::json_media_type};
  EXPECT_THAT(failure(), HasSubstr("cannot be used"));
  reply = {.body = std::string(100'001, 'x')};
  EXPECT_THAT(failure(), HasSubstr("larger than 100000 bytes"));
  outside.reset();
  EXPECT_THAT(failure(), HasSubstr("connect"));
}

TEST_F(UrlHandlerTest, GivesUpAtItsTimeout) {
  bind({.limits = {.timeout = 50ms}});
  hanging = true;
  EXPECT_THAT(failure(), HasSubstr("timed out"));
}

TEST_F(UrlHandlerTest, GivesUpWhenTheExecutorStopsAndCostsNoAttempt) {
  bind({.limits = {.timeout = 1h}}, R"(flowable:async="true")");
  hanging = true;
  start();
  engine.executor().start();
  ASSERT_TRUE(eventually([&] { return !calls().empty(); }));
  engine.executor().stop();
  EXPECT_EQ(engine.management().jobs().single().retries, 3);
}

TEST(UrlHandler, TakesOnlyHttpUrls) {
  for (const char* url : {"file:///nothing", "ftp://127.0.0.1/", "127.0.0.1/verify", "http://", ""}) {
    EXPECT_THAT([&] { url_handler({.url = url}); }, ThrowsMessage<InvalidArgument>(HasSubstr("http://"))) << url;
  }
}

}  // namespace
}  // namespace sluice::test
