// When a database may be upgraded, and what a single step of an upgrade mends.
#include "elements.hpp"
#include "persistence/migrations/look_ups.hpp"
#include "persistence/sqlite/connection.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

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

TEST(Format6, MessagesFindTheirInstancesWhateverHintsWereStored) {
  const TempFolder folder;
  const std::string path = folder / "db";
  const auto send = [](Engine& engine, double order) {
    return engine.messages().send({.name = "paid", .to = {.correlation = {{"order", order}}}, .time_to_live = 1h});
  };
  Id waiting;
  {
    Engine engine({.database = path});
    engine.repository().deploy({{"p.bpmn", declared(line(catches("catch", on("message", "m")), {"catch"}))}});
    waiting = engine.runtime().start("p", {.variables = {{"order", 1e7}}}).id;
    send(engine, 2e7);
  }
  const auto file = persistence::open_sqlite(path, 5s, nullptr);
  file->script("UPDATE variable_hint SET hint = 1; UPDATE message SET hint = 2");
  // With these, there are as many names as there may be.
  file->script(
      "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 999)"
      " INSERT INTO correlation_name SELECT 'v' || n, 1 FROM numbers");
  file->script(persistence::migrations::look_ups);

  Engine engine({.database = path});
  EXPECT_EQ(send(engine, 1e7).process_instance_id, waiting);
  EXPECT_THROW(engine.messages().send({.name = "paid", .to = {.correlation = {{"another", 1}}}}), InvalidArgument);
  engine.runtime().start("p", {.variables = {{"order", 2e7}}});
  EXPECT_EQ(engine.runtime().instances().count(), 0);
}

}  // namespace
}  // namespace sluice::test
