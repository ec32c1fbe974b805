#include "repair_test.hpp"

namespace sluice::test {
namespace {

using Audit = RepairTest;

TEST_F(Audit, TellsWhoDidWhatAndNothingOfWhatWasRefused) {
  start(line(user("u"), {"u"}));
  const Id definition = record().definition_id;
  const std::string target = " instance " + instance;
  repairs.suspend(instance);
  EXPECT_THROW(repairs.suspend(instance), Conflict);
  runtime.activate(instance);
  runtime.set_variables(instance, {{"quiet", 1}});
  repairs.as("bob").set_variables(instance, {{"a", "secret"}});
  repairs.remove_variables(instance, {"a"});
  engine.advance(1h);
  repairs.suspend_definition(definition);
  repairs.resume_definition(definition);
  repairs.cancel(instance, "twice");
  repairs.record("pause", "start trigger inbox");
  EXPECT_THAT(
      lines(repairs.audit()),
      ElementsAre("ada suspend" + target, " resume" + target, "bob set variables" + target,
                  "ada remove variables" + target, "ada suspend definition " + definition,
                  "ada resume definition " + definition, "ada cancel" + target, "ada pause start trigger inbox"));
  EXPECT_EQ(repairs.audit().where("user", "bob").single().detail, "a");
  EXPECT_EQ(repairs.audit().where("action", "cancel").single().process_instance_id, instance);
  EXPECT_EQ(repairs.audit().where("before", engine.now()).count(), 4);
  EXPECT_EQ(repairs.audit().process_instance_id(instance).count(), 5);
}

TEST_F(Audit, IsKeptAsLongAsHistory) {
  const TestDatabase stored;
  TestEngine pruning({.database = stored.location(), .history_retention = 24h});
  pruning.deploy(model(line(user("u"), {"u"})));
  pruning.runtime().suspend(pruning.runtime().start("p").id);
  pruning.advance(2h);
  pruning.repairs().record("later", "");
  pruning.advance(23h);
  pruning.run_jobs();
  EXPECT_EQ(pruning.repairs().audit().single().action, "later");
}

}  // namespace
}  // namespace sluice::test
