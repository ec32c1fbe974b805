// Messages, signals, and what `instance show` says of events.
#include "command_test.hpp"

namespace sluice::test {
namespace {

std::string catching(const std::string& id, const std::string& kind, const std::string& name) {
  return "<intermediateCatchEvent id='" + id + "'><" + kind + "EventDefinition " + kind + "Ref='" + name +
         "'/></intermediateCatchEvent>";
}

class Events : public CommandTest {
 protected:
  /// Starts on the message "ordered", waits for the message "paid" and then for the signal "go".
  void SetUp() override {
    deploy(definitions_xml(
        "<message id='ordered' name='ordered'/><message id='paid' name='paid'/><signal id='go' name='go'/>" +
        process("<startEvent id='start'><messageEventDefinition messageRef='ordered'/></startEvent>" +
                catching("payment", "message", "paid") + catching("release", "signal", "go") + "<endEvent id='end'/>" +
                path({"start", "payment", "release", "end"}))));
  }

  Id order(const std::string& key) const { return start({"--message", "ordered", "--business-key", key}); }
  Words awaited(const Id& instance) const { return column(show(instance)["subscriptions"], "name"); }
};

TEST_F(Events, StartTakesAKeyOrAMessage) {
  EXPECT_THAT(awaited(order("A")), ElementsAre("paid"));
  expect_failure(run({"start"}), 2, "--message");
  expect_failure(run({"start", "p", "--message", "ordered"}), 2, "--message");
  expect_failure(run({"start", "--message", "unknown"}), 3, "unknown");
}

TEST_F(Events, AMessageFindsItsExecutionByIdInstanceOrBusinessKey) {
  const Words ids{order("A"), order("B"), order("C"), order("D")};
  const Id execution = column(show(ids[0])["subscriptions"], "executionId").at(0);
  EXPECT_EQ(json({"message", "paid", execution})["execution"]["activityId"], "release");
  EXPECT_THAT(run({"message", "paid", "--instance", ids[1]}).out, HasSubstr("now waits at release"));
  json({"message", "paid", "--business-key", "C", "--var", "amount:=5"});

  for (const Id& id : {ids[0], ids[1], ids[2]}) EXPECT_THAT(awaited(id), ElementsAre("go"));
  EXPECT_THAT(column(show(ids[2])["variables"], "value"), ElementsAre("5"));
  EXPECT_THAT(awaited(ids[3]), ElementsAre("paid"));
}

TEST_F(Events, AMessageWithoutExactlyOneReceiverListsTheCandidates) {
  const Words ids{order("A"), order("A")};
  for (const Id& id : ids) {
    const Id execution = column(show(id)["subscriptions"], "executionId").at(0);
    expect_failure(run({"message", "paid", "--business-key", "A"}), 1, "execution " + execution);
    expect_failure(run({"message", "piad", execution}), 1, "but for the message 'paid'");
  }
  expect_failure(run({"message", "piad", "--instance", ids[0]}), 3, "'paid' at payment");
  expect_failure(run({"message", "ordered", "--business-key", "B"}), 3, "no such instance");
  expect_failure(run({"message", "paid"}), 2, "--business-key");
  for (const Id& id : ids) EXPECT_THAT(awaited(id), ElementsAre("paid"));
}

TEST_F(Events, ABadCorrelationIsNamedByItsOption) {
  expect_failure(run({"message", "send", "paid", "--correlate", "parcel"}), 2,
                 "--correlate parcel: a name and a value");
}

TEST_F(Events, ASignalReachesEveryListener) {
  const Words ids{order("A"), order("B"), order("C")};
  for (const char* key : {"A", "B"}) json({"message", "paid", "--business-key", key});
  json({"signal", "go", "--var", "by=ops"});
  for (const Id& id : {ids[0], ids[1]}) EXPECT_EQ(show(id)["state"], "completed");
  EXPECT_THAT(column(show(ids[0])["variables"], "value"), ElementsAre("ops"));

  json({"message", "paid", "--business-key", "C"});
  json({"signal", "go", "--async"});
  EXPECT_EQ(show(ids[2])["state"], "running");
  Engine({.database = db_}).executor().run_due_jobs();
  EXPECT_EQ(show(ids[2])["state"], "completed");
}

TEST_F(Events, ShowListsTimersApartFromOtherJobs) {
  deploy(model(line(R"(<serviceTask id="call" flowable:async="true" flowable:triggerable="true" flowable:class="work"/>
      <boundaryEvent id="late" attachedToRef="call">
        <timerEventDefinition><timeDate>2999-01-01T00:00:00Z</timeDate></timerEventDefinition>
      </boundaryEvent>)" +
                        flow("late", "end"),
                    {"call"}),
               "q"));
  const Json shown = show(start({"q"}));
  EXPECT_THAT(column(shown["timers"], "due"), ElementsAre("2999-01-01T00:00:00.000Z"));
  EXPECT_THAT(column(shown["jobs"], "activityId"), ElementsAre("call"));
}

using MessageCommands = CommandTest;

TEST_F(MessageCommands, SendListAndDelete) {
  deploy(definitions_xml(
      "<message id='paid' name='paid'/>" +
      process(
          line("<intermediateCatchEvent id='a'><messageEventDefinition messageRef='paid'/></intermediateCatchEvent>",
               {"a"}))));
  expect_failure(run({"message", "send", "paid", "--business-key", "A"}), 3, "paid");
  expect_failure(run({"message", "send", "paid", "--ttl", "soon"}), 2, "--ttl");
  EXPECT_EQ(json({"message", "send", "paid", "--business-key", "A", "--ttl", "PT1H"})["outcome"], "buffered");
  const Id other = json({"message", "send", "paid", "--business-key", "B", "--ttl", "PT1H"})["messageId"].text();
  EXPECT_THAT(column(json({"message", "list", "--state", "waiting"})["data"], "businessKey"), ElementsAre("A", "B"));
  expect_failure(run({"message", "delete", other, "999"}), 3, "999");
  EXPECT_EQ(json({"message", "delete", other})["count"], 1);
  EXPECT_THAT(column(json({"message", "list", "--name", "paid"})["data"], "businessKey"), ElementsAre("A"));

  const Id instance = start({"p", "--var", "order:=7"});
  EXPECT_EQ(json({"message", "send", "paid", "--correlate", "order:=7"})["processInstanceId"], instance);
  EXPECT_EQ(show(instance)["state"], "completed");
}

}  // namespace
}  // namespace sluice::test
