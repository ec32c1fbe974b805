// Nodes that are all well, and share the work.
#include "cluster.hpp"
#include "faketime.hpp"

namespace sluice::test {
namespace {

using PostgresqlNodes = ClusterTest;

constexpr const char* messages = "runtime/messages";

std::string message_for(const std::string& key, const std::string& lifetime = "PT1H") {
  return fmt::format(R"({{"messageName":"paid","businessKey":"{}","timeToLive":"{}"}})", key, lifetime);
}

/// Waits for the message "paid" before it calls out, and again afterwards.
std::string paid_then_call() {
  const std::string wait =
      R"(<intermediateCatchEvent id="wait"><messageEventDefinition messageRef="m"/></intermediateCatchEvent>)";
  const std::string again = R"(<receiveTask id="again" messageRef="m"/>)";
  return definitions_xml(R"(<message id="m" name="paid"/>)" +
                         process(line(wait + call_task() + again, {"wait", "call", "again"})));
}

TEST_F(PostgresqlNodes, StartOnOneJobOnAnotherEarlyCallbackToAThird) {
  constexpr int clients = 8;
  constexpr int count = 1000;
  nodes[0].flags = nodes[2].flags = {"--no-executor"};
  outside.work = [&](const Outside::Call& call) {
    EXPECT_EQ(call.node, 1);
    const std::string path = call.callback_url.substr(call.callback_url.find("callbacks/"));
    EXPECT_EQ(expect(200, HttpClient(nodes[2].base).post(path, R"({"status":"ok"})"))["repeat"], false);
  };
  serve(one_call(R"(flowable:triggerable="true")"));
  at_once(clients, [&](int first) {
    HttpClient http = client(0);
    for (int i = first; i < count; i += clients) expect(201, start_once(http, std::to_string(i)));
  });
  expect_all_to_finish(0, count);
  expect_one_call_each(count);
}

TEST_F(PostgresqlNodes, AJobOfThreeLeasesRunsOnce) {
  outside.work = [](const auto&) { std::this_thread::sleep_for(6s); };
  serve(one_call(), "executor.lease = 2");
  for (int node = 0; node < node_count; ++node) start(node, std::to_string(node));
  expect_all_to_finish(0, node_count);
  expect_one_call_each(node_count);
}

TEST_F(PostgresqlNodes, SlowJobsSpreadOverSingleWorkers) {
  constexpr int count = 100;
  outside.work = [](const auto&) { std::this_thread::sleep_for(100ms); };
  serve(one_call(), "executor.max_threads = 1");
  outside.hold([](const auto&) { return true; });
  for (int i = 0; i < count; ++i) start(0, std::to_string(i));
  outside.hold(nullptr);
  expect_all_to_finish(0, count);
  expect_one_call_each(count);
  for (int node = 0; node < node_count; ++node) {
    EXPECT_GE(outside.calls([&](const auto& call) { return call.node == node; }).size(), 10) << node;
  }
}

TEST_F(PostgresqlNodes, ATimerStartFiresOnceForAll) {
  serve(model(R"(<startEvent id="start"><timerEventDefinition><timeCycle>R3/PT1S</timeCycle></timerEventDefinition>
                 </startEvent><endEvent id="end"/>)" +
              flow("start", "end")));
  expect_all_to_finish(0, 3);
}

TEST_F(PostgresqlNodes, AMessageThatRacesItsSubscriptionIsDeliveredOnce) {
  constexpr int count = 150;
  serve(paid_then_call());
  std::array http{client(0), client(1), client(2)};
  for (int i = 0; i < count; ++i) {
    at_once(2, [&, key = std::to_string(i)](int side) {
      HttpClient& own = http.at((i + side) % node_count);
      const HttpReply reply = side == 0 ? start_once(own, key) : own.post(messages, message_for(key));
      EXPECT_LT(reply.status, 300) << reply.body;
    });
  }
  // A second delivery would take an instance past its second wait.
  EXPECT_TRUE(eventually([&] { return total(2, "runtime/executions?activityId=again") == count; }));
  EXPECT_EQ(total(2, messages), 0);
  EXPECT_EQ(finished(2), 0);
  expect_one_call_each(count);
}

TEST_F(PostgresqlNodes, MessagesWaitForASubscriberOnAnotherNode) {
  serve(paid_then_call());
  for (const int node : {0, 1}) expect(202, client(node).post(messages, message_for("a")));
  nodes[0].process->stop(SIGKILL);
  start(2, "a");
  expect_all_to_finish(1, 1);
  EXPECT_EQ(total(1, messages), 0);
}

TEST_F(PostgresqlNodes, TriggersIntoOneJoinGiveNoError) {
  constexpr int count = 100;
  serve(model(
      line(R"(<parallelGateway id="fork"/><receiveTask id="a"/><receiveTask id="b"/><parallelGateway id="join"/>)" +
               call_task(),
           {"fork", "a", "join", "call"}) +
      path({"fork", "b", "join"})));
  std::array http{client(0), client(1)};
  for (int i = 0; i < count; ++i) {
    const std::string waits = "runtime/executions?processInstanceId=" + start(2, std::to_string(i)) + "&activityId=";
    const std::array ids{get(2, waits + "a")["data"].items().at(0)["id"].text(),
                         get(2, waits + "b")["data"].items().at(0)["id"].text()};
    at_once(2, [&](int side) {
      const HttpReply reply = http.at(side).put("runtime/executions/" + ids.at(side), R"({"action":"trigger"})");
      EXPECT_LT(reply.status, 300) << reply.body;
    });
  }
  expect_all_to_finish(2, count);
  expect_one_call_each(count);
}

TEST_F(PostgresqlNodes, OneKeyAtAllNodesStartsOneInstance) {
  constexpr int count = 50;
  serve(one_call());
  std::set<std::string> distinct;
  for (int i = 0; i < count; ++i) {
    std::array<std::string, node_count> ids;
    at_once(node_count, [&](int node) { ids.at(node) = start(node, std::to_string(i)); });
    EXPECT_THAT(ids, testing::Each(ids[0]));
    distinct.insert(ids[0]);
  }
  EXPECT_EQ(distinct.size(), count);
  expect(422, client(1).send("POST", instances, R"({"processDefinitionKey":"p"})", {"Idempotency-Key: 0"}));
  expect_all_to_finish(0, count);
}

TEST_F(PostgresqlNodes, StartingTogetherMigratesAndDeploysOnce) {
  serve(one_call());
  EXPECT_EQ(ask("SELECT count(*) FROM sluice.format"), "1");
  for (int node = 0; node < node_count; ++node) EXPECT_EQ(total(node, "repository/process-definitions"), 1);

  expect(201, client(0).upload("repository/deployments", "p.bpmn", model(line(R"(<task id="t"/>)", {"t"}))));
  for (int node = 0; node < node_count; ++node) start(node, std::to_string(node));
  EXPECT_EQ(finished(0), node_count);
  expect_one_call_each(0);
}

/// The first node's clock is a minute slow, and the last one's a minute fast.
class PostgresqlClocks : public ClusterTest {
 protected:
  void serve_askew(const std::string& xml, const std::string& settings = {}) {
    for (const int node : {0, 2}) {
      Words& environment = nodes.at(node).environment;
      environment.push_back(fmt::format("FAKETIME={:+}", 60 * (node - 1)));
      environment = with_faketime(environment);
    }
    serve(xml, settings);
    ASSERT_GT(own_time(1) - own_time(0), 40s);
    ASSERT_GT(own_time(2) - own_time(1), 40s);
  }

  /// Of the node's first line in its log.
  Time own_time(int node) const {
    const std::string log = nodes.at(node).process->err();
    return parse_time(Json::parse(log.substr(0, log.find('\n')))["time"].text());
  }
};

TEST_F(PostgresqlClocks, TimersAreNeitherEarlyNorAMinuteLate) {
  const std::string timer = R"(<intermediateCatchEvent id="wait"><timerEventDefinition><timeDuration>PT2S</timeDuration>
                               </timerEventDefinition></intermediateCatchEvent>)";
  std::array<std::atomic<Clock::time_point>, node_count> started;
  outside.work = [&](const Outside::Call& call) {
    const Clock::duration waited = Clock::now() - started.at(std::stoi(call.business_key)).load();
    EXPECT_GT(waited, 1900ms);
    EXPECT_LT(waited, 30s);
  };
  serve_askew(model(line(timer + call_task(), {"wait", "call"})));
  for (int node = 0; node < node_count; ++node) {
    started.at(node) = Clock::now();
    start(node, std::to_string(node));
  }
  expect_all_to_finish(1, node_count);
  expect_one_call_each(node_count);
}

TEST_F(PostgresqlClocks, ALiveLeaseIsKeptAndADeadOneEnds) {
  outside.hold([](const auto&) { return true; });
  serve_askew(one_call(), "executor.lease = 2");
  for (int node = 0; node < node_count; ++node) start(node, std::to_string(node));
  ASSERT_TRUE(eventually([&] { return outside.calls().size() >= node_count; }));
  std::this_thread::sleep_for(4s);
  expect_one_call_each(node_count);

  for (const int node : {1, 2}) nodes.at(node).process->stop(SIGKILL);
  outside.hold(nullptr);
  EXPECT_TRUE(eventually([&] { return finished(0) == node_count; }, 30s));
}

TEST_F(PostgresqlClocks, KeysAndMessagesLastAsLongOnEveryNode) {
  serve_askew(paid_then_call(), "retention.idempotency_keys = 5");
  expect(202, client(0).post(messages, message_for("b", "PT45S")));
  start(2, "b");
  EXPECT_TRUE(eventually([&] { return outside.calls().size() == 1; }));

  const auto began = Clock::now();
  const std::array ids{start(0, "slow"), start(2, "fast")};
  const auto lifetime_of = [&](int asked, const std::string& key, const std::string& id) {
    EXPECT_TRUE(eventually([&] { return start(asked, key) != id; }, 30s)) << key;
    return Clock::now() - began;
  };
  at_once(2,
          [&](int i) { EXPECT_GT(i == 0 ? lifetime_of(2, "slow", ids[0]) : lifetime_of(0, "fast", ids[1]), 4900ms); });
}

}  // namespace
}  // namespace sluice::test
