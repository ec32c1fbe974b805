#include "reloading.hpp"

namespace sluice::test {
namespace {

class MultiInstance : public Reloading {
 protected:
  Value seen_at(const std::string& activity, const std::string& name) {
    return runtime.variable(execution_at(activity), name).value();
  }
  const std::string each = "flowable:collection='${items}' flowable:elementVariable='item' ";
  const Variables items = {{"items", Json::parse(R"(["x", "y", "z"])")}};
};
using StandardLoops = Reloading;

TEST_F(MultiInstance, ParallelInstancesHaveTheirItemAndShareTheCounters) {
  start(line(user("a", multi(each + "flowable:elementIndexVariable='i'")), {"a"}), items);
  complete("a");
  EXPECT_THAT(tasks(), ElementsAre("a", "a"));
  const Variables expected = {
      {"item", "y"}, {"i", 1}, {"nrOfInstances", 3}, {"nrOfActiveInstances", 2}, {"nrOfCompletedInstances", 1}};
  for (const auto& [name, value] : expected) EXPECT_EQ(seen_at("a", name), value) << name;
  complete("a");
  complete("a");
  EXPECT_TRUE(record().ended());
}

TEST_F(MultiInstance, TheCollectionIsEvaluatedOnce) {
  int evaluations = 0;
  handle("source.list", [&](Task& task) {
    ++evaluations;
    Json::Array numbers;
    for (int i = 0; i < 70; ++i) numbers.emplace_back(i);
    task.set_result(Json(numbers));
  });
  start(line(
      user("a", multi("isSequential='true' flowable:collection='${source.list()}' flowable:elementVariable='item'")),
      {"a"}));
  for (int i = 0; i < 70; ++i) {
    ASSERT_THAT(tasks(), ElementsAre("a"));
    EXPECT_EQ(seen_at("a", "item"), Value(i));
    complete("a");
  }
  EXPECT_EQ(evaluations, 1);
  EXPECT_TRUE(record().ended());
}

TEST_F(MultiInstance, NoItemSkipsItAndABadCountOrCollectionFails) {
  const auto standard = user("a", multi("", "<loopDataInputRef>items</loopDataInputRef><inputDataItem name='item'/>"));
  start(line(standard, {"a"}), {{"items", Json::parse("[]")}});
  EXPECT_TRUE(record().ended());
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(standard, {"a"}), {{"items", 3}}); }), HasSubstr("JSON array"));
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(user("a", times(-1)), {"a"})); }), HasSubstr("at least 0"));
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(user("a", times(1'000'001)), {"a"})); }), HasSubstr("1000000"));
}

TEST_F(MultiInstance, ACompletionConditionCancelsTheRest) {
  const auto two_of_five = times(5, "", tag("completionCondition", "", "${nrOfCompletedInstances == 2}"));
  start(line(user("a", two_of_five) + logs("b", two_of_five), {"a", "b"}));
  complete("a");
  complete("a");
  EXPECT_EQ(reason_at("a"), "MI_END");
  EXPECT_THAT(log, ElementsAre("b", "b"));
  EXPECT_TRUE(record().ended());
}

TEST_F(MultiInstance, MaxConcurrencyCapsHowManyRun) {
  start(line(user("a", times(4, "flowable:maxConcurrency='${cap}'")), {"a"}), {{"cap", 2}});
  for (const std::size_t open : {2U, 2U, 2U, 1U}) {
    EXPECT_EQ(tasks().size(), open);
    complete("a");
  }
  EXPECT_TRUE(record().ended());
}

TEST_F(MultiInstance, AggregationGathersWhatEachInstanceWroteInIndexOrder) {
  handle("call", [](Task& task) {
    if (task.get<std::string>("item") != "y") task.set("score", task.get("loopCounter"));
    task.set("note", "n");
  });
  const auto gathers =
      extensions(tag("flowable:variableAggregation", "target='all' createOverviewVariable='true'",
                     "<variable source='score'/><variable sourceExpression='${item}${note}' target='who'/>"));
  start(line(service("call", async, multi(each, gathers)), {"call"}), items);
  next().management().execute(management.jobs().list().back().id);
  EXPECT_EQ(variable("all"), Value(Json::parse(R"([{"score": 2, "who": "zn"}])")));
  pass();
  EXPECT_EQ(variable("all"),
            Value(Json::parse(R"([{"score": 0, "who": "xn"}, {"who": "yn"}, {"score": 2, "who": "zn"}])")));
  EXPECT_EQ(engine.history().variables_of(instance).size(), 2U);
}

TEST_F(MultiInstance, ListenersRunForTheWholeAndForEachInstance) {
  start(line(node("task", "a", extensions(listener("start") + listener("end")) + times(2, "isSequential='true'")),
             {"a"}));
  EXPECT_THAT(log, ElementsAre("a start", "a start", "a end", "a start", "a end", "a end"));
}

TEST_F(MultiInstance, ABoundaryEventCancelsAllCalledInstances) {
  start(line(node("callActivity", "a", extensions("<flowable:in source='item'/>") + multi(each), "calledElement='q'") +
                 boundary("t", "a", timer("PT1H")),
             {"a"}),
        items, process(node("startEvent", "q1") + then_user("q1"), "q"));
  complete("after_q1");
  EXPECT_EQ(seen_at("after_q1", "item"), Value("y"));
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("after_t"));
}

TEST_F(MultiInstance, AWideOneIsMadeInSeveralStepsAndCanEndEarly) {
  start(line(node("receiveTask", "a", times(5000, "", tag("completionCondition", "", "${stop}"))), {"a"}),
        {{"stop", false}});
  pass();
  EXPECT_EQ(runtime.executions().where("waiting", true).count(), 5000);
  trigger("a");
  trigger("a", {{"stop", true}});
  EXPECT_TRUE(record().ended());
}

TEST_F(MultiInstance, AHundredThousandRoundsNeedNoStack) {
  int rounds = 0;
  handle("call", [&](Task&) { ++rounds; });
  start(line(service("call", "", times(100'000, "isSequential='true'")) + user("a"), {"call", "a"}));
  pass();
  EXPECT_EQ(rounds, 100'000);
  EXPECT_THAT(waiting(), ElementsAre("a"));
}

TEST_F(StandardLoops, TheyRepeatWhileTheConditionHoldsUpToTheMaximum) {
  const std::tuple<const char*, const char*, std::size_t> cases[] = {
      {"", "${loopCounter != 3}", 3},    {"", "${false}", 1},        {"testBefore='true'", "${false}", 0},
      {"loopMaximum='2'", "${true}", 2}, {"loopMaximum='4'", "", 4}, {"", "", 1}};
  for (const auto& [attributes, condition, rounds] : cases) {
    log.clear();
    start(line(logs("a", tag("standardLoopCharacteristics", attributes, tag("loopCondition", "", condition)), async),
               {"a"}));
    pass();
    EXPECT_EQ(log.size(), rounds) << attributes << condition;
    EXPECT_TRUE(record().ended());
  }
}

}  // namespace
}  // namespace sluice::test
