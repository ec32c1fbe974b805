// Messages that find their subscriber, or wait for it.
#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {
namespace {

using Outcome = MessageResult::Outcome;

class Correlation : public Scenario {
 protected:
  Correlation() {
    engine.handlers().add("note", [this](Task& task) {
      if (is_broken) throw std::runtime_error("out of order");
      seen.push_back(task.get<int>("n"));
    });
  }

  /// Waits at "gate", and then notes each message "paid".
  void deploy_loop() {
    engine.deploy(declared(node("startEvent", "start") + receive("gate") + catches("catch", on("message", "m")) +
                           service("note") + path({"start", "gate", "catch", "note", "catch"})));
  }
  Id open(const std::string& key, const Variables& variables = {}) {
    const Id id = runtime.start("p", {.business_key = key, .variables = variables}).id;
    runtime.trigger(Wait{.process_instance_id = id});
    return id;
  }
  MessageResult send(int n, Recipient to = {"A"}, std::optional<Duration> time_to_live = 1h) {
    return messages.send({.name = "paid", .to = std::move(to), .variables = {{"n", n}}, .time_to_live = time_to_live});
  }
  MessageResult start_or_send(int n) {
    return messages.send({.name = "paid", .to = {"A"}, .variables = {{"n", n}}, .start_if_absent = true});
  }

  sluice::Messages& messages = engine.messages();
  std::vector<int> seen;
  bool is_broken = false;
};

TEST_F(Correlation, EqualNumbersMatchHoweverTheyAreWritten) {
  deploy_loop();
  const std::pair<Value, Value> twins[] = {{10'000'000, 1e7},
                                           {2.5e12, std::int64_t{2'500'000'000'000}},
                                           {Value::decimal("0.00010"), 1e-4},
                                           {Value::decimal("1E+3"), 1000},
                                           {0, -0.0}};
  for (const auto& [stored, sent] : twins) {
    const Id id = open("", {{"order", stored}});
    EXPECT_EQ(send(1, {.correlation = {{"order", sent}}}, {}).process_instance_id, id) << sent.to_string();
  }
  EXPECT_THROW(send(2, {.correlation = {{"order", 1e8}}}, {}), NotFound);
}

TEST_F(Correlation, FindsItsInstanceByKeyIdOrVariables) {
  deploy_loop();
  const Id a = open("A", {{"order", 7}, {"shop", "x"}});
  const Id b = open("B", {{"order", std::int64_t{8}}, {"shop", "x"}});
  EXPECT_EQ(send(1, {"B"}).process_instance_id, b);
  EXPECT_EQ(send(2, {.process_instance_id = a}).process_instance_id, a);
  EXPECT_EQ(send(3, {.correlation = {{"order", 8.0}, {"shop", "x"}}}).process_instance_id, b);
  EXPECT_THAT(refusal<Conflict>([&] { send(4, {.correlation = {{"shop", "x"}}}); }), HasSubstr(a + ", " + b));
  EXPECT_THAT(refusal<NotFound>([&] { send(5, {.correlation = {{"order", "8"}}}, {}); }),
              HasSubstr("of order (string); give it a time to live"));
  EXPECT_THROW(send(6, {.business_key = "A", .process_key = "other"}), NotFound);
  EXPECT_THROW(send(7, {.process_instance_id = "999999"}), NotFound);
  EXPECT_THROW(send(8, {.process_key = "p"}), InvalidArgument);
  EXPECT_THAT(seen, ElementsAre(1, 2, 3));
  EXPECT_EQ(messages.buffered().count(), 0);
}

TEST_F(Correlation, FollowsAVariableThatChangesOrIsLarge) {
  deploy_loop();
  const std::string large(5000, 'x');
  const Id before = open("A", {{"order", large + "a"}});
  EXPECT_EQ(send(1, {.correlation = {{"order", large + "a"}}}).process_instance_id, before);
  const Id after = open("B", {{"order", large + "b"}});
  EXPECT_EQ(send(2, {.correlation = {{"order", large + "b"}}}).process_instance_id, after);
  runtime.set_variables(before, {{"order", Value::decimal("7.0")}});
  EXPECT_EQ(send(3, {.correlation = {{"order", 7}}}).process_instance_id, before);
  EXPECT_THROW(send(4, {.correlation = {{"order", large + "a"}}}, {}), NotFound);
}

TEST_F(Correlation, EarlyOnesWaitInOrderAndArriveOnce) {
  deploy_loop();
  EXPECT_EQ(send(1).outcome, Outcome::buffered);
  for (int n = 100; n < 130; ++n) send(n, {.correlation = {{"order", n}}});
  send(2, {.correlation = {{"order", 7}}});
  send(3);
  send(9, {"B"});
  open("A", {{"order", 7}});
  EXPECT_THAT(seen, ElementsAre(1, 2, 3));
  open("A", {{"order", 7}});
  engine.advance(1min);
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre(1, 2, 3));
  EXPECT_EQ(messages.buffered().count(), 31);
}

TEST_F(Correlation, ALongQueueIsFinishedByTheExecutor) {
  deploy_loop();
  for (int n = 0; n < 1200; ++n) send(n);
  open("A");
  engine.advance(1min);
  engine.run_jobs();
  EXPECT_EQ(seen.size(), 1200);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
}

TEST_F(Correlation, AnExpiredOneIsListedAndThenForgotten) {
  deploy_loop();
  const Id id = send(1).message_id;
  EXPECT_EQ(messages.buffered().where("expired", false).single().variables.at("n"), Value(1));
  engine.advance(1h);
  open("A");
  engine.run_jobs();
  EXPECT_THAT(seen, IsEmpty());
  EXPECT_EQ(messages.buffered().where("expired", true).business_key("A").single().id, id);
  engine.advance(std::chrono::days(7));
  engine.run_jobs();
  EXPECT_EQ(messages.buffered().count(), 0);
}

TEST_F(Correlation, OneWhoseDeliveryFailsStaysAndIsNotOvertaken) {
  deploy_loop();
  send(1);
  is_broken = true;
  open("A");
  EXPECT_THAT(messages.buffered().single().error, HasSubstr("out of order"));
  is_broken = false;
  EXPECT_EQ(send(2).outcome, Outcome::buffered);
  EXPECT_THAT(refusal<Conflict>([&] { send(3, {"A"}, {}); }), HasSubstr("ahead of it"));
  engine.advance(1min);
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre(1, 2));
}

TEST_F(Correlation, OneThatHasFailedGoesToALaterSubscriber) {
  deploy_loop();
  send(1);
  is_broken = true;
  runtime.delete_instance(open("A"));
  is_broken = false;
  engine.advance(1min);
  engine.run_jobs();
  open("A");
  send(2);
  EXPECT_THAT(seen, ElementsAre(1, 2));
}

TEST_F(Correlation, DiscardingOneThatFailsLetsTheNextThrough) {
  deploy_loop();
  const Id first = send(1).message_id;
  send(2);
  is_broken = true;
  open("A");
  is_broken = false;
  messages.discard(first);
  EXPECT_THROW(messages.discard(first), NotFound);
  engine.advance(6s);
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre(2));
}

TEST_F(Correlation, ANewOneWhoseDeliveryFailsIsRefused) {
  deploy_loop();
  open("A");
  is_broken = true;
  EXPECT_THROW(send(1), HandlerFailed);
  EXPECT_EQ(messages.buffered().count(), 0);
}

TEST_F(Correlation, WaitsForAnActivationOrANewBusinessKey) {
  deploy_loop();
  const Id id = open("A");
  runtime.suspend(id);
  EXPECT_THAT(refusal<Conflict>([&] { send(0, {"A"}, {}); }), HasSubstr("suspended"));
  send(1);
  send(2, {"B"});
  runtime.activate(id);
  EXPECT_THAT(seen, ElementsAre(1));
  runtime.update_instance(id, {.business_key = "B"});
  EXPECT_THAT(seen, ElementsAre(1, 2));
}

TEST_F(Correlation, AStartsAnswerShowsWhatItsMailDid) {
  engine.deploy(declared(line(catches("catch", on("message", "m")), {"catch"})));
  send(1);
  const auto started = runtime.start("p", {.business_key = "A", .return_variables = true});
  EXPECT_TRUE(started.ended());
  EXPECT_EQ(started.variables.at("n"), Value(1));
}

TEST_F(Correlation, OneThatMayStartWaitsForTheRunningInstanceToEnd) {
  EXPECT_THAT(refusal<NotFound>([&] { start_or_send(0); }), HasSubstr("no deployed process"));
  engine.deploy(declared(node("startEvent", "start", on("message", "m")) + service("note") + receive("gate") +
                         path({"start", "note", "gate"})));
  EXPECT_EQ(start_or_send(1).outcome, Outcome::started);
  EXPECT_EQ(start_or_send(2).outcome, Outcome::buffered);
  start_or_send(3);
  engine.advance(1min);
  engine.run_jobs();
  trigger("gate");
  engine.run_jobs();
  EXPECT_THAT(seen, ElementsAre(1, 2));
  trigger("gate");
  EXPECT_EQ(start_or_send(4).outcome, Outcome::buffered);
  EXPECT_THAT(seen, ElementsAre(1, 2, 3));
  EXPECT_EQ(runtime.instances().count(), 1);
}

}  // namespace
}  // namespace sluice::test
