// Dead letters that are requeued in bulk.
#include <future>
#include <thread>

#include "bulk.hpp"

namespace sluice::test {
namespace {

TEST_F(Bulk, RequeuesWhatTheFilterMatchesUnderOneAuditEntry) {
  kill(1040);
  const auto odd = management.jobs().where("errorContains", "odd");
  const BulkResult planned = repairs.retry(odd, {.dry_run = true});
  EXPECT_EQ(planned.matched, 520);
  EXPECT_EQ(dead().count(), 1040);

  std::vector<std::int64_t> progress;
  const BulkResult result = repairs.retry(odd, {.on_progress = [&](auto& so_far) { progress.push_back(so_far.done); }});
  EXPECT_THAT(progress, ElementsAre(520));
  EXPECT_EQ(result.ids, planned.ids);
  EXPECT_EQ(result.next, "");
  EXPECT_EQ(engine.run_jobs(), 520);
  EXPECT_EQ(dead().business_key("even").count(), 520);
  EXPECT_THAT(lines(repairs.audit()), ElementsAre("ada retry 520 dead letters"));
  EXPECT_EQ(repairs.audit().process_instance_id(instance).single().detail, "errorContains=odd");
  EXPECT_EQ(repairs.audit().process_instance_id(dead().list(1).at(0).process_instance_id).count(), 0);
  EXPECT_THAT(timeline("requeued"), ElementsAre("by ada"));
}

TEST_F(Bulk, TheDeadLettersOfOneInstanceFillSeveralCommits) {
  is_down = true;
  start(line(service("call", async + "flowable:exclusive='false'", times(600)), {"call"}));
  engine.run_jobs();
  std::vector<std::int64_t> progress;
  repairs.retry(dead(), {.on_progress = [&](auto& so_far) { progress.push_back(so_far.done); }});
  EXPECT_EQ(progress.front(), postgresql_url().empty() ? 256 : 128);
  EXPECT_EQ(progress.back(), 600);
}

TEST_F(Bulk, CostsAServerAFewRoundTripsForEachCommit) {
  kill(256);
  const std::int64_t before = management.counters().round_trips;
  EXPECT_EQ(repairs.retry(dead()).done, 256);
  EXPECT_LT(management.counters().round_trips - before, 40);
}

TEST_F(Bulk, AJobThatDiesAgainIsNotTakenTwice) {
  kill(520);
  is_down = true;
  EXPECT_EQ(repairs.retry(dead(), {.rate_per_second = 100'000, .on_progress = [&](auto&) { engine.run_jobs(); }}).done,
            520);
  EXPECT_EQ(keys.size(), 1040);

  std::vector<std::int64_t> matched;
  BulkOptions options{.limit = 200};
  do {
    const BulkResult result = repairs.retry(dead(), options);
    matched.push_back(result.matched);
    options.after = result.next;
    engine.run_jobs();
  } while (!options.after.empty());
  EXPECT_THAT(matched, ElementsAre(520, 320, 120));
  EXPECT_EQ(keys.size(), 1560);
}

TEST_F(Bulk, PassesOverWhatSomeoneElseHasRequeued) {
  kill(514);
  const BulkResult result =
      repairs.retry(dead(), {.rate_per_second = 100'000, .on_progress = [&](const BulkResult& so_far) {
                               if (so_far.done == 512) management.retry(dead().list().back().id);
                             }});
  EXPECT_EQ(result.done, 513);
  EXPECT_EQ(result.skipped, 1);
}

TEST_F(Bulk, KeepsToItsRateAndItsTime) {
  kill(6);
  const auto began = std::chrono::steady_clock::now();
  const BulkResult first = repairs.retry(dead(), {.rate_per_second = 20, .time_limit = 0s});
  EXPECT_EQ(first.done, 2);
  EXPECT_EQ(repairs.retry(dead(), {.rate_per_second = 20, .after = first.next}).done, 4);
  EXPECT_GE(std::chrono::steady_clock::now() - began, 200ms);
}

TEST_F(Bulk, SetsVariablesAndLeavesTheirConditionsToTheJob) {
  kill(2, event_scope("watch", when("${region == 'eu'}"), false));
  Texts seen;
  during_call = [&](Task& task) { seen.push_back(task.get<std::string>("region")); };
  repairs.retry(dead(), {.variables = {{"region", "eu"}}});
  EXPECT_THAT(waiting(), ElementsAre("call"));
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre("eu", "eu"));
  EXPECT_THAT(waiting(), ElementsAre("after_watch", "next"));
}

TEST_F(Bulk, RefusesBadOptionsBeforeItChangesAnything) {
  kill(1);
  for (const BulkOptions& bad :
       {BulkOptions{.rate_per_second = -1}, BulkOptions{.variables = {{"", 1}}}, BulkOptions{.cancel_instances = true},
        BulkOptions{.after = "x"}, BulkOptions{.limit = 0}}) {
    EXPECT_THROW(repairs.retry(dead(), bad), InvalidArgument);
  }
  EXPECT_THROW(repairs.retry(dead().where("colour", "red")), InvalidArgument);
  EXPECT_EQ(dead().count(), 1);
  EXPECT_EQ(repairs.audit().count(), 0);
}

TEST_F(Bulk, WaitsForABusyInstanceAfterTheOthers) {
  std::promise<void> entered;
  engine.handlers().add("hold", [&](Task&) {
    entered.set_value();
    while (dead().count() > 1) std::this_thread::sleep_for(1ms);
  });
  is_down = true;
  start(branches(service("call", async) + receive("r") + service("hold") + flow("r", "hold"), {"call", "r"}));
  runtime.start("p");
  engine.run_jobs();
  auto holder = std::async(std::launch::async, [&] { trigger("r"); });
  entered.get_future().wait();
  EXPECT_EQ(repairs.retry(dead()).done, 2);
  holder.get();
  EXPECT_THAT(lines(repairs.audit()), ElementsAre("ada retry 2 dead letters"));
}

// Only in memory, since it makes 40,000 commits.
using LargeRetry = Bulk;

TEST_F(LargeRetry, RunsAheadOfItsJobsButOfNoOthers) {
  is_down = true;
  start(line(service("call", async + "flowable:exclusive='false'", times(10'001)), {"call"}));
  engine.run_jobs();
  is_down = false;
  const auto ready = management.jobs().where("state", "ready");
  EXPECT_FALSE(repairs.retry(dead(), {.limit = 1}).due);
  EXPECT_EQ(ready.count(), 1);
  const Time began = engine.now();
  const BulkResult result = repairs.retry(dead());
  EXPECT_EQ(result.done, 10'000);
  EXPECT_EQ(result.due, began + 500ms);
  EXPECT_EQ(management.jobs().where("state", "scheduled").list(1).at(0).due, began + 500ms);

  start(line(service("call", async), {"call"}));
  EXPECT_EQ(engine.run_jobs(), 2);
  engine.advance(500ms);
  EXPECT_EQ(engine.run_jobs(), 10'000);
}

TEST_F(LargeRetry, ASlowOneGetsALongerHeadStartButNotForEver) {
  is_down = true;
  start(line(service("call", async + "flowable:exclusive='false'", times(10'000)), {"call"}));
  engine.run_jobs();
  const auto retry_at = [&](Duration per_thousand) {
    const Time began = engine.now();
    const auto pass_time = [&](const BulkResult& so_far) {
      engine.advance(began + (per_thousand * so_far.done / 1000) - engine.now());
    };
    return repairs.retry(dead(), {.on_progress = pass_time}).due.value() - began;
  };
  EXPECT_EQ(retry_at(1s), 12500ms);
  engine.advance(2500ms);
  engine.run_jobs();
  EXPECT_EQ(retry_at(4s), 30s);
}

}  // namespace
}  // namespace sluice::test
