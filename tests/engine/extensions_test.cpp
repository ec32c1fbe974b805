#include "reloading.hpp"

namespace sluice::test {
namespace {

using Listeners = Reloading;
using Extensions = Reloading;

TEST_F(Listeners, TheyRunOnTheProcessItsScopesAndItsFlows) {
  const auto both = extensions(listener("start") + listener("end"));
  start(both + node("startEvent", "start") + sub("scope", both + user("a"), {"a"}) +
        node("sequenceFlow", "f", extensions(listener("take")), "sourceRef='start' targetRef='scope'"));
  complete("a");
  EXPECT_THAT(log, ElementsAre("p start", "start take", "scope start", "scope end", "p end"));
}

TEST_F(Listeners, AnAsyncStartEventRunsTheStartListenersOnce) {
  start(extensions(listener("start")) + node("startEvent", "start", extensions(listener("start")), async) +
        then_user("start"));
  EXPECT_THAT(log, ElementsAre("p start"));
  pass();
  EXPECT_THAT(log, ElementsAre("p start", "start start"));
}

TEST_F(Listeners, ATaskListenerHearsOfEachEvent) {
  const auto all = extensions(listener("all", "task"));
  start(line(node("userTask", "a", all, "flowable:assignee='ada'") + user("b", all) + boundary("t", "b", timer("PT1H")),
             {"a", "b"}));
  complete("a");
  next().tasks().claim(engine.tasks().query().single().id, "bob");
  pass(1h);
  EXPECT_THAT(
      log, ElementsAre("a assignment", "a create", "a complete", "a delete", "b create", "b assignment", "b delete"));
}

TEST_F(Listeners, TheyCanBeExpressionsOrScriptsAndChangeTheTask) {
  handle("assign", [](Task& task) {
    EXPECT_EQ(task.user_task().value().priority, 7);
    task.update_user_task({.assignee = task.fields().at("who").text()});
  });
  start(line(user("a", extensions(R"(
      <flowable:executionListener event="start" type="script">
        <flowable:script language="juel" resultVariable="who">${'ada'}</flowable:script></flowable:executionListener>
      <flowable:taskListener event="create" expression="${task.setPriority(7)}"/>
      <flowable:taskListener event="create" delegateExpression="${assign}">
        <flowable:field name="who" expression="${who}"/></flowable:taskListener>)")),
             {"a"}));
  const UserTask task = engine.tasks().query().single();
  EXPECT_EQ(task.assignee, "ada");
  EXPECT_EQ(task.priority, 7);
}

TEST_F(Extensions, CamundasAsyncBeforeAndAfterAreEachAJob) {
  start(line(node("task", "a", extensions(listener("start") + listener("end")),
                  "camunda:asyncBefore='true' camunda:asyncAfter='true'"),
             {"a"}));
  EXPECT_THAT(log, IsEmpty());
  next().management().execute(job().id);
  EXPECT_THAT(log, ElementsAre("a start"));
  next().management().execute(job().id);
  EXPECT_TRUE(record().ended());
}

TEST_F(Extensions, CamundasInputsAreLocalAndItsOutputsStay) {
  handle("call", [](Task& task) { task.set_local("reply", task.get("request")); });
  const auto parameters = extensions(R"(<camunda:inputOutput>
      <camunda:inputParameter name="request"><camunda:map><camunda:entry key="ids">
        <camunda:list><camunda:value>${n}</camunda:value><camunda:value>two</camunda:value></camunda:list>
      </camunda:entry></camunda:map></camunda:inputParameter>
      <camunda:outputParameter name="result">${reply.ids}</camunda:outputParameter></camunda:inputOutput>)");
  for (const std::string& attributes : {std::string(), async}) {
    start(line(service("call", attributes, parameters) + user("a"), {"call", "a"}), {{"n", 1}});
    pass();
    EXPECT_EQ(runtime.variables(instance), (Variables{{"n", 1}, {"result", Json::parse(R"([1, "two"])")}}));
    EXPECT_FALSE(runtime.variable(execution_at("a"), "request"));
    complete("a");
  }
}

TEST_F(Extensions, AJuelScriptSeesItsInputsAndItsResultCanBeTransientOrLocal) {
  const auto script = [](const std::string& id, const std::string& text, const std::string& attributes) {
    return node("scriptTask", id, extensions("<flowable:in source='n' target='m'/>") + tag("script", "", text),
                "scriptFormat='juel' " + attributes);
  };
  start(line(script("a", "${m + 1}", "flowable:resultVariable='t' flowable:storeResultVariableAsTransient='true'") +
                 script("b", "${t * 2}", "flowable:resultVariable='r' flowable:useLocalScopeForResultVariable='true'") +
                 user("c"),
             {"a", "b", "c"}),
        {{"n", 1}});
  EXPECT_EQ(runtime.variables(instance), (Variables{{"n", 1}}));
  EXPECT_EQ(runtime.variables(execution_at("c"), Scope::local), (Variables{{"r", std::int64_t{4}}}));
}

TEST_F(Extensions, WhatSluiceCannotRunGoesToTheHandlerBoundToItsId) {
  const auto body = line(node("scriptTask", "a", tag("script", "", "println 1"), "scriptFormat='groovy'") +
                             node("businessRuleTask", "b") + node("serviceTask", "c", "", "flowable:type='camel'"),
                         {"a", "b", "c"});
  EXPECT_THAT(refusal<InvalidModel>([&] { start(body); }),
              AllOf(HasSubstr("'groovy'"), HasSubstr("[handlers.\"b\"]"), HasSubstr("'camel'")));
  handle("a", [&](Task& task) { log.push_back(task.fields().at("script").text()); });
  for (const char* id : {"b", "c"}) handle(id, [&](Task& task) { log.push_back(task.activity_id()); });
  start(body);
  EXPECT_THAT(log, ElementsAre("println 1", "b", "c"));
}

TEST_F(Extensions, AJobWhoseFieldNeedsAnAbsentBeanStillCallsItsOwnHandler) {
  start(line(logs("a", extensions("<flowable:field name='f' expression='${bean.get()}'/>"), async), {"a"}));
  pass();
  EXPECT_EQ(job().retries, 3);
  handle("bean.get", [&](Task&) { log.emplace_back("bean"); });
  pass();
  EXPECT_THAT(log, ElementsAre("bean", "a"));
  EXPECT_TRUE(record().ended());
}

}  // namespace
}  // namespace sluice::test
