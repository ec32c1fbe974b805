// History that is deleted once it is old enough.
#include "stored.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

class Retention : public Stored {
 protected:
  Retention() : Stored({.callback_base = "http://127.0.0.1/", .history_retention = 24h}) {}

  std::int64_t rows() {
    std::int64_t all = 0;
    for (const std::string table : {"instance", "history", "variable", "callback", "stray_trigger", "indexed_value"}) {
      all += number("SELECT count(*) FROM " + table);
    }
    return all;
  }
};

TEST_F(Retention, TakesEveryRowOfWhatEndedLongEnoughAgo) {
  insight.index_variable("large");
  std::string url;
  engine.handlers().add("ask", [&](Task& task) { url = task.callback_url(); });
  engine.deploy(every_wait());
  engine.deploy(model(line(service("ask", triggerable), {"ask"}), "asks"));
  const Id answered = start("asks", {{"large", std::string(999, 'x')}});
  engine.callbacks().deliver(ticket_in(url), {});
  const Id cancelled = start();
  engine.advance(2h);
  runtime.delete_instance(cancelled);

  engine.advance(22h - 1s);
  engine.run_jobs();
  EXPECT_EQ(engine.history().instances().count(), 3);
  engine.advance(2s);
  engine.run_jobs();
  EXPECT_FALSE(engine.history().instances().id(answered).find());
  EXPECT_EQ(engine.history().instances().count(), 2);
  engine.advance(2h);
  engine.run_jobs();
  EXPECT_EQ(rows(), 0);
}

TEST_F(Retention, SparesWhatRunsAndWhatThatHasCalled) {
  engine.deploy(every_wait());
  const Id id = start();
  runtime.trigger(runtime.executions().activity_id("inner").single().id);
  engine.advance(48h);
  engine.run_jobs();
  EXPECT_EQ(insight.prune_history(0s), 0);
  EXPECT_EQ(engine.history().instances().count(), 2);
  EXPECT_THAT(engine.history().timeline(id), ::testing::Not(IsEmpty()));
}

TEST_F(Retention, KeepsTheSizeLevelUnderSteadyLoad) {
  engine.deploy(model(line(node("task", "work"), {"work"})));
  std::vector<std::int64_t> sizes;
  for (int day = 0; day < 4; ++day) {
    for (int i = 0; i < 150; ++i) start("p", {{"note", std::string(200, 'x')}});
    engine.advance(13h);
    engine.run_jobs();
    sizes.push_back(rows());
  }
  EXPECT_THAT(sizes, ::testing::Each(300));
}

TEST_F(Retention, IsOffUnlessSetAndCanBeDoneByHand) {
  TestEngine keeper(located());
  const Id deployment = keeper.deploy(model(line(node("task", "work"), {"work"}))).deployment.id;
  for (int i = 0; i < 130; ++i) keeper.runtime().start("p");
  keeper.advance(1000h);
  const Id recent = keeper.runtime().start("p").id;
  keeper.run_jobs();
  EXPECT_EQ(keeper.insight().count_prunable(1h), 130);
  std::vector<std::int64_t> reports;
  EXPECT_EQ(keeper.insight().prune_history(1h, [&](std::int64_t done) { reports.push_back(done); }), 130);
  EXPECT_THAT(reports, ElementsAre(128, 130));
  EXPECT_EQ(keeper.history().instances().single().id, recent);
  EXPECT_THROW(keeper.insight().prune_history(-1h), InvalidArgument);

  keeper.repository().delete_deployment(deployment);
  EXPECT_EQ(number("SELECT count(*) FROM resource"), 1);
  keeper.insight().prune_history(0s);
  EXPECT_EQ(number("SELECT count(*) FROM resource"), 0);
}

}  // namespace
}  // namespace sluice::test
