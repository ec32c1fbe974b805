#include "reloading.hpp"

namespace sluice::test {
namespace {

using Messages = Reloading;
using Signals = Reloading;
using Conditions = Reloading;
using Links = Reloading;

TEST_F(Messages, OneMovesACatchEventOrReceiveTaskAndBringsItsPayload) {
  const auto mapped = extensions("<flowable:in source='sum' target='total'/>") + on("message", "m");
  start(line(catches("a", mapped) + node("receiveTask", "b", "", "messageRef='m'") +
                 catches("c", on("message", "", "flowable:messageExpression='${name}'")),
             {"a", "b", "c"}));
  EXPECT_THAT(refusal<Conflict>([&] { runtime.send_message(execution_at("a"), "other"); }), HasSubstr("'paid'"));
  message({{"sum", 3}, {"noise", 1}});
  EXPECT_EQ(runtime.variables(instance), (Variables{{"total", 3}}));
  message({{"name", "shipped"}});
  message({}, "shipped");
  EXPECT_TRUE(record().ended());
}

TEST_F(Messages, OneStartsOneProcess) {
  const auto body = node("startEvent", "start", on("message", "m"), "flowable:initiator='who'") + then_user("start");
  next().deploy(declared(body));
  instance = next().runtime().start_by_message("paid", {.user = "ada"}).id;
  EXPECT_EQ(variable("who"), Value("ada"));
  EXPECT_THROW(runtime.start_by_message("other"), NotFound);
  EXPECT_THAT(refusal<Conflict>([&] { engine.deploy(definitions_xml(declarations + process(body, "q"))); }),
              HasSubstr("'paid'"));
}

TEST_F(Messages, BoundaryEventsAndEventSubProcessesInterruptOrNot) {
  const auto scope = [](const char* id, const char* task, bool interrupts) {
    return sub(id, user(task) + event_scope(std::string(task) + "_m", on("message", "m"), interrupts), {task});
  };
  start(line(user("a") + boundary("a_m", "a", on("message", "m"), goes_on) + scope("one", "b", false) +
                 scope("two", "c", true) + user("d") + boundary("d_m", "d", on("message", "m")),
             {"a", "one", "two", "d"}));
  for (const std::string task : {"a", "b"}) {
    message();
    message();
    const std::string after = "after_" + task + "_m";
    EXPECT_THAT(tasks(), ::testing::UnorderedElementsAre(task, after, after));
    complete(task);
    EXPECT_EQ(runtime.event_subscriptions().activity_id(task + "_m").count(), 0);
    complete(after);
    complete(after);
  }
  message();
  EXPECT_EQ(reason_at("c"), "event subprocess(c_m)");
  complete("after_c_m");
  message();
  EXPECT_THAT(tasks(), ElementsAre("after_d_m"));
}

TEST_F(Messages, SendTasksAndThrowEventsRunTheirHandler) {
  const auto sends = on("message", "m", "flowable:class='log'");
  start(branches(
      node("sendTask", "a", "", "flowable:class='log'") + throws("b", sends) + ends("c", sends) + path({"a", "b", "c"}),
      {"a"}));
  EXPECT_THAT(log, ElementsAre("a", "b", "c"));
  EXPECT_EQ(record().end_activity_id, "c");
}

TEST_F(Signals, ABroadcastReachesEveryListenerAndStartEventOnce) {
  start(
      branches(catches("a", on("signal", "s")) + then_user("a") + user("b") + boundary("c", "b", on("signal", "s")) +
                   event_scope("d", on("signal", "s"), false),
               {"a", "b"}),
      {},
      process(node("startEvent", "q1", on("signal", "s")) + catches("q2", on("signal", "s")) + flow("q1", "q2"), "q"));
  next().runtime().broadcast("alert", {{"level", 2}});
  EXPECT_THAT(tasks(), ElementsAre("after_a", "after_c", "after_d"));
  EXPECT_EQ(variable("level"), Value(2));
  EXPECT_THAT(engine.waiting_at(runtime.instances().process_key("q").single().id), ElementsAre("q2"));
}

TEST_F(Signals, AThrowReachesOtherInstancesBeforeTheCallReturns) {
  const auto thrown = extensions("<flowable:out source='n' target='got'/>") + on("signal", "s");
  start(line(catches("a", on("signal", "s")), {"a"}), {},
        process(node("startEvent", "q1") + ends("q2", thrown) + flow("q1", "q2"), "q") +
            process(node("startEvent", "r1", on("signal", "s")) + then_user("r1"), "r"));
  for (int i = 0; i < 300; ++i) runtime.start("p");
  next().runtime().start("q", {.variables = {{"n", 7}}});
  EXPECT_EQ(runtime.instances().single().process_key, "r");
  EXPECT_EQ(variable("got"), Value(7));
  EXPECT_EQ(management.jobs().count(), 0);
}

TEST_F(Signals, AListenerThatFailsKeepsTheSignalInAJobAndTheThrowerGoesOn) {
  start(line(catches("a", on("signal", "s")) + evaluates("b", "${needed}"), {"a", "b"}), {},
        process(node("startEvent", "q1") + throws("q2", on("signal", "s")) + flow("q1", "q2"), "q"));
  EXPECT_TRUE(next().runtime().start("q").ended());
  EXPECT_THAT(job().error, HasSubstr("needed"));
  set({{"needed", 1}});
  pass(10s);
  EXPECT_TRUE(record().ended());
}

TEST_F(Signals, ALocalOneStaysInItsInstanceAndAnAsyncOneTakesAJob) {
  start(branches(catches("a", on("signal", "local")) + user("b") +
                     throws("c", on("signal", "local", "flowable:async='true'")) + flow("b", "c"),
                 {"a", "b"}));
  const Id second = runtime.start("p").id;
  next().runtime().broadcast("near");
  complete("b");
  EXPECT_THAT(waiting(), ElementsAre("a"));
  pass();
  EXPECT_TRUE(record().ended());
  EXPECT_THAT(engine.waiting_at(second), ElementsAre("a", "b"));
}

TEST_F(Signals, OneCanCancelTheScopeThatThrowsIt) {
  start(line(
      sub("scope", throws("a", on("signal", "s")) + then_user("a"), {"a"}) + boundary("b", "scope", on("signal", "s")),
      {"scope"}));
  EXPECT_THAT(waiting(), ElementsAre("after_b"));
}

TEST_F(Conditions, TheyAreTestedOnEntryAndWhenAVariableChanges) {
  start(line(catches("a", when("${n > 0}")) + catches("b", when("${later}")) +
                 catches("c", when("${execution.getVariable(name) == 1}")),
             {"a", "b", "c"}),
        {{"n", 1}, {"name", "z"}});
  EXPECT_THAT(waiting(), ElementsAre("b"));
  set({{"later", true}});
  EXPECT_THAT(waiting(), ElementsAre("c"));
  set({{"z", 1}});
  EXPECT_TRUE(record().ended());
}

TEST_F(Conditions, OneThatComputesAVariablesNameIsTestedOnEveryChange) {
  for (const char* condition :
       {"${execution.variables[key] == 1}", "${execution['variables'][key] == 1}", "${vars:get(keys[0]) == 1}"}) {
    start(line(catches("a", when(condition)), {"a"}), {{"key", "z"}, {"keys", Json::parse(R"(["z"])")}});
    EXPECT_THAT(waiting(), ElementsAre("a")) << condition;
    set({{"z", 1}});
    EXPECT_TRUE(record().ended()) << condition;
  }
}

TEST_F(Conditions, OneThatDoesNotInterruptFiresEachTimeItBecomesTrue) {
  start(line(user("a") + boundary("b", "a", when("${n > 0}"), goes_on) + event_scope("c", when("${n > 5}")), {"a"}));
  for (const int n : {1, 2, 0, 3}) set({{"n", n}});
  EXPECT_THAT(tasks(), ElementsAre("a", "after_b", "after_b"));
  set({{"n", 6}});
  EXPECT_THAT(tasks(), ElementsAre("after_c"));
}

TEST_F(Conditions, AChangeTestsOnlyThoseThatSeeIt) {
  int tests = 0;
  handle("gate.open", [&](Task& task) {
    ++tests;
    task.set_result(task.find("go").has_value());
  });
  start(line(sub("scope", times(50) + catches("a", when("${gate.open()}")) + then_user("a"), {"a"}), {"scope"}));
  EXPECT_EQ(std::exchange(tests, 0), 50);
  next().runtime().set_variables(execution_at("a"), {{"go", true}}, Scope::local);
  EXPECT_EQ(std::exchange(tests, 0), 1);
  next().runtime().evaluate_conditions(instance);
  EXPECT_EQ(tests, 49);
  EXPECT_THROW(next().runtime().evaluate_conditions(execution_at("a")), NotFound);
}

TEST_F(Links, AThrowJumpsToItsCatch) {
  const auto link = on("link", "", "name='there'");
  start(branches(throws("a", link) + catches("b", link) + then_user("b"), {"a"}));
  EXPECT_THAT(trace(), ElementsAre("start", "a", "b", "after_b"));
}

}  // namespace
}  // namespace sluice::test
