// Outside systems that call at once, wait, or come back after a restart. Two engines stand for two processes.
#include <future>
#include <latch>
#include <set>

#include "elements.hpp"
#include "live.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

using Awaited = ProcessInstance::Awaited;

class Callers : public Live {
 protected:
  /// Runs `call` on `count` threads at once, half of them on each engine.
  void together(int count, const std::function<void(Engine&, int)>& call) {
    std::latch ready(count);
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i) {
      threads.push_back(std::async(std::launch::async, [&, i] {
        ready.arrive_and_wait();
        call(i % 2 == 0 ? a : b, i);
      }));
    }
    for (auto& thread : threads) thread.get();
  }
  void add_to_both(const std::string& name, const Handler& handler) {
    for (Engine* engine : {&a, &b}) engine->handlers().add(name, handler);
  }
  static std::string external_work() {
    return node("serviceTask", "work", "", "camunda:type='external' camunda:topic='t'");
  }
  void deploy_external() { deploy(a, model(line(external_work(), {"work"}))); }

  Engine& a = open({.callback_base = "https://flow.example/"});
  Engine& b = open();
};

TEST_F(Callers, TwinsWithOneKeyGetOneAnswerAlsoAfterARestart) {
  add_to_both("call", [&](Task&) { ++calls; });
  deploy(a, model(line(service("call"), {"call"})));
  std::vector<Id> ids(20);
  together(20, [&](Engine& engine, int i) { ids[i] = engine.runtime().start("p", {.idempotency_key = "k"}).id; });
  EXPECT_THAT(ids, ::testing::Each(open().runtime().start("p", {.idempotency_key = "k"}).id));
  EXPECT_EQ(calls, 1);
}

TEST_F(Callers, AUniqueBusinessKeyHasOneRunningInstance) {
  deploy(a, model(line(receive("wait"), {"wait"})));
  const StartOptions unique{.business_key = "A", .unique_business_key = true};
  std::atomic<int> refused = 0;
  together(20, [&](Engine& engine, int) {
    try {
      engine.runtime().start("p", unique);
    } catch (const Conflict&) {
      ++refused;
    }
  });
  EXPECT_EQ(refused, 19);
  a.runtime().trigger(Wait{.business_key = "A"});
  EXPECT_NO_THROW(b.runtime().start("p", unique));
}

TEST_F(Callers, TwentyFirstMessagesGiveOneInstanceAndTwentyDeliveries) {
  std::mutex mutex;
  std::multiset<int> seen;
  add_to_both("note", [&](Task& task) {
    const std::lock_guard lock(mutex);
    seen.insert(task.get<int>("n"));
  });
  deploy(a, declared(node("startEvent", "start", on("message", "m")) + service("note", async) +
                     catches("catch", on("message", "m")) + path({"start", "note", "catch", "note"})));
  a.executor().start();
  b.executor().start();
  for (int round = 0; round < 10; ++round) {
    together(20, [&](Engine& engine, int i) {
      engine.messages().send({.name = "paid",
                              .to = {std::to_string(round)},
                              .variables = {{"n", (round * 20) + i}},
                              .start_if_absent = true});
    });
  }
  EXPECT_TRUE(
      eventually([&] { return a.history().activities().activity_id("note").where("finished", true).count() == 200; }));
  a.executor().stop();
  b.executor().stop();
  EXPECT_EQ(a.history().instances().count(), 10);
  EXPECT_EQ(seen.size(), 200);
  EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), 200);
}

TEST_F(Callers, AMessageThatRacesItsSubscriptionNeedsNoExecutor) {
  deploy(a, declared(line(catches("catch", on("message", "m")), {"catch"})));
  for (int round = 0; round < 300; ++round) {
    const std::string key = std::to_string(round);
    together(2, [&](Engine& engine, int i) {
      if (i == 0) engine.runtime().start("p", {.business_key = key});
      if (i == 1) engine.messages().send({.name = "paid", .to = {key}, .time_to_live = 1h});
    });
  }
  EXPECT_EQ(finished(a), 300);
  EXPECT_EQ(a.messages().buffered().count(), 0);
}

TEST_F(Callers, OfManyIdenticalCallbacksOneIsTheFirst) {
  deploy(a, model(line(receive("x") + receive("y"), {"x", "y"})));
  a.runtime().start("p");
  const std::string url = b.callbacks().url(b.runtime().executions().activity_id("x").single().id);
  together(20, [&](Engine& engine, int) { calls += engine.callbacks().deliver(ticket_in(url), {}) ? 1 : 0; });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(a.runtime().executions().activity_id("y").count(), 1);
}

TEST_F(Callers, AStartCanWaitForAnActivityOrTheEnd) {
  a.handlers().add("call", [](Task& task) { task.set("n", 1); });
  deploy(a, model(line(service("call", async) + receive("wait"), {"call", "wait"})));
  EXPECT_THROW(a.runtime().start("p", {.wait = {{.activity_id = "wiat"}}}), InvalidArgument);
  EXPECT_EQ(a.history().instances().count(), 0);
  a.executor().start();
  const ProcessInstance reached = a.runtime().start("p", {.wait = {{.activity_id = "wait"}}});
  EXPECT_EQ(reached.awaited, Awaited::reached);
  EXPECT_EQ(reached.variables.at("n"), Value(1));
  EXPECT_EQ(a.runtime().await(reached.id, {.timeout = 10ms}).awaited, Awaited::timed_out);

  std::stop_source stop;
  auto stopped = std::async([&] { return a.runtime().await(reached.id, {.timeout = 1h, .stop = stop.get_token()}); });
  auto ended = std::async([&] { return a.runtime().await(reached.id, {.timeout = 1h}); });
  stop.request_stop();
  EXPECT_EQ(stopped.get().awaited, Awaited::timed_out);
  b.runtime().trigger(Wait{.process_instance_id = reached.id}, {{"n", 2}});
  EXPECT_EQ(ended.get().variables.at("n"), Value(2));
}

TEST_F(Callers, WorkersShareATopicAndNoJobGoesToTwo) {
  deploy_external();
  std::stop_source stop;
  together(10, [&](Engine& engine, int i) {
    if (i < 2) {
      for (int n = 0; n < 200; ++n) engine.runtime().start("p");
      return;
    }
    const Acquisition request{
        .topic = "t", .worker = std::to_string(i), .most = i / 2, .wait = 1h, .stop = stop.get_token()};
    while (!stop.stop_requested()) {
      for (const LockedJob& locked : engine.external_jobs().acquire(request)) {
        engine.external_jobs().complete(locked.job.id, request.worker);
        if (++calls == 400) stop.request_stop();
      }
    }
  });
  EXPECT_EQ(finished(a), 400);
}

TEST_F(Callers, ACommitAndALocksEndWakeALongPoll) {
  Engine& engine = open({.executor = {.poll_interval = 1h}});
  deploy_external();
  engine.executor().start();
  const Acquisition request{.topic = "t", .worker = "w", .lock_duration = 50ms, .wait = 1h};
  auto poll = std::async([&] { return engine.external_jobs().acquire(request); });
  engine.runtime().start("p");
  const Id job = poll.get().at(0).job.id;
  EXPECT_EQ(engine.external_jobs().acquire(request).at(0).job.id, job);
}

TEST_F(Callers, AnInstanceInASlowStepBlocksNoTopic) {
  a.handlers().add("slow", [&](Task& task) { block(task); });
  deploy(a,
         model(branches(external_work() + receive("wait") + service("slow") + flow("wait", "slow"), {"work", "wait"})));
  const Id first = a.runtime().start("p").id;
  const Id second = a.runtime().start("p").id;
  auto step = std::async([&] { a.runtime().trigger(Wait{.process_instance_id = first, .activity_id = "wait"}); });
  EXPECT_TRUE(eventually([&] { return blocked == 1; }));
  EXPECT_EQ(a.external_jobs().acquire({.topic = "t", .worker = "w"}).at(0).job.process_instance_id, second);
  released = true;
  step.get();
}

}  // namespace
}  // namespace sluice::test
