#include <fmt/core.h>

#include "api_fixture.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;

class VariablesApi : public ApiTest {
 protected:
  void SetUp() override {
    engine.deploy(two_waits());
    id = start();
    of_instance = "runtime/process-instances/" + id + "/variables";
    of_execution = "runtime/executions/" + execution_at(id, "a") + "/variables";
  }

  HttpReply put(const std::string& type, const std::string& value) {
    const std::string typed = type.empty() ? "null" : '"' + type + '"';
    return client.put(of_instance, fmt::format(R"([{{"name":"v","type":{},"value":{}}}])", typed, value));
  }

  void expect_stored(const std::string& type, const std::string& value) {
    const Json stored = get(of_instance + "/v");
    EXPECT_EQ(stored["type"], Json(type));
    EXPECT_EQ(stored["value"].dump(), value);
  }

  Id id;
  std::string of_instance;
  std::string of_execution;
};

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

TEST_F(VariablesApi, EachTypeComesBackAsItWentIn) {
  for (const auto& [type, value] : Cases{
           {"string", R"("grüß \"\u0000")"},
           {"boolean", "false"},
           {"short", "-32768"},
           {"integer", "2147483647"},
           {"long", "9223372036854775807"},
           {"double", "0.1"},
           {"double", R"("NaN")"},
           {"bigInteger", R"("123456789012345678901234567890")"},
           {"bigDecimal", R"("1.10")"},
           {"date", R"("2025-03-01T09:30:00Z")"},
           {"date", R"("2025-03-01T09:30:00.250Z")"},
           {"instant", R"("2025-03-01T09:30:00.250Z")"},
           {"localDate", R"("2025-03-01")"},
           {"localDateTime", R"("2025-03-01T09:30:15")"},
           {"uuid", R"("123e4567-e89b-12d3-a456-426614174000")"},
           {"json", R"({"z":[1.10,12345678901234567890123],"a":null})"},
       }) {
    expect(201, put(type, value));
    expect_stored(type, value);
  }
  expect(201, put("string", "null"));
  EXPECT_EQ(get(of_instance).dump(), R"([{"name":"v","value":null,"scope":"local"}])");
}

TEST_F(VariablesApi, AwkwardValuesComeBackUnchangedFromRuntimeAndHistory) {
  const auto repeated = [](std::string_view character, std::size_t count) {
    std::string text = "\"";
    while (count-- > 0) text += character;
    return text + '"';
  };
  Json::Array sent;
  for (const auto& [type, value] : Cases{
           {"string", repeated("x", 3999)},
           {"string", repeated("x", 4001)},
           {"string", repeated("x", 1'000'000)},
           {"string", repeated("語", 4001)},
           {"string", R"("grüß 世界 🌊")"},
           {"long", "9007199254740993"},
           {"uuid", R"("123e4567-e89b-12d3-a456-426614174000")"},
           {"date", R"("2025-03-01T09:30:00.250Z")"},
           {"json", R"([9007199254740993,null,["🌊"],{}])"},
           {"", "null"},
       }) {
    Json& variable = sent.emplace_back(Json::Object{{"name", fmt::format("v{}", sent.size())}});
    if (!type.empty()) variable.set("type", type);
    variable.set("value", Json::parse(value));
  }
  // A failure would otherwise print a million characters.
  const auto is_as_sent = [&](Json::Array variables) {
    for (Json& variable : variables) std::erase_if(variable.members(), [](auto& one) { return one.first == "scope"; });
    return variables == sent;
  };
  const Id instance = start(R"(,"variables":)" + Json(sent).dump());
  const auto check_history = [&] {
    const Json found = get("history/historic-process-instances?includeProcessVariables=true&id=" + instance);
    EXPECT_TRUE(is_as_sent(found["data"].items().at(0)["variables"].items()));
    const Json rows = get("history/historic-variable-instances?processInstanceId=" + instance);
    Json::Array variables;
    for (const Json& row : rows["data"].items()) variables.push_back(row["variable"]);
    EXPECT_TRUE(is_as_sent(variables));
  };
  EXPECT_TRUE(is_as_sent(get("runtime/process-instances/" + instance + "/variables").items()));
  check_history();
  for (const char* wait : {"a", "b"}) engine.runtime().trigger(execution_at(instance, wait));
  check_history();
}

TEST_F(VariablesApi, AnAsyncWriteIsDoneAtOnceAndHasNoBody) {
  EXPECT_EQ(expect(201, client.post(of_instance + "-async", R"({"a":1})")), Json());
  EXPECT_EQ(client.post(of_instance + "-async", R"({"a":2})").status, 409);
  EXPECT_EQ(expect(201, client.put(of_execution + "-async", R"({"b":3})")), Json());
  expect(204, client.put(of_instance + "-async/a", R"({"name":"a","value":4})"));
  EXPECT_THAT(column(get(of_execution), "value"), ElementsAre("3", "4"));
}

TEST_F(VariablesApi, AnUntypedValueTakesTheTypeThatHoldsIt) {
  for (const auto& [type, value] :
       Cases{{"integer", "1"}, {"long", "4000000000"}, {"double", "1.5"}, {"json", "[1]"}, {"json", R"({"a":1})"}}) {
    expect(201, put("", value));
    expect_stored(type, value);
  }
  expect(201, put("", "12345678901234567.89"));
  expect_stored("bigDecimal", R"("12345678901234567.89")");
  expect(201, put("long", "30.00"));
  expect_stored("long", "30");
}

TEST_F(VariablesApi, AValueThatDoesNotFitItsTypeIsRefused) {
  for (const auto& [type, value] : Cases{{"short", "32768"},
                                         {"integer", "3.9"},
                                         {"integer", R"("3")"},
                                         {"long", "9223372036854775808"},
                                         {"double", "1e999"},
                                         {"string", "1"},
                                         {"boolean", R"("true")"},
                                         {"date", R"("soon")"},
                                         {"binary", R"("AAAA")"},
                                         {"serializable", "{}"}}) {
    EXPECT_THAT(put(type, value), IsError(400, "variable 'v'")) << type << " " << value;
  }
  EXPECT_THAT(client.put(of_instance, R"([{"value":1}])"), IsError(400, "needs a name"));
  EXPECT_THAT(client.put(of_instance, "[]"), IsError(400, "no variable"));
  EXPECT_THAT(client.put(of_instance, R"({"name":"v","value":1})"), IsError(400, "in an array"));
  EXPECT_EQ(get(of_instance).dump(), "[]");
}

TEST_F(VariablesApi, CreatesUpdatesAndDeletes) {
  expect(201, client.post(of_instance, R"({"a/b":1,"c":2})"));
  EXPECT_EQ(client.post(of_instance, R"({"c":3})").status, 409);
  expect(200, client.put(of_instance + "/a%2Fb", R"({"name":"a/b","value":5})"));
  EXPECT_EQ(client.put(of_instance + "/d", R"({"name":"d","value":5})").status, 404);
  EXPECT_THAT(client.put(of_instance + "/c", R"({"name":"d","value":5})"), IsError(400, "the URL"));
  EXPECT_THAT(column(get(of_instance), "value"), ElementsAre("5", "2"));
  expect(204, client.del(of_instance + "/c"));
  EXPECT_EQ(client.del(of_instance + "/c").status, 404);
  EXPECT_THAT(client.get(of_instance + "/c"), IsError(404, "no variable 'c'"));
  expect(204, client.del(of_instance));
  EXPECT_EQ(get(of_instance).dump(), "[]");
}

TEST_F(VariablesApi, AnExecutionHasItsOwnAndInheritsTheRest) {
  expect(201, client.post(of_execution, R"([{"name":"a","value":1,"scope":"GLOBAL"},
                                            {"name":"b","value":2,"scope":"global"}])"));
  expect(201, client.post(of_execution, R"([{"name":"a","value":3}])"));
  EXPECT_THAT(column(get(of_execution), "value"), ElementsAre("3", "2"));
  EXPECT_THAT(column(get(of_execution), "scope"), ElementsAre("local", "global"));
  EXPECT_THAT(column(get(of_execution + "?scope=local"), "name"), ElementsAre("a"));
  EXPECT_EQ(get(of_execution + "/a?scope=global")["value"], Json(1));
  EXPECT_THAT(column(get(of_instance), "value"), ElementsAre("1", "2"));
  EXPECT_EQ(get(of_instance + "?scope=global").dump(), "[]");

  EXPECT_THAT(client.put(of_instance, R"([{"name":"a","scope":"global"}])"), IsError(400, "no global scope"));
  EXPECT_THAT(client.put(of_execution, R"([{"name":"a"},{"name":"b","scope":"global"}])"), IsError(400, "same scope"));
  EXPECT_EQ(client.get("runtime/process-instances/" + execution_at(id, "a") + "/variables").status, 404);
}

TEST_F(VariablesApi, BytesGoInAsAFormAndOutliveTheInstance) {
  const std::string bytes("\x00\xff\r\n--", 6);
  const Json created = expect(201, client.send_form("POST", of_instance, {{"name", "scan"}, {"file", "old", "f"}}));
  EXPECT_EQ(created["type"], Json("binary"));
  expect(200, client.send_form("PUT", of_instance + "/scan", {{"file", bytes, "f"}}));
  EXPECT_EQ(client.get(relative(created["valueUrl"])).body, bytes);
  EXPECT_THAT(client.send_form("POST", of_instance, {{"file", bytes, "f"}}), IsError(400, "'name'"));
  expect(201, put("", "1"));
  EXPECT_THAT(client.get(of_instance + "/v/data"), IsError(404, "not binary"));

  engine.runtime().delete_instance(id);
  const Json instance = get("history/historic-process-instances?includeProcessVariables=true")["data"].items().at(0);
  EXPECT_EQ(client.get(relative(instance["variables"].items().at(0)["valueUrl"])).body, bytes);
  const Json row = get("history/historic-variable-instances?variableName=scan")["data"].items().at(0);
  EXPECT_EQ(client.get(relative(row["variable"]["valueUrl"])).body, bytes);
}

}  // namespace
}  // namespace sluice::test
