#include "reloading.hpp"

namespace sluice::test {
namespace {

using Scopes = Reloading;

std::string call(const std::string& attributes = "", const std::string& inside = "") {
  return node("callActivity", "call", inside, "calledElement='q' " + attributes);
}
std::string callee(const std::string& elements = user("inner")) {
  return process(node("startEvent", "q_start") + elements + flow("q_start", "inner"), "q");
}
std::string data_object(const std::string& name, const std::string& type, const std::string& value) {
  return tag("dataObject", "name='" + name + "' itemSubjectRef='xsd:" + type + "'",
             extensions(tag("flowable:value", "", value)));
}

TEST_F(Scopes, ASubProcessEndsWithItsLastTokenAndTakesItsDataObjects) {
  start(line(data_object("outer", "int", "1") +
                 sub("scope", data_object("own", "boolean", "true") + user("a") + user("b"), {"a", "b"}) + user("c"),
             {"scope", "c"}));
  complete("a");
  EXPECT_EQ(runtime.variables(execution_at("b")), (Variables{{"outer", 1}, {"own", true}}));
  complete("b");
  EXPECT_EQ(runtime.variables(execution_at("c")), (Variables{{"outer", 1}}));
}

TEST_F(Scopes, AWideScopeListensUntilTheLastTokenOfItsMainFlowHasEnded) {
  start(branches(event_scope("paid", on("message", "m"), false) + receive("a") + receive("b") + receive("last") +
                     flow("a", "last"),
                 {"a", "b"}));
  for (int i = 0; i < 20; ++i) message();
  trigger("a");
  trigger("b");
  EXPECT_EQ(runtime.event_subscriptions().count(), 1);
  trigger("last");
  EXPECT_EQ(runtime.event_subscriptions().count(), 0);
  EXPECT_EQ(tasks().size(), 20);
}

TEST_F(Scopes, TerminateEndsTheNearestScopeAllInstancesOrEverything) {
  const auto body = [](const std::string& attributes) {
    return branches(
        sub("scope",
            times(2) + user("a") + user("b") + ends("stop", on("terminate", "", attributes)) + flow("a", "stop"),
            {"a", "b"}) +
            then_user("scope") + user("c"),
        {"scope", "c"});
  };
  start(body("flowable:terminateAll='true'"));
  complete("a");
  EXPECT_EQ(record().delete_reason, "terminate end event (stop)");
  start(body("flowable:terminateMultiInstance='true'"));
  complete("a");
  EXPECT_THAT(waiting(), ElementsAre("after_scope", "c"));
  start(body(""));
  complete("a");
  EXPECT_THAT(waiting(), ElementsAre("a", "b", "c"));
}

TEST_F(Scopes, TerminateInACalledProcessReturnsToTheCallerUnlessItEndsAll) {
  start(line(call() + user("a"), {"call", "a"}), {}, callee(ends("inner", on("terminate"))));
  EXPECT_THAT(waiting(), ElementsAre("a"));
  start(line(call() + user("a"), {"call", "a"}), {},
        callee(ends("inner", on("terminate", "", "flowable:terminateAll='true'"))));
  EXPECT_EQ(record().end_activity_id, "inner");
}

TEST_F(Scopes, ACallCopiesOnlyWhatIsMapped) {
  const auto mappings = extensions(
      "<flowable:in source='a' target='x'/><flowable:in sourceExpression='${a > 0}' target='y'/>"
      "<flowable:in source='absent' target='z'/><flowable:out source='x' target='back'/>");
  start(line(call("flowable:businessKey='b${a}' flowable:processInstanceName='Child' flowable:idVariableName='id'",
                  mappings),
             {"call"}),
        {{"a", 1}}, callee());
  const ProcessInstance child = runtime.instances().process_key("q").single();
  EXPECT_EQ(std::tie(child.business_key, child.name, child.parent_instance_id), std::tuple("b1", "Child", instance));
  EXPECT_EQ(runtime.variables(child.id), (Variables{{"x", 1}, {"y", true}, {"z", Value()}}));
  complete("inner", {{"x", 5}});
  EXPECT_EQ(engine.history().variables_of(instance), (Variables{{"a", 1}, {"back", 5}, {"id", child.id}}));
}

TEST_F(Scopes, AMappingCanComputeItsTargetOrBeTransient) {
  const auto mappings = extensions(
      "<flowable:in source='a' target='t' transient='true'/><flowable:out source='kept' targetExpression='r${kept}'/>"
      "<flowable:out source='kept' target='back' transient='true'/>");
  start(line(call("", mappings) + evaluates("a", "${back}", "flowable:resultVariable='seen'"), {"call", "a"}),
        {{"a", 1}}, callee(evaluates("inner", "${t}", "flowable:resultVariable='kept'")));
  EXPECT_EQ(engine.history().variables_of(instance), (Variables{{"a", 1}, {"r1", 1}, {"seen", 1}}));
  EXPECT_EQ(engine.history().variables_of(engine.history().instances().process_key("q").single().id),
            (Variables{{"kept", 1}}));
}

TEST_F(Scopes, TerminateRunsTheEndListenersOfCalledProcesses) {
  const auto hears = extensions(listener("end"));
  start(hears + branches(call() + user("a") + ends("stop", on("terminate")) + flow("a", "stop"), {"call", "a"}), {},
        callee(hears + user("inner")));
  complete("a");
  EXPECT_THAT(log, ElementsAre("q end", "p end"));
}

TEST_F(Scopes, ACallCanInheritAndCompleteInAJob) {
  start(line(call("flowable:inheritVariables='true' flowable:inheritBusinessKey='true' flowable:completeAsync='true'"
                  " flowable:useLocalScopeForOutParameters='true'",
                  extensions("<camunda:out variables='all'/>")) +
                 user("a"),
             {"call", "a"}),
        {{"n", 1}}, callee());
  EXPECT_EQ(runtime.instances().business_key("key").count(), 2);
  complete("inner", {{"m", 2}});
  EXPECT_THAT(tasks(), IsEmpty());
  pass();
  EXPECT_EQ(runtime.variables(execution_at("a"), Scope::local), (Variables{{"m", 2}, {"n", 1}}));
  EXPECT_EQ(engine.history().instances().process_key("q").single().end_activity_id, "inner");
}

TEST_F(Scopes, ACallFindsTheLatestVersionUnlessItIsBound) {
  const std::pair<const char*, const char*> cases[] = {
      {"camunda:calledElementBinding='version' camunda:calledElementVersion='1'", "inner"},
      {"flowable:sameDeployment='true'", "inner"},
      {"", "after_inner"}};
  for (const auto& [attributes, task] : cases) {
    start(line(user("a") + call(attributes), {"a", "call"}), {}, callee());
    engine.deploy(definitions_xml(callee(node("task", "inner") + then_user("inner"))));
    complete("a");
    EXPECT_THAT(tasks(), ElementsAre(task));
    complete(task);
  }
}

TEST_F(Scopes, ACallCanNameADefinitionByItsId) {
  engine.deploy(definitions_xml(callee()));
  const Id id = runtime.start("q").definition_id;
  start(line(node("callActivity", "call", "", "calledElement='${id}' flowable:calledElementType='id'"), {"call"}),
        {{"id", id}});
  EXPECT_THAT(tasks(), ElementsAre("inner", "inner"));
}

TEST_F(Scopes, ACallOfNothingFailsAndABoundaryEventCancelsTheCalledInstance) {
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(call(), {"call"})); }), HasSubstr("'q'"));
  start(line(call() + boundary("t", "call", timer("PT1H")), {"call"}), {}, callee());
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("after_t"));
  EXPECT_EQ(runtime.instances().count(), 1);
}

TEST_F(Scopes, AProcessCanCallItselfThousandsDeep) {
  const auto deeper = node("callActivity", "call", extensions("<flowable:in sourceExpression='${n - 1}' target='n'/>"),
                           "calledElement='p'");
  start(branches(deeper + user("a"), {}) + flow("start", "call", "${n > 0}") + flow("start", "a", "${n == 0}"),
        {{"n", 3000}});
  complete("a");
  EXPECT_TRUE(record().ended());
}

}  // namespace
}  // namespace sluice::test
