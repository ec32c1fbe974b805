// The overview, the statistics of a definition, and what has waited or failed.
#include <algorithm>
#include <random>

#include "stored.hpp"

namespace sluice::test {
namespace {

using Figures = Stored;

std::vector<std::int64_t> counts(const Tallies& tallies) {
  return {tallies.running, tallies.waiting, tallies.retrying, tallies.dead_letters, tallies.user_tasks};
}

ActivityStatistics at(const DefinitionStatistics& statistics, const std::string& activity) {
  const auto found = std::ranges::find(statistics.activities, activity, &ActivityStatistics::activity_id);
  return found != statistics.activities.end() ? *found : ActivityStatistics();
}

TEST_F(Figures, FollowAnInstanceFromItsStartToItsEnd) {
  engine.deploy(every_wait());
  EXPECT_THAT(counts(insight.overview()), ElementsAre(0, 0, 0, 0, 0));
  EXPECT_FALSE(insight.overview().oldest_wait);
  const Id id = start();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 0, 0, 1));
  engine.run_jobs();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 1, 0, 1));
  engine.advance(1min);
  exhaust_jobs();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 0, 1, 1));
  EXPECT_THAT(findings(), IsEmpty());

  const DefinitionSummary summary = insight.definitions().where("key", "p").single();
  EXPECT_THAT(counts(summary), ElementsAre(1, 8, 0, 1, 1));
  const DefinitionStatistics statistics = insight.statistics(summary.definition.id);
  EXPECT_THAT(counts(statistics), ElementsAre(1, 8, 0, 1, 1));
  EXPECT_EQ(at(statistics, "fail").dead_letters, 1);
  EXPECT_EQ(at(statistics, "each").waiting, 2);
  EXPECT_EQ(at(statistics, "down").waiting, 0);
  EXPECT_EQ(at(statistics, "down").active, 1);
  EXPECT_EQ(at(statistics, "late").active, 0);

  runtime.delete_instance(id);
  EXPECT_THAT(counts(insight.overview()), ElementsAre(0, 0, 0, 0, 0));
  EXPECT_EQ(engine.history().instances().where("finished", true).count(), 2);
  engine.history().delete_instance(id);
  EXPECT_EQ(engine.history().instances().count(), 0);
  EXPECT_THROW(insight.statistics("p:9:999"), NotFound);
}

TEST_F(Figures, TheSeriesHasEachStartAndEndInItsBucket) {
  engine.deploy(model(line(receive("wait"), {"wait"})));
  const Id first = start();
  start();
  engine.advance(20min + 30s);
  trigger(first, "wait");
  engine.history().delete_instance(first);

  const Overview hour = insight.overview(1h);
  ASSERT_EQ(hour.series.size(), 60);
  EXPECT_EQ(hour.bucket, 1min);
  EXPECT_EQ(hour.series.back().time, engine.now() - 30s);
  for (std::size_t i = 0; i < 60; ++i) {
    EXPECT_EQ(hour.series[i].started, i == 39 ? 2 : 0) << i;
    EXPECT_EQ(hour.series[i].finished, i == 59 ? 1 : 0) << i;
  }
  const Overview month = insight.overview(24h * 30);
  EXPECT_EQ(month.series.size(), 120);
  EXPECT_EQ(month.series.back().started, 2);
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.overview(24h * 40); }), HasSubstr("31 days"));

  engine.advance(24h * 40);
  start();
  EXPECT_EQ(number("SELECT count(*) FROM flow"), 1);
}

TEST_F(Figures, TheTypicalTimeIsTheMedianOfCompletedVisits) {
  engine.deploy(model(line(receive("a") + receive("b"), {"a", "b"})));
  for (const Duration time : {Duration(1s), Duration(1h), Duration(7s)}) {
    const Id id = start();
    engine.advance(time);
    trigger(id, "a");
    engine.advance(1min);
    if (time == 1s) runtime.delete_instance(id);
  }
  const DefinitionStatistics statistics = insight.statistics(insight.definitions().single().definition.id);
  EXPECT_EQ(at(statistics, "a").typical, Duration(7s));
  EXPECT_EQ(at(statistics, "a").samples, 3);
  EXPECT_EQ(at(statistics, "b").typical, std::nullopt);
  EXPECT_EQ(at(statistics, "b").waiting, 2);
}

TEST_F(Figures, OldWaitsComeFirstAndSayWhetherTheyCanBeSentAgain) {
  engine.deploy(model(line(receive("wait") + service("call", triggerable), {"wait", "call"})));
  const Id first = start();
  engine.advance(1h);
  const Id second = start();
  engine.advance(1h);
  trigger(first, "wait");
  engine.advance(1min);

  const auto waits = insight.waits().list();
  ASSERT_EQ(waits.size(), 2);
  EXPECT_EQ(waits[0].process_instance_id, second);
  EXPECT_FALSE(waits[0].can_resend);
  EXPECT_TRUE(waits[1].can_resend);
  EXPECT_EQ(insight.overview().oldest_wait->id, waits[0].id);
  EXPECT_EQ(insight.waits().where("olderThan", "PT1H").single().id, waits[0].id);
  EXPECT_EQ(insight.waits().where("olderThan", "PT2H").count(), 0);
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.waits().where("olderThan", "soon").count(); }),
              HasSubstr("olderThan"));
}

TEST_F(Figures, DeadLettersOfAllVersionsAreGroupedByError) {
  for (const char* key : {"a", "odd", "b"}) {
    engine.deploy(model(line(service("fail", async), {"fail"})));
    start("p", {}, key);
  }
  exhaust_jobs();
  const auto groups = engine.management().group(engine.management().dead_letters());
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].count, 2);
  EXPECT_EQ(engine.management().dead_letters().where("exceptionMessage", groups[1].error).single().business_key, "odd");
}

TEST_F(Figures, ADefinitionsListHasTheTokensOfInstancesThatAnOlderOneCalled) {
  engine.deploy(model(line(receive("wait"), {"wait"})));
  engine.deploy(
      model(line(receive("first") + node("callActivity", "down", times(2001), "calledElement='p'"), {"first", "down"}),
            "caller"));
  const Id caller = start("caller");
  const Id later = start();
  trigger(caller, "first");
  engine.run_jobs();
  auto waits = runtime.executions().process_key("p").activity_id("wait");
  EXPECT_THAT(waits.list(1).at(0).process_instance_id, ::testing::StartsWith(caller + '-'));
  EXPECT_EQ(waits.order_by("id", Order::descending).list(1).at(0).process_instance_id, later);
}

TEST_F(Figures, DeadLettersAreCountedWhateverTheLengthOfTheirIdAndError) {
  std::minstd_rand random(1);
  // PostgreSQL compresses an index entry, and stores a NUL in four bytes.
  const auto noise = [&](std::size_t size, std::string_view letters) {
    std::string text(size, ' ');
    std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
    return text;
  };
  using namespace std::string_view_literals;
  const std::string id = noise(200, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const std::string error = noise(1990, "abcdefghijklmnopqrstuvwxyz0123456789\0\0\0\0\0\0\0\0"sv);
  engine.handlers().add(id,
                        [&](Task& task) { throw PermanentFailure(task.business_key() == "long" ? error : "short"); });
  engine.deploy(model(line(service(id, async), {id})));
  for (const char* key : {"long", "short", "long"}) start("p", {}, key);
  exhaust_jobs();

  const auto groups = insight.dead_letter_groups().list();
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].count, 2);
  EXPECT_EQ(groups[1].error, "short");
  EXPECT_EQ(engine.management().dead_letters().where("exceptionMessage", groups[0].error).count(), 2);
  EXPECT_EQ(engine.management().dead_letters().where("errorContains", "short").count(), 1);
}

TEST_F(Figures, AWaitHasItsOwnFailedJobAndNoOtherOfItsInstance) {
  engine.deploy(every_wait());
  start();
  engine.run_jobs();
  std::vector<std::string> failed;
  for (const OpenWait& wait : insight.waits().list()) {
    if (wait.failed_job) failed.push_back(wait.activity_id + ": " + wait.failed_job->error);
  }
  EXPECT_THAT(failed, ElementsAre("fail: no"));
}

}  // namespace
}  // namespace sluice::test
