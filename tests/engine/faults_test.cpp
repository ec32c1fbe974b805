#include "alarm.hpp"
#include "reloading.hpp"

namespace sluice::test {
namespace {

struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Errors : public Reloading {
 protected:
  Errors() {
    handle("call", [this](Task& task) {
      ++calls;
      task.set("seen", true);
      const auto code = task.get<std::string>("code");
      if (code == "declined") throw Declined("no");
      if (code == "other") throw std::runtime_error("down");
      throw BpmnError(code, "too high");
    });
  }
  int calls = 0;
};
using Escalations = Reloading;

TEST_F(Errors, ACodedCatcherBeatsOneThatTakesAny) {
  const auto stores = on("error", "e", "flowable:errorVariableName='caught' camunda:errorMessageVariable='why'");
  for (const std::string& attributes : {std::string(), async, async + triggerable}) {
    const auto body = line(
        service("call", attributes) + boundary("any", "call", on("error"), goes_on) + boundary("one", "call", stores),
        {"call"});
    start(body, {{"code", "E1"}});
    pass();
    EXPECT_THAT(waiting(), ElementsAre("after_one"));
    EXPECT_EQ(runtime.variables(instance),
              (Variables{{"caught", "E1"}, {"code", "E1"}, {"seen", true}, {"why", "too high"}}));
    start(body, {{"code", "E2"}});
    pass();
    EXPECT_THAT(waiting(), ElementsAre("after_any"));
  }
}

TEST_F(Errors, TheCaughtCodeCanBeLocalOrTransient) {
  for (const std::string reach : {"LocalScope", "Transient"}) {
    const auto stores =
        on("error", "e", "flowable:errorVariableName='caught' flowable:errorVariable" + reach + "='true'");
    start(line(service("call") + attached("b", "call", stores) + user("c") + flow("b", "c", "${caught == 'E1'}"),
               {"call"}),
          {{"code", "E1"}});
    EXPECT_FALSE(runtime.variable(instance, "caught"));
    EXPECT_EQ(runtime.variable(execution_at("c"), "caught").has_value(), reach == "LocalScope");
    complete("c");
  }
}

TEST_F(Errors, OneThatNothingCatchesIsAFailure) {
  EXPECT_THAT(refusal<StepFailed>([&] { start(branches(ends("a", on("error", "e")), {"a"})); }), HasSubstr("'E1'"));
  start(line(service("call", async), {"call"}), {{"code", "E1"}});
  pass();
  EXPECT_THAT(job().error, HasSubstr("'E1'"));
  EXPECT_FALSE(runtime.variable(instance, "seen"));
}

TEST_F(Errors, IfWhatFollowsTheCatchFailsTheHandlerIsNotCalledAgain) {
  start(line(service("call", async) + attached("b", "call", on("error")) + evaluates("c", "${needed}") + flow("b", "c"),
             {"call"}),
        {{"code", "E1"}});
  pass();
  set({{"needed", 1}});
  pass(10s);
  EXPECT_EQ(record().end_activity_id, "c");
  EXPECT_EQ(calls, 1);
}

TEST_F(Errors, IfAConditionalEventThatAHandlerFiresFailsTheHandlerIsNotCalledAgain) {
  handle("watched", [&](Task& task) {
    ++calls;
    task.set("late", true);
  });
  const std::string watch = alarm_scope("${late}", evaluates("act", "${missing}"), false);
  for (const std::string& attributes : {async, async + triggerable}) {
    calls = 0;
    start(line(service("watched", attributes) + user("next"), {"watched", "next"}) + watch);
    pass();
    EXPECT_THAT(job().error, HasSubstr("missing"));
    EXPECT_EQ(runtime.variable(instance, "late"), Value(true));
    set({{"missing", 1}});
    pass(1h);
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(engine.history().activities().process_instance_id(instance).activity_id("act").count(), 1);
    EXPECT_THAT(waiting(), ElementsAre(attributes == async ? "next" : "watched"));
  }
}

TEST_F(Errors, AConditionalEventThatAHandlerFiresRunsThoughWhatFollowsFails) {
  handle("watched", [&](Task& task) { task.set("late", true); });
  const std::string watch = alarm_scope("${late}", user("act"), false);
  start(line(service("watched", async) + evaluates("next", "${missing}"), {"watched", "next"}) + watch);
  pass();
  EXPECT_THAT(job().error, HasSubstr("missing"));
  EXPECT_EQ(engine.history().activities().process_instance_id(instance).activity_id("act").count(), 1);
}

TEST_F(Errors, MapExceptionTurnsATypeIntoACode) {
  const auto mappings = extensions(
      "<flowable:mapException errorCode='rest'/>"
      "<flowable:mapException errorCode='E1'>com.acme.Declined</flowable:mapException>");
  for (const std::string& attributes : {std::string(), async}) {
    for (const auto& [code, task] : {std::pair("declined", "after_one"), std::pair("other", "after_rest")}) {
      start(line(service("call", attributes, mappings) + boundary("one", "call", on("error", "e")) +
                     boundary("rest", "call", on("error", "rest")),
                 {"call"}),
            {{"code", code}});
      pass();
      EXPECT_THAT(waiting(), ElementsAre(task));
    }
  }
}

TEST_F(Errors, ACallActivityMapsTheExceptionsOfWhatItCalls) {
  const auto caller = node("callActivity", "a", extensions("<flowable:mapException errorCode='E1'/>"),
                           "calledElement='q' flowable:inheritVariables='true'");
  start(line(caller + boundary("b", "a", on("error", "e")), {"a"}), {{"code", "other"}},
        process(node("startEvent", "q1") + service("call", async) + flow("q1", "call"), "q"));
  pass();
  EXPECT_THAT(waiting(), ElementsAre("after_b"));
  EXPECT_EQ(engine.history().instances().process_key("q").single().delete_reason, "ERROR_EVENT E1");
}

TEST_F(Errors, AHandlerInACalledProcessCanOutliveItsCaller) {
  bool has_set_it = false;
  handle("late", [&](Task& task) {
    runtime.delete_instance(instance);
    task.set("answer", 42);
    has_set_it = true;
  });
  start(line(node("callActivity", "a", "", "calledElement='q'"), {"a"}), {},
        process(node("startEvent", "begin") + service("late", async) + flow("begin", "late"), "q"));
  pass();
  EXPECT_TRUE(has_set_it);
}

TEST_F(Errors, AnEventSubProcessComesBeforeItsScopesBoundaryAndReadsThePayload) {
  const auto thrown = extensions("<flowable:out sourceExpression='${1 + 1}' target='n'/>") + on("error", "e");
  const auto reads =
      extensions("<flowable:in source='n' target='got'/><flowable:in source='errorCode' target='code'/>");
  start(line(sub("scope", user("a") + ends("b", thrown) + event_scope("inner", reads + on("error")), {"a", "b"}) +
                 boundary("outer", "scope", on("error", "e")),
             {"scope"}));
  EXPECT_THAT(tasks(), ElementsAre("after_inner"));
  EXPECT_EQ(runtime.variables(instance), (Variables{{"code", "E1"}, {"got", std::int64_t{2}}}));
}

TEST_F(Errors, AnEventSubProcessDoesNotCatchItsOwnButItsNeighbourDoes) {
  const auto rethrows =
      node("subProcess", "again", node("startEvent", "c", on("error")) + ends("d", on("error", "e")) + flow("c", "d"),
           "triggeredByEvent='true'");
  const auto first = ends("a", on("error", "first"));
  start(line(sub("scope", first + rethrows, {"a"}) + boundary("outer", "scope", on("error")), {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_outer"));
  start(branches(first + rethrows + event_scope("beside", on("error", "e")), {"a"}));
  EXPECT_THAT(waiting(), ElementsAre("after_beside"));
}

TEST_F(Errors, OneInstanceOfManyCancelsTheRest) {
  start(line(service("call", async, times(3)) + boundary("b", "call", on("error")), {"call"}), {{"code", "E1"}});
  pass();
  EXPECT_THAT(waiting(), ElementsAre("after_b"));
  EXPECT_EQ(calls, 1);
}

TEST_F(Errors, AListenerCanThrowOne) {
  for (const std::string event : {"start", "end"}) {
    const auto throwing = extensions("<flowable:executionListener class='call' event='" + event + "'/>");
    start(line(node("task", "a", throwing) + boundary("b", "a", on("error")), {"a"}), {{"code", "E1"}});
    EXPECT_THAT(waiting(), ElementsAre("after_b"));
  }
}

TEST_F(Errors, OneFromTheEndListenerOfACalledProcessGoesToTheCaller) {
  const auto called = process(extensions("<flowable:executionListener class='call' event='end'/>") +
                                  node("startEvent", "q1") + event_scope("own", on("error")),
                              "q");
  for (const std::string attributes : {"", "flowable:completeAsync='true'"}) {
    start(line(node("callActivity", "a", "", "calledElement='q' flowable:inheritVariables='true' " + attributes) +
                   boundary("b", "a", on("error")),
               {"a"}),
          {{"code", "E1"}}, called);
    pass();
    EXPECT_THAT(waiting(), ElementsAre("after_b"));
  }
}

TEST_F(Errors, OneFromTheListenerOfACancelledTaskUndoesTheStep) {
  const auto task = user("a", extensions("<flowable:taskListener class='call' event='delete'/>"));
  start(line(task + boundary("b", "a", on("message", "m")) + event_scope("c", on("error")), {"a"}), {{"code", "E1"}});
  EXPECT_THAT(refusal<HandlerFailed>([&] { message(); }), HasSubstr("being cancelled"));
  EXPECT_THAT(tasks(), ElementsAre("a"));
}

TEST_F(Escalations, TheyMayInterruptOrNotAndAnUncaughtOneIsIgnored) {
  const auto scope = sub("scope", throws("a", on("escalation", "x")) + then_user("a"), {"a"});
  start(line(scope, {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_a"));
  start(line(scope + boundary("b", "scope", on("escalation", "x"), goes_on), {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_a", "after_b"));
  start(line(scope + boundary("b", "scope", on("escalation")), {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_b"));
  start(line(scope + event_scope("c", on("escalation", "x"), false), {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_a", "after_c"));
}

TEST_F(Escalations, OneLeavesACalledProcessThatThenEnds) {
  start(line(node("callActivity", "a", "", "calledElement='q'") + user("c") +
                 boundary("b", "a", on("escalation", "x"), goes_on),
             {"a", "c"}),
        {}, process(node("startEvent", "q1") + ends("q2", on("escalation", "x")) + flow("q1", "q2"), "q"));
  EXPECT_THAT(waiting(), ElementsAre("after_b", "c"));
}

}  // namespace
}  // namespace sluice::test
