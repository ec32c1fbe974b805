// Each .sql file in formats/ is the dump of a database that a released version wrote from the models beside it, with an
// instance at every kind of wait. They are never regenerated: every later version must open and finish them.
#include <fstream>
#include <sluice/insight.hpp>
#include <sstream>

#include "persistence/sqlite/connection.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

class ReleasedFormats : public ::testing::TestWithParam<const char*> {};

void finish_outside(TestEngine& engine) {
  const Id id = engine.runtime().instances().process_key("outside").single().id;
  EXPECT_EQ(
      engine.runtime().start("outside", {.business_key = "A", .variables = {{"order", 7}}, .idempotency_key = "k"}).id,
      id);
  EXPECT_TRUE(engine.callbacks().deliver(engine.runtime().variable(id, "ticket").value_or("").text(), {}));
  engine.external_jobs().complete(engine.management().jobs().process_instance_id(id).single().id, "w");
  EXPECT_EQ(engine.history().variables_of(id).at("amount"), Value(5));
  EXPECT_TRUE(engine.accounts().check_password("ada", "correct horse battery"));
}

TEST_P(ReleasedFormats, OpenWholeAndFinish) {
  const TempFolder folder;
  const TestDatabase database(folder / "old.db");
  const std::string& location = database.location();
  const std::ifstream dump(std::string(SLUICE_SOURCE_DIR "/tests/persistence/formats/") + GetParam() +
                           (database.is_postgresql() ? ".postgresql.sql" : ".sql"));
  const std::string sql = (std::ostringstream() << dump.rdbuf()).str();
  if (database.is_postgresql()) {
    ask_postgresql(location, sql);
  } else {
    std::ofstream(location).flush();
    persistence::open_sqlite(location, 5s, nullptr)->script(sql.c_str());
  }

  TestEngine engine({.database = location});
  EXPECT_THAT(engine.insight().check(), IsEmpty());
  const Overview overview = engine.insight().overview();
  EXPECT_EQ(overview.running, engine.runtime().instances().where("nameNotEquals", "none").count());
  EXPECT_EQ(overview.dead_letters, 1);
  EXPECT_EQ(overview.user_tasks, 1);
  EXPECT_EQ(overview.series.back().started, engine.history().instances().where("startedBefore", engine.now()).count());
  finish_outside(engine);
  Runtime& runtime = engine.runtime();
  const Id instance = runtime.instances().process_key("waits").single().id;
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("call", "dead", "each", "join", "message", "review", "timer"));
  EXPECT_EQ(runtime.variable(instance, "amount"), Value::decimal("1.10"));
  EXPECT_EQ(runtime.variable(instance, "large"), Value(std::string(300, 'x')));
  const Id dead = engine.management().dead_letters().single().id;
  EXPECT_EQ(engine.management().attempts(dead).at(0).error, "refused");

  std::vector<std::string> calls;
  for (const char* name : {"call", "dead", "undo"}) {
    engine.handlers().add(name, [&](Task& task) { calls.push_back(task.activity_id()); });
  }
  engine.management().retry(dead);
  engine.tasks().complete(engine.tasks().query().where("candidateGroup", "risk").single().id);
  runtime.send_message(runtime.event_subscriptions().activity_id("message").single().execution_id, "reply");
  runtime.trigger(runtime.executions().activity_id("inner").single().id);
  for (const int item : {2, 3})
    runtime.trigger(Wait{.process_instance_id = instance, .activity_id = "each"}, {{"seen", item}});
  engine.advance(1h);
  engine.run_jobs();

  EXPECT_THAT(calls, ::testing::UnorderedElementsAre("call", "dead", "undo"));
  EXPECT_EQ(runtime.instances().count(), 0);
  const Variables variables = engine.history().variables_of(instance);
  EXPECT_EQ(variables.at("status"), Value("early"));
  EXPECT_EQ(variables.at("results").text(), R"([{"item":"a","seen":1},{"item":"b","seen":2},{"item":"c","seen":3}])");
  EXPECT_EQ(engine.history().activities().activity_id("each").count(), 3);
  EXPECT_EQ(engine.management().jobs().single().type, "timer-start-event");
  EXPECT_THAT(engine.insight().check(), IsEmpty());
}

TEST(Upgrades, WaitUntilNoOtherProgramHasTheDatabaseOpen) {
  const TempFolder folder;
  const TestDatabase database(folder / "test.db");
  const Engine running({.database = database.location()});
  if (database.is_postgresql()) {
    ask_postgresql(database.location(), "UPDATE sluice.format SET version = 1");
  } else {
    persistence::open_sqlite(database.location(), 5s, nullptr)->script("PRAGMA user_version = 1");
  }
  EXPECT_THAT(refusal<StorageError>([&] { Engine({.database = database.location()}); }),
              HasSubstr("another program has it open"));
}

INSTANTIATE_TEST_SUITE_P(Version, ReleasedFormats, ::testing::Values("1"));

}  // namespace
}  // namespace sluice::test
