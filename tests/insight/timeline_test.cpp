// An instance's timeline in pages, and its path.
#include <set>

#include "stored.hpp"

namespace sluice::test {
namespace {

using Texts = std::vector<std::string>;

Texts lines(const std::vector<HistoryEvent>& events) {
  Texts all;
  for (const HistoryEvent& event : events) all.push_back(event.activity_id + ' ' + event.what);
  return all;
}

class Timelines : public Stored {
 protected:
  /// Its steps have no event, one or several, and share their rows with those of a called instance.
  void SetUp() override {
    engine.deploy(declared(
        branches(receive("a") + node("task", "b") + flow("a", "b") + receive("c") + receive("d") +
                     boundary("late", "d", timer("P1D")) + node("callActivity", "down", "", "calledElement='child'"),
                 {"a", "c", "d", "down"}),
        process(node("startEvent", "begin") + receive("one") + receive("two") + path({"begin", "one", "two"}),
                "child")));
    id = start();
    child = runtime.instances().process_key("child").single().id;
    trigger(child, "one");
    trigger(id, "a");
  }

  Id id, child;
};

TEST_F(Timelines, HaveEachInstancesOwnEventsAndThenItsWaits) {
  EXPECT_THAT(lines(insight.timeline(child).list()),
              ElementsAre("begin completed", "one triggered", "one completed", "two waiting"));
  const Texts own = lines(insight.timeline(id).order_by("time", Order::descending).list(5));
  EXPECT_THAT(own, ElementsAre("d waiting", "c waiting", "b completed", "a completed", "a triggered"));
}

TEST_F(Timelines, HaveEachWaitWhereItBegan) {
  engine.advance(1s);
  trigger(id, "c");
  const auto whole = insight.timeline(id).list();
  EXPECT_TRUE(std::ranges::is_sorted(whole, {}, &HistoryEvent::time));
  EXPECT_THAT(lines(insight.timeline(id).order_by("time", Order::descending).list(4)),
              ElementsAre("c completed", "c triggered", "d waiting", "b completed"));
}

TEST_F(Timelines, EveryPageIsItsPartOfTheWhole) {
  engine.advance(1s);
  engine.repairs().move(id, {"c"}, {"a"});
  engine.advance(1s);
  engine.repairs().set_variables(id, {{"v", 1}});
  Texts whole = lines(engine.history().timeline(id));
  const std::int64_t total = std::ssize(whole);
  ASSERT_GT(total, 5);
  for (const Order order : {Order::ascending, Order::descending}) {
    for (std::int64_t first = 0; first <= total + 1; ++first) {
      for (const std::int64_t size : {std::int64_t{0}, std::int64_t{1}, std::int64_t{3}, INT64_MAX}) {
        const auto page = insight.timeline(id).order_by("", order).page(first, size);
        const auto from = whole.begin() + std::min(first, total);
        EXPECT_EQ(lines(page.records), Texts(from, from + std::min(size, whole.end() - from))) << first << ' ' << size;
        EXPECT_EQ(page.total, total);
      }
    }
    std::ranges::reverse(whole);
  }
}

TEST_F(Timelines, RefuseWhatTheyCannotDo) {
  EXPECT_THROW(insight.timeline("999999"), NotFound);
  EXPECT_THROW(insight.path("x"), NotFound);
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.timeline(id).activity_id("a").list(); }), HasSubstr("activityId"));
  EXPECT_THROW(insight.timeline(id).order_by("event").list(), InvalidArgument);
  EXPECT_THROW(insight.timeline(id).page(-1, 1), InvalidArgument);
}

TEST_F(Timelines, ThePathHasWhatTheListOfActivitiesHasButEachOnce) {
  for (const Id& instance : {id, child}) {
    std::set<std::string> visited;
    for (const auto& each : engine.history().activities().process_instance_id(instance).list())
      visited.insert(each.activity_id);
    visited.erase("late");
    EXPECT_EQ(insight.path(instance), Texts(visited.begin(), visited.end()));
  }
  EXPECT_THAT(insight.path(id),
              AllOf(::testing::IsSupersetOf({"a", "a-b", "down"}), ::testing::Not(::testing::Contains("one"))));
}

}  // namespace
}  // namespace sluice::test
