// HTTP and mail tasks at deployment, and the expression functions that serve them.
#include "elements.hpp"
#include "expression_fixture.hpp"
#include "problems.hpp"

namespace sluice::definitions {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

/// On a line of its own.
std::string field(const std::string& name, const std::string& value, const std::string& attribute = "expression") {
  return "\n<flowable:field name='" + name + "' " + attribute + "=\"" + value + "\"/>";
}

std::string task(const std::string& attributes, const std::string& inside) {
  return node("serviceTask", "a", tag("extensionElements", "", inside), attributes);
}

TEST(BuiltIns, MistakesInAnHttpTaskAreReportedWithTheirLine) {
  EXPECT_THAT(problems_of_element(task("flowable:type='http'", "")),
              ElementsAre("m.bpmn:1: error: 'a': an HTTP task needs the field 'requestMethod'",
                          "m.bpmn:1: error: 'a': an HTTP task needs the field 'requestUrl'"));
  EXPECT_THAT(problems_of_element(task("flowable:type='http'",
                                       field("requestMethod", "FETCH") + field("requestUrl", "file:///x") +
                                           field("requestHeader", "a: b") + field("failStatusCodes", "500, 6XX") +
                                           field("requestTimeout", "5s") + field("ignoreException", "yes") +
                                           field("requestUrl", "${url}") + "\n<flowable:httpResponseHandler/>")),
              ElementsAre(HasSubstr("m.bpmn:2: error: 'a': field 'requestMethod' must be one of GET"),
                          HasSubstr("m.bpmn:3: error: 'a': field 'requestUrl' must start with http"),
                          HasSubstr("m.bpmn:4: error: 'a': an HTTP task has no field 'requestHeader'; did you mean"),
                          HasSubstr("m.bpmn:5: error: 'a': field 'failStatusCodes' must list status codes"),
                          HasSubstr("m.bpmn:6: error: 'a': field 'requestTimeout' must be a number of milliseconds"),
                          HasSubstr("m.bpmn:7: error: 'a': field 'ignoreException' must be true or false"),
                          HasSubstr("m.bpmn:8: error: 'a': the field 'requestUrl' is given twice"),
                          HasSubstr("m.bpmn:9: error: 'a': <httpResponseHandler> is not supported")));
}

TEST(BuiltIns, MistakesInAMailTaskAreReportedWithTheirLine) {
  EXPECT_THAT(
      problems_of_element(task("flowable:type='mail'", field("textVar", "body") + field("attachments", "${file}"))),
      ElementsAre(HasSubstr("m.bpmn:1: error: 'a': a mail task needs the field 'to' or 'cc' or 'bcc'"),
                  HasSubstr("m.bpmn:2: warning: 'a': the variable that 'textVar' names is sent as it is"),
                  HasSubstr("m.bpmn:3: error: 'a': a mail task has no field 'attachments'")));
}

TEST(BuiltIns, ASecretStandsAloneInAFieldThatIsSent) {
  const auto http = [](const std::string& more) {
    return task("flowable:type='http'", field("requestMethod", "GET") + field("requestUrl", "${url}") + more);
  };
  const std::string secret = "${secret:get('key')}";
  EXPECT_THAT(problems_of_element(http(field("requestBody", secret + "${json:encode(secret:get(key))}"))),
              testing::IsEmpty());
  for (const char* text :
       {"${secret:get('k').length()}", "${execution.setVariable('x', secret:get('k'))}", "${secret:get(a.concat(b))}",
        "${a ? secret:get('k') : ''}", "${url:encode(json:encode(secret:get('k')))}"}) {
    EXPECT_THAT(problems_of_element(http(field("requestBody", text))), ElementsAre(HasSubstr("must stand alone")))
        << text;
  }
  EXPECT_THAT(problems_of_element(http(field("requestBody", secret, "stringValue"))),
              ElementsAre(HasSubstr("needs an expression")));
  for (const std::string& element :
       {http(field("responseVariableName", secret)), task("flowable:class='X'", field("requestBody", secret)),
        task("flowable:expression=\"" + secret + '"', ""), node("userTask", "a", "", "name=\"" + secret + '"')}) {
    EXPECT_THAT(problems_of_element(element), ElementsAre(HasSubstr("a secret can be used only in"))) << element;
  }
}

TEST_F(ExpressionFixture, EncodesForUrlsAndJson) {
  variables = {{"text", "a/b?c=\"é\" ~\n"}, {"order", json(R"({"n":[1.10]})")}};
  expect_results({{"url:encode(text)", "a%2Fb%3Fc%3D%22%C3%A9%22%20~%0A"},
                  {"json:encode(text)", R"("a/b?c=\"é\" ~\n")"},
                  {"json:encode(order)", R"({"n":[1.10]})"},
                  {"json:encode(order.absent)", "null"},
                  {"json:encode(1 + 1)", "2"}});
  expect_failures({{"url:encode(null)", "null"}});
}

}  // namespace
}  // namespace sluice::definitions
