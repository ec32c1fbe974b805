#include <limits>
#include <nlohmann/json.hpp>

#include "scenario.hpp"

namespace sluice::test {
namespace {

using Vars = Scenario;

Variables one_of_each() {
  return {{"null", nullptr},
          {"boolean", true},
          {"short", std::int16_t{-7}},
          {"integer", 42},
          {"long", (std::int64_t{1} << 53) + 1},
          {"lowest", std::numeric_limits<std::int64_t>::min()},
          {"double", 0.1},
          {"decimal", Value::decimal("12345678901234567.890")},
          {"empty", ""},
          {"text", std::string("Zoë \0 日本", 13)},
          {"long text", std::string(1'000'000, 'x')},
          {"date", parse_time("1969-07-20T20:17:40.123Z")},
          {"instant", Value::parse(Type::instant, "2030-01-01T00:00:00.123456789Z")},
          {"json", Json::parse(R"({"z":1.10,"a":[null,12345678901234567890123]})")},
          {"bytes", Value::bytes(std::string("\0\xff\0", 3))}};
}

TEST_F(Vars, EveryTypeComesBackExactlyFromRuntimeAndHistory) {
  start(line(receive("wait"), {"wait"}), one_of_each());
  EXPECT_EQ(runtime.variables(instance), one_of_each());
  trigger("wait");
  EXPECT_EQ(engine.history().variables_of(instance), one_of_each());
}

TEST_F(Vars, AVariableCanGrowShrinkAndGo) {
  start(line(receive("wait"), {"wait"}), {{"v", "small"}});
  for (const Value& value : {Value(std::string(5000, 'x')), Value("small again"), Value(std::string(9000, 'y'))}) {
    runtime.set_variables(instance, {{"v", value}});
    EXPECT_EQ(runtime.variables(instance), (Variables{{"v", value}}));
    EXPECT_EQ(engine.history().variables().single().value, value);
  }
  runtime.remove_variables(instance, {"v"});
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  EXPECT_THROW(runtime.remove_variables(instance, {"v"}), NotFound);
}

TEST_F(Vars, AThousandVariablesAreAllSeen) {
  Variables many;
  for (int i = 0; i < 1000; ++i) many["v" + std::to_string(i)] = i;
  start(line(receive("wait") + evaluates("sum", "${v1 + v999}", R"(flowable:resultVariable="v500")"), {"wait", "sum"}),
        many);
  trigger("wait", {{"v999", 1}});
  many["v999"] = 1;
  many["v500"] = std::int64_t{2};
  EXPECT_EQ(engine.history().variables_of(instance), many);
}

TEST_F(Vars, LocalsHideOuterOnesAndSurviveANewId) {
  start(line(receive("a") + receive("b"), {"a", "b"}), {{"v", "outer"}});
  runtime.set_variables(execution_at("a"), {{"v", "local"}, {"big", std::string(5000, 'x')}}, Scope::local);
  const Id next = trigger("a", {{"v", "changed"}, {"w", 1}}).execution.value().id;
  EXPECT_EQ(runtime.variable(next, "v"), Value("changed"));
  EXPECT_EQ(runtime.variables(next, Scope::local).size(), 2U);
  EXPECT_EQ(runtime.variables(instance), (Variables{{"v", "outer"}, {"w", 1}}));
  EXPECT_EQ(runtime.variables(next, Scope::outer), runtime.variables(instance));
  EXPECT_THROW(runtime.set_variables(next, {{"v", 1}}, Scope::local, WriteMode::create), Conflict);
}

TEST_F(Vars, TransientOnesLastForOneStep) {
  engine.deploy(model(
      line(evaluates("copy", "${secret}!", R"(flowable:resultVariable="copy")") + receive("wait"), {"copy", "wait"})));
  const auto started = runtime.start("p", {.transient_variables = {{"secret", "s"}}});
  EXPECT_EQ(runtime.variables(started.id), (Variables{{"copy", "s!"}}));
}

TEST_F(Vars, ABadNameOrKeyIsRefusedAndChangesNothing) {
  start(line(receive("wait"), {"wait"}));
  EXPECT_THROW(trigger("wait", {{"", 1}}), InvalidArgument);
  EXPECT_THROW(trigger("wait", {{"a", 1}, {"\xff", 1}}), InvalidArgument);
  EXPECT_THROW(runtime.start("p", {.business_key = std::string(4001, 'k')}), InvalidArgument);
  EXPECT_THAT(waiting(), ElementsAre("wait"));
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
}

TEST_F(Vars, HandlersGetFieldsArgumentsAndJson) {
  engine.handlers().add("com.acme.Price", [](Task& task) {
    task.set("price", task.get<nlohmann::json>("order").at("items").get<int>() * task.fields().at("each").get<int>());
    task.set("label", task.fields().at("label"));
  });
  engine.handlers().add("math", [](Task& task) { task.set_result(task.arguments().at(0).get<int>() * 2); });
  start(
      line(R"(<serviceTask id="a" flowable:class="com.acme.Price">)" +
               extensions(R"(<flowable:field name="each" expression="${2 + 1}"/>
                               <flowable:field name="label"><flowable:string>${kept}</flowable:string></flowable:field>)") +
               "</serviceTask>" + evaluates("b", "${math.twice(price)}", async + R"(flowable:resultVariable="total")"),
           {"a", "b"}),
      {{"order", nlohmann::json{{"items", 5}}}});
  EXPECT_EQ(job().handler, "math.twice");
  engine.run_jobs();
  EXPECT_EQ(variable("total"), Value(30));
  EXPECT_EQ(variable("label"), Value("${kept}"));
}

TEST_F(Vars, AnIndexedTextHasOneLimitOnBothDatabases) {
  const std::string body = line("<userTask id='a' flowable:assignee='${who}'/>", {"a"});
  EXPECT_THAT(refusal<InvalidArgument>([&] { start(body, {{"who", std::string(1025, 'x')}}); }),
              HasSubstr("at 'a': an assignee may have at most 1024 bytes"));
  start(body, {{"who", std::string(1024, 'x')}});
  for (const char* filter : {"assigneeLike", "assigneeIn"})
    EXPECT_THROW(engine.tasks().query().where(filter, std::string("x\0", 2)).count(), InvalidArgument);
}

TEST_F(Vars, AUserTaskIsAssignedClaimedAndCompleted) {
  start(line(R"(<userTask id="review" name="Review ${customer}" flowable:candidateGroups="risk, ${team}"
                          flowable:priority="70" flowable:dueDate="P1D" flowable:taskCompleterVariableName="by"/>)",
             {"review"}),
        {{"customer", "Ada"}, {"team", "sales"}});
  const UserTask task = engine.tasks().query().where("candidateGroup", "sales").single();
  EXPECT_EQ(task.name, "Review Ada");
  EXPECT_EQ(task.priority, 70);
  EXPECT_EQ(task.due, engine.now() + 24h);
  engine.tasks().claim(task.id, "first");
  EXPECT_THROW(engine.tasks().claim(task.id, "second"), Conflict);
  EXPECT_EQ(engine.tasks().query().where("candidateGroup", "sales").count(), 0);
  EXPECT_THAT(refusal<Conflict>([&] { trigger("review"); }), HasSubstr("complete task " + task.id));

  engine.tasks().complete(task.id, {{"ok", true}}, {.local_variables = {{"note", "fine"}}, .user = "first"});
  EXPECT_EQ(variable("by"), Value("first"));
  EXPECT_EQ(engine.history().variables().where("taskId", task.id).single().name, "note");
  EXPECT_EQ(engine.history().activities().activity_id("review").single().assignee, "first");
  EXPECT_THROW(engine.tasks().complete(task.id), NotFound);
}

}  // namespace
}  // namespace sluice::test
