#include <gmock/gmock.h>

#include <sluice/testing.hpp>

#include "elements.hpp"
#include "test_database.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class VariableFilters : public testing::Test {
 protected:
  void SetUp() override { engine.deploy(model(line(user("check"), {"check"}))); }

  Id start(const std::string& key, const Variables& variables) {
    return engine.runtime().start("p", {.business_key = key, .variables = variables}).id;
  }

  /// The business keys, with spaces between them.
  static std::string keys(const std::vector<ProcessInstance>& instances) {
    std::string text;
    for (const ProcessInstance& instance : instances) text += (text.empty() ? "" : " ") + instance.business_key;
    return text;
  }
  std::string where(Is operation, const Value& value) { return keys(all().variable("v", operation, value).list()); }
  std::string where(const std::string& condition) { return keys(all().where("variable", condition).list()); }
  Query<ProcessInstance> all() { return engine.history().instances(); }

  TestDatabase database;
  TestEngine engine{{.database = database.location()}};
};

TEST_F(VariableFilters, NumbersCompareByAmountWhateverTheirType) {
  start("int", {{"v", 5}});
  start("double", {{"v", 5.5}});
  start("decimal", {{"v", Value::decimal("5.00")}});
  start("long", {{"v", 9'007'199'254'740'993}});
  start("text", {{"v", "5"}});
  start("none", {});
  EXPECT_EQ(where(Is::equal, std::int64_t{5}), "int decimal");
  EXPECT_EQ(where(Is::not_equal, 5), "double long text");
  EXPECT_EQ(where(Is::greater, 5), "double long");
  EXPECT_EQ(where(Is::at_least, 5.5), "double long");
  EXPECT_EQ(where(Is::less, 5.5), "int decimal");
  EXPECT_EQ(where(Is::at_most, 5), "int decimal");
  EXPECT_EQ(where(Is::equal, 9'007'199'254'740'992), "");
  EXPECT_EQ(where(Is::equal, "5"), "text");
}

TEST_F(VariableFilters, StringsMatchByCharacterAndCase) {
  start("a", {{"v", "Ärger 100%"}});
  start("b", {{"v", "ärger 1000"}});
  start("c", {{"v", 7}});
  start("d", {{"v", std::string(100'000, 'x') + "end"}});
  EXPECT_EQ(where(Is::equal_ignoring_case, "ÄRGER 1000"), "b");
  EXPECT_EQ(where(Is::not_equal_ignoring_case, "ÄRGER 1000"), "a d");
  EXPECT_EQ(where(Is::like, "_rger 100%"), "a b");
  EXPECT_EQ(where(Is::like, "%100\\%"), "a");
  EXPECT_EQ(where(Is::like, "Ä%"), "a");
  EXPECT_EQ(where(Is::like, "%x%e_d"), "d");
  EXPECT_EQ(where(Is::like_ignoring_case, "Ä%R %"), "a b");
  EXPECT_EQ(where(Is::less, "y"), "d");
}

TEST_F(VariableFilters, DatesUuidsAndTheRest) {
  start("date", {{"v", parse_time("2025-03-01T09:30:00Z")}});
  start("instant", {{"v", Value::parse(Type::instant, "2025-03-01T10:30:00Z")}});
  start("day", {{"v", Value::parse(Type::local_date, "2025-03-02")}});
  start("uuid", {{"v", Value::parse(Type::uuid, "123e4567-e89b-12d3-a456-426614174000")}});
  start("json", {{"v", Json::parse(R"({"a":1,"b":[2]})")}});
  start("null", {{"v", nullptr}});
  start("flag", {{"v", true}});
  EXPECT_EQ(where(Is::greater, parse_time("2025-03-01T10:00:00Z")), "instant");
  EXPECT_EQ(where(Is::equal, "2025-03-01T10:30:00+01:00"), "date");
  EXPECT_EQ(where(Is::at_least, "2025-03-02"), "day");
  EXPECT_EQ(where(Is::equal, "123E4567-E89B-12D3-A456-426614174000"), "uuid");
  EXPECT_EQ(where(Is::equal, Json::parse(R"({"b":[2],"a":1})")), "json");
  EXPECT_EQ(where(Is::equal, nullptr), "null");
  EXPECT_EQ(where("v=true"), "flag");
}

TEST_F(VariableFilters, AConditionInTextTakesTheVariablesType) {
  start("nine", {{"v", 9}});
  start("ten", {{"v", 10.0}});
  start("text", {{"v", "10"}});
  EXPECT_EQ(where("v=10"), "ten text");
  EXPECT_EQ(where("v!=10"), "nine");
  EXPECT_EQ(where("v>9.5"), "ten");
  EXPECT_EQ(where("v>=10"), "ten text");
  EXPECT_EQ(where("v<10"), "nine");
  EXPECT_EQ(where("v<=10"), "nine ten text");
  EXPECT_EQ(where("v~1%"), "text");
}

TEST_F(VariableFilters, FinishedAndCalledInstancesKeepTheirValues) {
  const std::string large(1000, 'x');
  const Id id = start("done", {{"v", 1}, {"large", large}});
  engine.advance(std::chrono::hours(1));
  engine.tasks().complete(engine.tasks().query().single().id, {{"v", 2}});
  EXPECT_EQ(where(Is::equal, 2), "done");
  EXPECT_EQ(where(Is::equal, 1), "");
  EXPECT_EQ(all().variable("large", large).variable("", 2).variable("", large).single().id, id);
  EXPECT_EQ(engine.runtime().instances().variable("v", 2).count(), 0);

  const std::string pass =
      R"(<extensionElements><flowable:in sourceExpression="${v + 1}" target="v"/></extensionElements>)";
  engine.deploy(
      model(line(node("callActivity", "call", pass, "calledElement='p'") + user("after"), {"call", "after"}), "q"));
  engine.runtime().start("q", {.variables = {{"v", 10}}});
  engine.tasks().complete(engine.tasks().query().variable("v", 11).single().id);
  EXPECT_EQ(all().variable("v", 11).single().process_key, "p");
  EXPECT_EQ(engine.tasks().query().variable("v", 10).single().activity_id, "after");
  EXPECT_EQ(engine.history().activities().activity_id("check").variable("v", 11).count(), 1);
  EXPECT_EQ(engine.history().variables().variable("v", Is::greater, 2).count(), 2);
}

TEST_F(VariableFilters, AnExecutionHasItsOwnAndItsInstances) {
  const Id id = start("one", {{"v", 1}});
  const auto executions = [&] { return engine.runtime().executions(); };
  const Id token = executions().activity_id("check").single().id;
  engine.runtime().set_variables(token, {{"v", 2}, {"large", std::string(1000, 'x')}}, Scope::local);
  EXPECT_EQ(executions().variable("v", 1).count(), 2);
  EXPECT_EQ(executions().local_variable("v", Is::equal, 1).single().id, id);
  EXPECT_EQ(executions().variable("v", 1).local_variable("large", Is::like, "x%").single().id, token);
  EXPECT_THAT(executions().variable("v", 2).list(), IsEmpty());
  EXPECT_THAT(engine.tasks().query().local_variable("v", Is::equal, 2).list(), IsEmpty());
}

TEST_F(VariableFilters, PagesAndCountsOnlyWhatMatches) {
  for (int n = 0; n < 10; ++n) start(std::to_string(n), {{"v", n % 2}});
  const auto odd = all().variable("v", 1).order_by("businessKey", Order::descending);
  const auto page = odd.page(1, 2);
  EXPECT_EQ(keys(page.records), "7 5");
  EXPECT_EQ(page.total, 5);
  EXPECT_EQ(odd.page(9, 2).total, 5);
  EXPECT_EQ(keys(odd.list(1)), "9");
  EXPECT_THAT(Query(odd).where("businessKeyIn", "2,3").list(),
              ElementsAre(testing::Field(&ProcessInstance::business_key, "3")));
}

TEST_F(VariableFilters, AMistakeIsRefusedEvenIfNothingWouldBeTested) {
  const auto refuses = [](const char* cause) { return ThrowsMessage<InvalidArgument>(HasSubstr(cause)); };
  EXPECT_THAT([&] { where(Is::like, 1); }, refuses("needs a string"));
  EXPECT_THAT([&] { where(Is::greater, true); }, refuses("no order"));
  EXPECT_THAT([&] { where(Is::like, "a\\"); }, refuses("backslash"));
  EXPECT_THAT([&] { where(Is::like, std::string(4001, '%')); }, refuses("4000"));
  EXPECT_THAT([&] { where("v"); }, refuses("a name, one of"));
  EXPECT_THAT([&] { all().variable("", Is::less, 1).count(); }, refuses("no name"));
  EXPECT_THAT([&] { engine.management().jobs().variable("v", 1).count(); }, refuses("jobs cannot be filtered"));
}

}  // namespace
}  // namespace sluice::test
