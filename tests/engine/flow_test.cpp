#include "scenario.hpp"

namespace sluice::test {
namespace {

using Flows = Scenario;

const std::string decision = R"(<startEvent id="start"/><userTask id="a"/><userTask id="b"/><userTask id="c"/>)" +
                             flow("start", "split") + flow("split", "c") + flow("split", "a", "${n > 1}") +
                             flow("split", "b", "${n > 0}");

TEST_F(Flows, PlainTasksPassThroughAndHistoryHasEachStep) {
  start(line(R"(<task id="a" name="First"/><manualTask id="b"/><intermediateThrowEvent id="c"/>)", {"a", "b", "c"}));
  EXPECT_THAT(trace(), ElementsAre("start", "a", "b", "c", "end"));
  EXPECT_EQ(record().end_activity_id, "end");
  EXPECT_EQ(engine.history().activities().where("activityType", "sequenceFlow").count(), 4);
  EXPECT_EQ(engine.history().activities().activity_id("a").single().activity_name, "First");
}

TEST_F(Flows, AnExclusiveGatewayTakesTheFirstTrueFlowThenTheDefault) {
  for (const auto& [n, expected] : {std::pair{2, "a"}, {1, "b"}, {0, "c"}}) {
    start(R"(<exclusiveGateway id="split" default="split-c"/>)" + decision, {{"n", n}});
    EXPECT_THAT(waiting(), ElementsAre(expected));
  }
}

TEST_F(Flows, ATaskWithSeveralFlowsTakesEveryTrueOne) {
  start(R"(<task id="split" default="split-c"/>)" + decision, {{"n", 2}});
  EXPECT_THAT(waiting(), ElementsAre("a", "b"));
}

TEST_F(Flows, AFailedStartLeavesNothing) {
  const auto body = R"(<startEvent id="start"/><exclusiveGateway id="g"/><endEvent id="a"/><endEvent id="b"/>)" +
                    flow("start", "g") + flow("g", "a", "${n == 1}") + flow("g", "b", "${n == 2}");
  EXPECT_THAT(refusal<StepFailed>([&] { start(body, {{"n", 3}}); }), HasSubstr("no flow can be taken from 'g'"));
  EXPECT_THAT(refusal<StepFailed>([&] { start(body); }), AllOf(HasSubstr("at 'g-a'"), HasSubstr("${n == 1}")));
  EXPECT_EQ(engine.history().instances().count(), 0);
}

TEST_F(Flows, AJoinNeedsATokenOnEachFlow) {
  start(R"(<startEvent id="start"/><parallelGateway id="fork"/><exclusiveGateway id="merge"/>
           <parallelGateway id="join"/>)" +
        receive("a") + receive("b") + receive("c") + receive("after") + path({"start", "fork", "a", "merge", "join"}) +
        path({"fork", "b", "merge"}) + path({"fork", "c", "join", "after"}));
  trigger("a");
  trigger("b");
  EXPECT_THAT(waiting(), ElementsAre("c", "join", "join"));
  trigger("c");
  EXPECT_THAT(waiting(), ElementsAre("after", "join"));
}

TEST_F(Flows, AWideJoinFiresOnce) {
  std::string body = R"(<startEvent id="start"/><parallelGateway id="fork"/><parallelGateway id="join"/>
                        <endEvent id="end"/>)" +
                     flow("start", "fork") + flow("join", "end");
  for (int i = 0; i < 200; ++i)
    body += receive("r" + std::to_string(i)) + path({"fork", "r" + std::to_string(i), "join"});
  start(body);
  for (int i = 0; i < 200; ++i) trigger("r" + std::to_string(i));
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(visits("end"), 1);
}

TEST_F(Flows, RunningInstancesStayOnTheirVersion) {
  start(line(receive("wait") + R"(<task id="old"/>)", {"wait", "old"}));
  engine.deploy(model(line(receive("wait") + R"(<task id="new"/>)", {"wait", "new"})));
  trigger("wait");
  EXPECT_THAT(trace(), ElementsAre("start", "wait", "old", "end"));
  EXPECT_THAT(runtime.start("p").definition_id, HasSubstr("p:2:"));
}

TEST_F(Flows, ListenersRunInOrderAndAsyncLeaveDelaysTheEnd) {
  std::vector<std::string> calls;
  engine.handlers().add("note", [&](Task& task) { calls.push_back(task.fields().at("what").get<std::string>()); });
  const auto listener = [](const std::string& event) {
    return R"(<flowable:executionListener class="note" event=")" + event + R"("><flowable:field name="what" )" +
           R"(expression="${execution.eventName} ${execution.currentActivityId}"/></flowable:executionListener>)";
  };
  const std::string both = extensions(listener("start") + listener("end"));
  start(both + R"(<startEvent id="start"/><task id="a" flowable:asyncLeave="true">)" + both +
        R"(</task><sequenceFlow id="f" sourceRef="start" targetRef="a">)" + extensions(listener("take")) +
        "</sequenceFlow>");
  EXPECT_THAT(calls, ElementsAre("start p", "take f", "start a"));
  EXPECT_EQ(job().type, "async-after");
  engine.run_jobs();
  EXPECT_THAT(calls, ElementsAre("start p", "take f", "start a", "end a", "end p"));
}

TEST_F(Flows, ASkipExpressionCountsOnlyWhenSwitchedOn) {
  const auto body = line(R"(<userTask id="a" flowable:skipExpression="${true}"/>)", {"a"});
  start(body);
  EXPECT_THAT(waiting(), ElementsAre("a"));
  start(body, {{"_FLOWABLE_SKIP_EXPRESSION_ENABLED", true}});
  EXPECT_TRUE(record().ended());
}

TEST_F(Flows, DeletingAnInstanceKeepsItsHistory) {
  start(line(receive("wait"), {"wait"}), {{"n", 1}});
  runtime.delete_instance(instance, "withdrawn");
  EXPECT_EQ(record().delete_reason, "withdrawn");
  EXPECT_EQ(engine.history().activities().activity_id("wait").single().delete_reason, "withdrawn");
  EXPECT_EQ(variable("n"), Value(1));
  EXPECT_THROW(runtime.delete_instance(instance), NotFound);
  engine.history().delete_instance(instance);
  EXPECT_EQ(engine.history().activities().count(), 0);
}

class Loops : public Scenario {
 protected:
  Loops() : Scenario({.step_budget = 100, .loop_limit = 5000}) {}

  void count_to(int limit) {
    start(R"(<startEvent id="start"/><exclusiveGateway id="again" default="again-end"/><endEvent id="end"/>)" +
              evaluates("count", "${execution.setVariable('n', n + 1)}") + path({"start", "count", "again", "end"}) +
              flow("again", "count", "${n != limit}"),
          {{"n", 0}, {"limit", limit}});
  }
};

TEST_F(Loops, ALongLoopCommitsAndGoesOnAsJobs) {
  count_to(1000);
  EXPECT_FALSE(record().ended());
  EXPECT_GT(engine.run_jobs(), 10U);
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(variable("n").get<int>(), 1000);
}

TEST_F(Loops, AnEndlessLoopBecomesADeadLetter) {
  count_to(-1);
  engine.run_jobs();
  EXPECT_THAT(management.dead_letters().single().error, HasSubstr("endless loop"));
}

}  // namespace
}  // namespace sluice::test
