#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {
namespace {

using Suspension = Scenario;

TEST_F(Suspension, AnInstanceStandsStillAndRefusesChanges) {
  start_file(declared(branches(receive("a") + user("b") + catches("c", timer("PT1H")) +
                                   catches("d", on("signal", "s")) + then_user("c") + then_user("d"),
                               {"a", "b", "c", "d"})));
  runtime.suspend(instance);
  EXPECT_THROW(runtime.suspend(instance), Conflict);
  EXPECT_THAT(refusal<Conflict>([&] { trigger("a"); }), HasSubstr("suspended"));
  EXPECT_THROW(complete("b"), Conflict);
  EXPECT_THROW(runtime.set_variables(instance, {{"x", 1}}), Conflict);
  EXPECT_EQ(job().state, JobState::suspended);
  EXPECT_THROW(management.execute(job().id), Conflict);
  runtime.broadcast("alert");
  engine.advance(2h);
  EXPECT_EQ(engine.run_jobs(), 0);
  EXPECT_THAT(waiting(), ElementsAre("a", "b", "c", "d"));

  runtime.activate(instance);
  EXPECT_THROW(runtime.activate(instance), Conflict);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("a", "after_c", "after_d", "b"));
}

TEST_F(Suspension, ARunningHandlersOutcomeIsKeptAndNothingFollows) {
  int calls = 0;
  engine.handlers().add("a", [&](Task& task) {
    ++calls;
    runtime.suspend(task.process_instance_id());
    task.set("done", true);
  });
  engine.handlers().add("b", [&](Task&) { calls += 10; });
  start(line(service("a", async) + service("b"), {"a", "b"}));
  engine.run_jobs();
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(variable("done"), Value(true));
  runtime.activate(instance);
  engine.run_jobs();
  EXPECT_EQ(calls, 11);
}

TEST_F(Suspension, NothingStartsFromADefinition) {
  const Id definition = engine
                            .deploy(model(line(receive("a"), {"a"}) + node("startEvent", "hourly", cycle("R/PT1H")) +
                                          flow("hourly", "a")))
                            .definitions.at(0)
                            .id;
  engine.deploy(model(line(node("callActivity", "call", "", "calledElement='p'"), {"call"}), "caller"));
  instance = runtime.start("p").id;
  engine.repository().suspend(definition);
  EXPECT_THROW(engine.repository().suspend(definition), Conflict);
  EXPECT_THAT(refusal<Conflict>([&] { runtime.start("p"); }), HasSubstr("suspended"));
  EXPECT_THROW(runtime.start("caller"), Conflict);
  engine.advance(1h);
  EXPECT_EQ(engine.run_jobs(), 0);
  trigger("a");
  engine.repository().activate(definition);
  engine.run_jobs();
  EXPECT_EQ(runtime.instances().count(), 1);
}

TEST_F(Suspension, ADefinitionsChangeCanHaveADateAndTakeItsInstances) {
  start(line(receive("a"), {"a"}));
  const Id definition = record().definition_id;
  engine.repository().suspend(definition, {.with_instances = true, .at = engine.now() + 1h});
  engine.repository().activate(definition, {.with_instances = true, .at = engine.now() + 2h});
  engine.run_jobs();
  runtime.set_variables(instance, {{"x", 1}});
  engine.advance(1h);
  engine.run_jobs();
  EXPECT_THROW(trigger("a"), Conflict);
  EXPECT_THROW(runtime.start("p"), Conflict);
  engine.advance(1h);
  engine.run_jobs();
  trigger("a");
  EXPECT_TRUE(record().ended());
}

}  // namespace
}  // namespace sluice::test
