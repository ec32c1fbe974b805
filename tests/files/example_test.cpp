#ifdef SLUICE_COMMAND

#include "process.hpp"
#include "trigger_test.hpp"

namespace sluice::test {
namespace {

TEST(IntakeExample, SubmitsAGoodFileAndHandsABadOneToAnOperator) {
  const TempFolder folder;
  for (const std::string part : {"models", "triggers", "samples"}) {
    fs::copy(SLUICE_SOURCE_DIR "/examples/intake/" + part, folder / part);
  }
  fs::create_directory(folder / "inbox");
  ChildProcess server({SLUICE_COMMAND, "serve", "--db", folder / "intake.db", "--port", "0", "--deploy",
                       folder / "models", "--triggers", folder / "triggers"});
  await_base_url(server);
  fs::copy(folder / "samples", folder / "inbox");

  Engine engine({.database = folder / "intake.db"});
  const auto await_end = [&](const std::string& file) {
    std::optional<ProcessInstance> ended;
    auto query = engine.history().instances().process_key("intake").business_key(file).where("finished", true);
    EXPECT_TRUE(eventually([&] { return (ended = query.find()).has_value(); })) << server.err();
    return ended.value_or(ProcessInstance());
  };
  const ProcessInstance good = await_end("good.csv");
  ASSERT_EQ(good.end_activity_id, "submitted");
  EXPECT_EQ(engine.history().variables_of(good.id).at("receipt"), Value("good.csv: 3 orders for 1370"));

  ASSERT_TRUE(eventually([&] { return engine.tasks().query().count() == 1; })) << server.err();
  const auto task = engine.tasks().query().single();
  EXPECT_EQ(task.name, "Correct bad.csv: 'A-5,twelve' is not an order");
  engine.tasks().complete(task.id);
  EXPECT_EQ(await_end("bad.csv").end_activity_id, "rejected");

  EXPECT_TRUE(eventually([&] { return fs::is_empty(folder / "inbox"); }));
  EXPECT_THAT(names_in(folder / "archive"), ElementsAre("bad.csv", "good.csv"));
  EXPECT_EQ(server.stop(), 0) << server.err();
}

}  // namespace
}  // namespace sluice::test

#endif
