#include "outside.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

class HttpTask : public HttpScenario {
 protected:
  void SetUp() override {
    options.http.max_reply_bytes = 10'000;
    enable();
  }
};

TEST_F(HttpTask, SendsItsFieldsAndKeepsValuesData) {
  web.reply("/a/x%2F..%3Fy%20%C3%A9", R"({"body":"fine"})");
  start(task({{"requestMethod", "PUT"},
              {"requestUrl", web.url + "/a/${url:encode(id)}?q=${url:encode(note)}"},
              {"requestHeaders", "Content-Type: application/json\n   X-Count: ${n}\n\nX-Empty:"},
              {"requestBody", R"({"note":${json:encode(note)},"n":${json:encode(n)}})"}}),
        {{"id", "x/..?y é"}, {"note", "\",\"admin\":1&\n"}, {"n", 7}});
  const Json request = web.last();
  EXPECT_EQ(request["method"], "PUT");
  EXPECT_EQ(request["target"], "/a/x%2F..%3Fy%20%C3%A9?q=%22%2C%22admin%22%3A1%26%0A");
  EXPECT_EQ(request["headers"]["x-count"], "7");
  EXPECT_EQ(request["headers"]["x-empty"], "");
  EXPECT_EQ(request["body"], R"({"note":"\",\"admin\":1&\n","n":7})");
  EXPECT_EQ(variable("callResponseBody"), Value("fine"));
  EXPECT_THAT(waiting(), ElementsAre("wait"));
}

TEST_F(HttpTask, EveryMethodSharesOneConnection) {
  web.reply("/a", R"({"body":"fine"})");
  for (const char* method : {"POST", "GET", "HEAD", "PUT", "PATCH", "DELETE"}) {
    start(task({{"requestMethod", method}}));
    EXPECT_EQ(web.last()["method"], method);
    EXPECT_EQ(web.last()["port"], web.received().front()["port"]);
  }
}

TEST_F(HttpTask, RefusesAValueThatWouldLeaveItsPlace) {
  for (const std::string& value : {std::string("a\nX-Admin: 1"), std::string("a\rb"), std::string("a\0b", 3)}) {
    for (const char* field : {"requestHeaders", "requestSecureHeaders"}) {
      for (const char* text : {"X-Name: ${v}", "${v}"}) {
        EXPECT_THAT(failure({{field, text}}, {{"v", value}}), AllOf(HasSubstr(field), HasSubstr("line break")));
      }
    }
    EXPECT_THAT(failure({{"requestUrl", web.url + "/${v}"}}, {{"v", value}}), HasSubstr("url:encode"));
  }
  EXPECT_THAT(failure({{"requestUrl", web.url + "/a/${url:encode(v)}/b"}}, {{"v", ".."}}), HasSubstr("'..'"));
  EXPECT_THAT(failure({{"requestMethod", "${v}"}}, {{"v", "GET / HTTP/1.1"}}), HasSubstr("must be one of GET"));
  EXPECT_THAT(failure({{"requestUrl", "${v}"}}, {{"v", "file:///nothing"}}), HasSubstr("must start with http://"));
  EXPECT_THAT(failure({{"requestHeaders", "no colon"}}), HasSubstr("'Name: value'"));
  EXPECT_THAT(failure({{"requestHeaders", "content-length: 0"}}), HasSubstr("Content-Length cannot be set"));
  EXPECT_THAT(web.received(), IsEmpty());
}

TEST_F(HttpTask, SavesWhatTheModelAsksFor) {
  web.reply("/a", R"({"status":201,"headers":{"X-Id":"9"},"body":"{\"n\":9007199254740993}","gzip":true})");
  start(task({{"resultVariablePrefix", "crm"},
              {"responseVariableName", "answer"},
              {"saveResponseVariableAsJson", "true"},
              {"saveResponseParameters", "true"},
              {"saveRequestVariables", "true"}}));
  EXPECT_EQ(variable("answer"), Value(Json::parse(R"({"n":9007199254740993})")));
  EXPECT_EQ(variable("crmResponseStatusCode"), Value(201));
  EXPECT_EQ(variable("crmResponseReason"), Value("Created"));
  EXPECT_EQ(variable("crmResponseProtocol"), Value("HTTP/1.1"));
  EXPECT_THAT(variable("crmResponseHeaders").text(), HasSubstr("X-Id: 9\n"));
  EXPECT_EQ(variable("crmRequestUrl"), Value(web.url + "/a"));

  web.reply("/a", R"({"body":"<html>"})");
  EXPECT_THAT(failure({{"saveResponseVariableAsJson", "true"}}), HasSubstr("cannot be used"));
}

TEST_F(HttpTask, ATransientResponseIsSeenByWhatFollowsAndNotStored) {
  web.reply("/a", R"({"body":"long"})");
  const std::string reader = evaluates("read", "${callResponseBody.length()}", "flowable:resultVariable='size'");
  for (const std::string& mode : {std::string(), async}) {
    start(task({{"saveResponseParametersTransient", "true"}}, mode) + reader + flow("call", "read"));
    engine.run_jobs();
    EXPECT_EQ(all_variables(), R"({"size":4})");
  }
}

TEST_F(HttpTask, ConvertsCharsetsAndKeepsBytes) {
  web.reply("/a", R"({"body":"é","charset":"latin-1","headers":{"Content-Type":"text/plain; charset=ISO-8859-1"}})");
  start(task({{"requestMethod", "POST"}, {"requestBody", "é"}, {"requestBodyEncoding", "ISO-8859-1"}}));
  EXPECT_EQ(web.last()["body"], "\\xe9");
  EXPECT_EQ(web.last()["headers"]["content-type"], "text/plain; charset=ISO-8859-1");
  EXPECT_EQ(variable("callResponseBody"), Value("é"));
  EXPECT_THAT(failure({{"requestBody", "日本"}, {"requestBodyEncoding", "ISO-8859-1"}}), HasSubstr("charset"));

  web.reply("/a", R"({"body":"é","charset":"latin-1"})");
  start(task({{"requestMethod", "POST"}, {"requestBody", "${file}"}}), {{"file", Value::bytes("\xFF")}});
  EXPECT_EQ(web.last()["body"], "\\xff");
  EXPECT_EQ(variable("callResponseBody"), Value::bytes("\xE9"));
}

TEST_F(HttpTask, A5xxFailsUnlessTheModelSaysOtherwise) {
  web.reply("/a", R"({"status":500,"body":"down"})");
  EXPECT_THAT(failure(), HasSubstr("GET " + web.url + "/a answered 500: down"));
  EXPECT_THAT(failure({{"failStatusCodes", "404"}}), HasSubstr("answered 500"));
  start(task({{"failStatusCodes", "404, 503"}}));
  EXPECT_EQ(all_variables(), R"({"callResponseBody":"down"})");
  start(task({{"ignoreException", "true"}}));
  EXPECT_THAT(variable("callErrorMessage").text(), HasSubstr("answered 500"));
  start(task({{"handleStatusCodes", "5XX"}, {"failStatusCodes", "500"}, {"ignoreException", "true"}}) +
        boundary("error", "call", on("error", "HTTP500")));
  EXPECT_THAT(waiting(), ElementsAre("after_error"));
  EXPECT_EQ(variable("callResponseBody"), Value("down"));

  web.reply("/a", R"({"status":404})");
  start(task());
  EXPECT_THAT(waiting(), ElementsAre("wait"));
  EXPECT_THAT(failure({{"failStatusCodes", "4XX"}}), HasSubstr("answered 404"));
}

TEST_F(HttpTask, AJobWaitsForRetryAfterAndRepeatsItsKeyAndTrace) {
  const Trace trace{"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01", "a=b"};
  engine.deploy(model(task({}, async)));
  instance = runtime.start("p", {.trace = trace}).id;
  web.reply("/a", R"({"status":429,"headers":{"Retry-After":"7200"}})");
  engine.run_jobs();
  EXPECT_EQ(job().due - engine.now(), 2h);
  engine.advance(2h);
  web.reply("/a", R"({"status":503,"headers":{"Date":"Sun, 06 Nov 1994 08:49:37 GMT",
                                              "Retry-After":"Sun, 06 Nov 1994 11:49:37 GMT"}})");
  engine.run_jobs();
  EXPECT_EQ(job().due - engine.now(), 3h);
  engine.advance(3h);
  web.reply("/a", "{}");
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("wait"));
  ASSERT_EQ(web.received().size(), 3);
  for (const Json& request : web.received()) {
    EXPECT_EQ(request["headers"]["idempotency-key"].text(), web.last()["headers"]["idempotency-key"].text());
    EXPECT_EQ(request["headers"]["traceparent"], trace.parent);
    EXPECT_EQ(request["headers"]["tracestate"], trace.state);
  }
}

TEST_F(HttpTask, ATriggerableOneHandsOutItsCallbackUrl) {
  for (const std::string& mode : {triggerable, async + triggerable}) {
    start(task({{"requestHeaders", "X-Callback: ${execution.callbackUrl}"}}, mode));
    engine.run_jobs();
    EXPECT_THAT(waiting(), ElementsAre("call"));
    const std::string url = web.last()["headers"]["x-callback"].text();
    engine.callbacks().deliver(ticket_in(url), {});
    EXPECT_THAT(waiting(), ElementsAre("wait"));
  }
}

TEST_F(HttpTask, GivesUpAtItsLimits) {
  web.reply("/a", R"({"gzip":true,"body":")" + std::string(10'001, 'x') + "\"}");
  EXPECT_THAT(failure(), HasSubstr("larger than 10000 bytes"));
  web.reply("/a", R"({"hang":true})");
  EXPECT_THAT(failure({{"requestTimeout", "50"}}), HasSubstr("timed out"));
}

TEST_F(HttpTask, AHandlerOrTopicBoundToItsIdReplacesIt) {
  const Fields fields{{"requestHeaders", "X-Key: ${secret:get('token')}"}};
  start(task(fields, async));
  engine.handlers().add("call", [](Task& replaced) { replaced.set("seen", replaced.fields().at("requestHeaders")); });
  engine.run_jobs();
  EXPECT_EQ(variable("seen"), Value("X-Key: ***"));
  start(task(fields));
  EXPECT_EQ(variable("seen"), Value("X-Key: ***"));

  TestEngine other;
  other.handlers().add_topic("call", "calls");
  other.deploy(model(task()));
  other.runtime().start("p");
  EXPECT_EQ(other.management().jobs().single().topic, "calls");
  EXPECT_THAT(web.received(), IsEmpty());
}

TEST_F(HttpTask, DeploysOnAnEngineThatCannotRunIt) {
  TestEngine plain;
  plain.deploy(model(task()));
  EXPECT_THAT(refusal<MissingHandler>([&] { plain.runtime().start("p"); }), HasSubstr("enable_outbound_tasks"));
}

}  // namespace
}  // namespace sluice::test
