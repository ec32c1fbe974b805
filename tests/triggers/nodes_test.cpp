// Engines that share a database, one after another or at once.
#include <array>
#include <atomic>
#include <sluice/webhook.hpp>

#include "persistence/database/database.hpp"
#include "test_database.hpp"
#include "triggered.hpp"

namespace sluice::test {
namespace {

class Nodes : public testing::Test {
 protected:
  TempFolder folder;
  TestDatabase database{folder / "test.db"};
};

TEST_F(Nodes, ATriggerThatNoProgramHasAnyMoreIsOfflineUntilItIsRemoved) {
  Engine other({.database = database.location()});
  {
    Engine program({.database = database.location(), .executor = {.lease = 2min}});
    program.start_triggers().install({.name = "t", .kind = "manual", .process_key = "p"});
    program.start_triggers().start();
    EXPECT_THROW(other.start_triggers().remove("t"), Conflict);
    EXPECT_THAT(refusal<Conflict>([&] { other.start_triggers().fire("t"); }), HasSubstr("another program"));
  }
  EXPECT_EQ(other.start_triggers().get("t").state, State::offline);
  other.start_triggers().remove("t");
  EXPECT_THAT(other.start_triggers().list(), IsEmpty());
}

TEST_F(Nodes, ARestartKeepsWhoseNameItIsAndAsksSendersToWaitForABrokenWebhook) {
  const auto restart = [&] {
    auto engine = std::make_unique<Engine>(Options{.database = database.location(), .log = [](const LogEntry&) {}});
    engine->start_triggers().watch(folder.path());
    engine->start_triggers().start();
    return engine;
  };
  std::ofstream(folder / "t.xml") << trigger_xml("webhook",
                                                 "<processid>p</processid><token>a-long-enough-token</token>");
  restart();
  std::ofstream(folder / "t - Copy.xml") << trigger_xml("manual");
  EXPECT_EQ(restart()->start_triggers().get("t").kind, "webhook");
  std::filesystem::remove(folder / "t - Copy.xml");
  std::ofstream(folder / "t.xml") << "<trigger>";
  const auto engine = restart();
  EXPECT_EQ(engine->start_triggers().get("t").state, State::error);
  EXPECT_EQ(engine->start_triggers().receive({.target = "/connectors/t"}).status, 503);
}

TEST_F(Nodes, ARestartWithABrokenFileForgetsNoMissedFiring) {
  const std::string good =
      trigger_xml("time", "<processid>p</processid><timezone>UTC</timezone><crontabentry>@hourly</crontabentry>");
  const auto run = [&](const std::string& file, Duration later, const auto& is_done) {
    std::ofstream(folder / "t.xml") << file;
    TestEngine engine({.database = database.location()});
    engine.advance(later);
    engine.start_triggers().watch(folder.path());
    engine.start_triggers().start();
    EXPECT_TRUE(eventually([&] { return is_done(engine.start_triggers()); }));
  };
  run(good, {}, [](StartTriggers& triggers) { return triggers.get("t").next_time.has_value(); });
  run("<trigger>", 90min, [](StartTriggers& triggers) { return triggers.get("t").state == State::error; });
  run(good, 100min, [](StartTriggers& triggers) { return triggers.requests().count() == 1; });
}

TEST_F(Nodes, OneThatHasLostATriggerCannotChangeWhatItRemembers) {
  std::atomic<bool> has_tried = false;
  Engine engine({.database = database.location(), .executor = {.poll_interval = 5ms}});
  engine.start_triggers().add_kind(Scripted::kind([&](TriggerContext& context) {
    context.save_checkpoint("in time");
    persistence::Database({database.location()}).write([](persistence::Connection& connection) {
      connection.execute("INSERT INTO node VALUES (-1, 'next', ?1)", {connection.now() + 1h});
      connection.execute("UPDATE start_trigger SET owner = -1");
    });
    EXPECT_THROW(context.save_checkpoint("too late"), TriggerStopped);
    EXPECT_THROW(context.forget({"a"}), TriggerStopped);
    EXPECT_THROW(context.submitter().submit({.id = "a"}), TriggerStopped);
    EXPECT_EQ(context.checkpoint(), "in time");
    has_tried = true;
    context.sleep_for(1h);
  }));
  engine.repository().deploy({{"p.bpmn", model(line(receive("wait"), {"wait"}))}, {"t.xml", trigger_xml("scripted")}});
  engine.start_triggers().start();
  EXPECT_TRUE(eventually([&] { return has_tried.load(); }));
}

TEST_F(Nodes, OneAtATimePollsAndAnotherTakesOverWhereItLeftOff) {
  std::array<std::atomic<int>, 2> polls{};
  std::vector<std::unique_ptr<Engine>> nodes;
  for (auto& count : polls) {
    Engine& engine = *nodes.emplace_back(std::make_unique<Engine>(
        Options{.database = database.location(), .executor = {.lease = 2min, .poll_interval = 5ms}}));
    engine.start_triggers().add_kind(Scripted::kind([&count](TriggerContext& context) {
      submits(20)(context);
      ++count;
    }));
    engine.start_triggers().start();
  }
  nodes[0]->repository().deploy(
      {{"p.bpmn", model(line(receive("wait"), {"wait"}))}, {"t.xml", trigger_xml("scripted")}});
  ASSERT_TRUE(eventually([&] { return polls[0] + polls[1] > 10; }));
  const std::size_t idle = polls[0] == 0 ? 0 : 1;
  EXPECT_EQ(polls.at(idle), 0);
  nodes[1 - idle].reset();
  ASSERT_TRUE(eventually([&] { return polls.at(idle) > 2; }));
  EXPECT_EQ(nodes[idle]->runtime().instances().count(), 20);

  // An engine that runs no trigger controls them too.
  Engine({.database = database.location()}).start_triggers().pause("t");
  EXPECT_EQ(nodes[idle]->start_triggers().get("t").state, State::paused);
}

}  // namespace
}  // namespace sluice::test
