#include <sluice/url_handler.hpp>

#include "outside.hpp"
#include "runtime/secrets/redactor.hpp"

namespace sluice::test {
namespace {

/// Both ends of the token are the same in every spelling.
const auto is_masked = AllOf(HasSubstr("***"), Not(HasSubstr("k3y")), Not(HasSubstr("Zq9")));

TEST(Redactor, FindsEscapedPartialAndOverlappingSecrets) {
  runtime::Redactor redactor;
  for (const char* secret : {"a/é\"😀 %", "Bearer 0123456789abcdef", "onetwo", "twothree"}) redactor.add(secret);
  for (const char* text : {"a/é\"😀 %", "a%2f%C3%A9%22%F0%9F%98%80+%25", R"(a\/\u00E9\"\ud83d\ude00 %)",
                           "a&#x2F;&#233;&quot;😀%20%", "0123456789abcdef", "b25ldHdv", "onetwothree"}) {
    EXPECT_EQ(redactor.mask(std::string("(") + text + ")"), "(***)");
  }
  EXPECT_EQ(redactor.mask("Bearer a/é onetw"), "Bearer a/é onetw");
  EXPECT_EQ(redactor.excerpt(std::string(297, 'x') + "onetwo"), ": " + std::string(297, 'x') + "***");
}

TEST(Secrets, AreReadAtEachUseAndSayWhatIsMissing) {
  const TempFolder folder;
  Secrets secrets;
  secrets.add_from_file("f", folder / "key").add_from_environment("e", "SLUICE_TEST_SECRET");
  const auto complaint = [&](const char* name) { return refusal<InvalidArgument>([&] { secrets.get(name); }); };
  EXPECT_THAT(complaint("f"), HasSubstr("cannot be read from"));
  EXPECT_THAT(complaint("e"), HasSubstr("SLUICE_TEST_SECRET"));
  EXPECT_THAT(complaint("PATH"), HasSubstr("there is no secret 'PATH'"));
  for (const char* value : {"one", "two"}) {
    std::ofstream(folder / "key") << value << "\r\n";
    EXPECT_EQ(secrets.get("f"), value);
  }
  std::ofstream(folder / "key") << "\n";
  EXPECT_THAT(complaint("f"), HasSubstr("is empty"));
  std::ofstream(folder / "key") << std::string(65'537, 'x');
  EXPECT_THAT(complaint("f"), HasSubstr("at most 65536 bytes"));
}

class SecretsInCalls : public HttpScenario {
 protected:
  void SetUp() override {
    options.secrets.add("plain", [] { return "k3y-plain-Zq9"; });
    options.secrets.add("hook", [this] { return web.url + "/k3y-in-the-path-Zq9?x=1"; });
    enable();
  }

  Fields everywhere{{"requestMethod", "POST"},
                    {"requestUrl", "http://ada:${secret:get(plain)}@" + web.url.substr(7) +
                                       "/a?key=${url:encode(secret:get('token'))}"},
                    {"requestHeaders", "X-Key: ${secret:get('plain')}"},
                    {"requestBody", R"({"key":${json:encode(secret:get('token'))}})"},
                    {"saveRequestVariables", "true"},
                    {"saveResponseParameters", "true"}};
  const std::string basic = "YWRhOmszeS1wbGFpbi1acTk=";
};

TEST_F(SecretsInCalls, ReachTheServerAndNoVariable) {
  web.reply("/a", R"({"body":"ECHO","headers":{"X-Echo":"ECHO"}})");
  start(task(everywhere));
  const Json request = web.last();
  EXPECT_EQ(request["headers"]["x-key"], "k3y-plain-Zq9");
  EXPECT_EQ(request["headers"]["authorization"], "Basic " + basic);
  EXPECT_EQ(Json::parse(request["body"].text())["key"], token);
  EXPECT_EQ(variable("callRequestHeaders"), Value("X-Key: ***"));
  EXPECT_THAT(variable("callResponseBody").text(), is_masked);
  EXPECT_THAT(all_variables(), AllOf(is_masked, Not(HasSubstr(basic))));
}

TEST_F(SecretsInCalls, StayOutOfErrors) {
  web.reply("/a", R"({"status":500,"body":"ECHO"})");
  EXPECT_THAT(failure(everywhere), AllOf(is_masked, Not(HasSubstr(basic))));
  EXPECT_THAT(failure({{"requestSecureHeaders", "X-Key: k3y-Zq9"}}), is_masked);
  web.reply("/k3y-in-the-path-Zq9", R"({"status":500,"body":"ECHO"})");
  EXPECT_THAT(failure({{"requestUrl", "${secret:get('hook')}"}}), is_masked);
  web.reply("/a", R"({"body":"ECHO and more"})");
  everywhere.emplace("saveResponseVariableAsJson", "true");
  EXPECT_THAT(failure(everywhere), Not(HasSubstr("k3y")));
  EXPECT_THAT(failure({{"requestBody", "${secret:get('absent')}"}}), HasSubstr("there is no secret 'absent'"));
}

TEST_F(SecretsInCalls, AVariableCannotNameOne) {
  const std::string text = "${secret:get('plain')}";
  start(task({{"requestMethod", "POST"}, {"requestHeaders", "X-Name: ${v}"}, {"requestBody", "${v}"}}), {{"v", text}});
  EXPECT_EQ(web.last()["headers"]["x-name"], text);
  EXPECT_EQ(web.last()["body"], text);
}

TEST_F(SecretsInCalls, AUrlHandlerSendsThemAndItsCallbackUrlAndShowsNeither) {
  engine.handlers().add("call", url_handler({.url = web.url + "/a",
                                             .headers = {{"X-Key", "Key ${secret:get('plain')}"}},
                                             .secrets = options.secrets}));
  const std::string body = line(service("call", async + triggerable), {"call"});
  web.reply("/a", R"({"body":"{\"variables\":{\"echo\":ECHO}}"})");
  start(body);
  engine.run_jobs();
  EXPECT_EQ(web.last()["headers"]["x-key"], "Key k3y-plain-Zq9");
  EXPECT_THAT(all_variables(), is_masked);
  const std::string url = engine.callbacks().url(execution_at("call"));
  EXPECT_EQ(Json::parse(web.last()["body"].text())["callbackUrl"], url);

  instance = runtime.start("p").id;
  const std::string second = engine.callbacks().url(job().execution_id);
  web.reply("/a", R"({"status":503,"headers":{"Retry-After":"3600"},"body":"k3y-plain-Zq9 )" + second + "\"}");
  engine.run_jobs();
  EXPECT_THAT(job().error, AllOf(is_masked, Not(HasSubstr(second.substr(second.rfind('.'))))));
  EXPECT_EQ(job().due - engine.now(), 1h);
}

TEST_F(SecretsInCalls, AnHttpTaskHidesItsCallbacksSignature) {
  web.reply("/a", R"({"status":500,"body":"ECHO"})");
  start(task({{"requestUrl", web.url + "/a?back=${url:encode(execution.callbackUrl)}"},
              {"requestHeaders", "X-Back: ${execution.callbackUrl}"},
              {"saveRequestVariables", "true"},
              {"ignoreException", "true"}}));
  const std::string url = web.last()["headers"]["x-back"].text();
  for (const char* name : {"callErrorMessage", "callRequestUrl", "callRequestHeaders"}) {
    EXPECT_THAT(variable(name).text(), AllOf(HasSubstr("***"), Not(HasSubstr(url.substr(url.rfind('.'), 12)))));
  }
}

}  // namespace
}  // namespace sluice::test
