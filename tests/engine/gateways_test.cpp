#include "reloading.hpp"

namespace sluice::test {
namespace {

using Gateways = Reloading;

const std::string split = node("inclusiveGateway", "split", "", "default='split-c'") + user("a") + user("b") +
                          user("c") + node("inclusiveGateway", "join") + flow("split", "a", "${n > 0}") +
                          flow("split", "b", "${n > 1}") + path({"split", "c", "join"}) + flow("a", "join") +
                          flow("b", "join") + then_user("join");

TEST_F(Gateways, AnInclusiveOneTakesEveryTrueFlowAndWaitsForJustThose) {
  start(branches(split, {"split"}), {{"n", 2}});
  complete("b");
  EXPECT_THAT(tasks(), ElementsAre("a"));
  complete("a");
  EXPECT_THAT(waiting(), ElementsAre("after_join"));
  start(branches(split, {"split"}), {{"n", 0}});
  complete("c");
  EXPECT_THAT(waiting(), ElementsAre("after_join"));
}

TEST_F(Gateways, AnInclusiveJoinGoesOnWhenWhatItWaitsForIsCancelled) {
  start(branches(split + boundary("t", "a", timer("PT1H")), {"split"}), {{"n", 2}});
  complete("b");
  pass(1h);
  EXPECT_THAT(tasks(), ElementsAre("after_join", "after_t"));
}

TEST_F(Gateways, NestedInclusiveJoinsOnACycleDoNotWaitForEachOther) {
  start(branches(node("task", "top") + user("a") + user("b") + user("c") + node("inclusiveGateway", "inner") +
                     node("inclusiveGateway", "outer") + user("d") + path({"top", "a", "inner", "outer", "d", "top"}) +
                     path({"top", "b", "inner"}) + path({"top", "c", "outer"}),
                 {"top"}));
  for (const char* task : {"c", "a", "b"}) complete(task);
  EXPECT_THAT(waiting(), ElementsAre("d"));
}

TEST_F(Gateways, EachInstanceOfASubProcessJoinsItsOwnTokens) {
  for (const char* kind : {"parallelGateway", "inclusiveGateway"}) {
    start(
        line(sub("scope", times(2) + user("a") + user("b") + node(kind, "join") + flow("a", "join") + flow("b", "join"),
                 {"a", "b"}),
             {"scope"}));
    for (const char* task : {"a", "a", "b"}) complete(task);
    EXPECT_THAT(waiting(), ElementsAre("b", "join"));
    complete("b");
    EXPECT_TRUE(record().ended());
  }
}

class EventGateways : public Reloading {
 protected:
  void start_race() {
    start(branches(node("eventBasedGateway", "g") + catches("t", timer("PT1H")) + catches("u", timer("PT2H")) +
                       catches("a", on("message", "m")) + receive("r") + flow("g", "u") + flow("g", "t") +
                       flow("g", "a") + flow("g", "r") + then_user("t") + then_user("u") + then_user("a") +
                       then_user("r"),
                   {"g"}));
  }
  void expect_only(const std::string& task) {
    EXPECT_THAT(waiting(), ElementsAre(task));
    EXPECT_EQ(management.jobs().count() + runtime.event_subscriptions().count(), 0);
  }
};

TEST_F(EventGateways, TheFirstEventWins) {
  start_race();
  message();
  expect_only("after_a");
  EXPECT_EQ(reason_at("t"), "event based gateway cancel");
  start_race();
  trigger("r");
  expect_only("after_r");
}

TEST_F(EventGateways, OfTwoOverdueTimersTheEarlierWins) {
  start_race();
  engine.advance(3h);
  management.execute(management.jobs().activity_id("u").single().id);
  expect_only("after_t");
}

}  // namespace
}  // namespace sluice::test
