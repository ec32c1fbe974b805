// Branches, instances and deadlines that finish together on a real executor.
#include <future>

#include "elements.hpp"
#include "live.hpp"

namespace sluice::test {
namespace {

const std::string shared = async + " flowable:exclusive='false' ";

class Concurrency : public Live {
 protected:
  static std::string calling(const std::string& id, const std::string& attributes, const std::string& inside = "") {
    return node("serviceTask", id, inside, "flowable:class='call' " + attributes);
  }
  static std::int64_t visits(Engine& engine, const std::string& activity) {
    return engine.history().activities().activity_id(activity).count();
  }
};

TEST_F(Concurrency, AHundredChildrenOverlapOnEightThreadsAndTheParentGoesOnOnce) {
  Engine& engine = open({.executor = {.handler_concurrency = 8}});
  std::atomic<int> rounds[100] = {};
  engine.handlers().add("call", [&](Task& task) {
    ++rounds[task.get<int>("loopCounter")];
    block(task);
  });
  deploy(engine, model(line(calling("a", shared, times(100)), {"a"})));
  engine.executor().start();
  engine.runtime().start("p");
  EXPECT_TRUE(eventually([&] { return blocked == 8; }));
  released = true;
  EXPECT_TRUE(finishes(engine, 1));
  engine.executor().stop();
  for (const auto& count : rounds) EXPECT_EQ(count, 1);
  EXPECT_EQ(visits(engine, "end"), 1);
}

TEST_F(Concurrency, TwoBranchesWithTheirOwnEndEventsAlwaysEndTheInstance) {
  Engine& engine = open();
  engine.handlers().add("call", [&](Task&) { ++calls; });
  deploy(engine, model(branches(calling("a", shared) + calling("b", shared) + ends("x") + ends("y") + flow("a", "x") +
                                    flow("b", "y"),
                                {"a", "b"})));
  engine.executor().start();
  for (int i = 0; i < 1000; ++i) engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1000));
  EXPECT_EQ(calls, 2000);
}

TEST_F(Concurrency, AnAsyncJoinFiresOnceUnderEveryMixOfFlags) {
  Engine& engine = open();
  engine.handlers().add("call", [](Task&) {});
  engine.executor().start();
  const std::string leaves = " flowable:asyncLeave='true' ";
  const std::string mixes[] = {"", async, shared, leaves, async + leaves, shared + leaves};
  int started = 0;
  for (const char* kind : {"parallelGateway", "inclusiveGateway"}) {
    for (const std::string& task : mixes) {
      for (const std::string& join : mixes) {
        deploy(engine, model(branches(calling("a", task) + calling("b", shared) + node(kind, "join", "", join) +
                                          ends("end") + path({"a", "join", "end"}) + flow("b", "join"),
                                      {"a", "b"})));
        for (int i = 0; i < 5; ++i, ++started) engine.runtime().start("p");
      }
    }
  }
  EXPECT_TRUE(finishes(engine, started));
  EXPECT_EQ(visits(engine, "end"), started);
}

TEST_F(Concurrency, ACallbackAndItsDeadlineThatRaceProduceExactlyOneOutcome) {
  constexpr int count = 200;
  Engine& engine = open();
  engine.handlers().add("call", [](Task&) {});
  deploy(engine, model(line(calling("a", async + triggerable) + attached("t", "a", timer("PT0.004S")) + ends("late") +
                                flow("t", "late"),
                            {"a"})));
  engine.executor().start();
  int accepted = 0;
  for (int i = 0; i < count; ++i) {
    const Id id = engine.runtime().start("p").id;
    std::this_thread::sleep_for(50us * i);
    try {
      engine.runtime().trigger(Wait{.process_instance_id = id, .activity_id = "a"});
      ++accepted;
    } catch (const NotFound&) {
      EXPECT_EQ(engine.history().instances().id(id).single().end_activity_id, "late");
    }
  }
  EXPECT_TRUE(finishes(engine, count));
  EXPECT_EQ(visits(engine, "end") + visits(engine, "late"), count);
  EXPECT_EQ(visits(engine, "end") + engine.management().stray_triggers().count(), accepted);
}

TEST_F(Concurrency, OverdueRemindersComeInOrderBeforeTheCancellation) {
  auto now = std::make_shared<std::atomic<Time>>(parse_time("2030-01-01"));
  Engine& engine = open({.clock = [now] { return now->load(); }});
  engine.handlers().add("call",
                        [](Task& task) { task.set("order", task.get<std::string>("order") + task.activity_id()); });
  deploy(engine, model(line(user("wait") + attached("t3", "wait", timer("PT3H")) +
                                attached("t2", "wait", timer("PT2H"), goes_on) +
                                attached("t1", "wait", timer("PT1H"), goes_on) + calling("a", "") + calling("b", "") +
                                calling("c", "") + flow("t1", "a") + flow("t2", "b") + flow("t3", "c"),
                            {"wait"})));
  for (int i = 0; i < 50; ++i) engine.runtime().start("p", {.variables = {{"order", ""}}});
  *now = now->load() + 5h;
  engine.executor().start();
  ASSERT_TRUE(finishes(engine, 50));
  const auto orders = engine.history().variables().list();
  EXPECT_EQ(orders.size(), 50);
  for (const auto& each : orders) EXPECT_EQ(each.value, Value("abc"));
}

TEST_F(Concurrency, RetryAllGetsOnWithOthersWhileOneInstanceIsLocked) {
  Engine& engine = open();
  engine.handlers().add("call", [](Task&) { throw PermanentFailure("no"); });
  engine.handlers().add("slow", [&](Task& task) { block(task); });
  deploy(engine, model(branches(calling("a", async) + receive("r") + service("slow") + flow("r", "slow"), {"a", "r"})));
  const Id first = engine.runtime().start("p").id;
  for (int i = 0; i < 3; ++i) engine.runtime().start("p");
  engine.executor().run_due_jobs();
  std::vector<Id> ids;
  for (const Job& job : engine.management().dead_letters().list()) ids.push_back(job.id);

  auto slow = std::async(std::launch::async,
                         [&] { engine.runtime().trigger(Wait{.process_instance_id = first, .activity_id = "r"}); });
  EXPECT_TRUE(eventually([&] { return blocked == 1; }));
  auto retried = std::async(std::launch::async, [&] { return engine.management().retry_all(ids); });
  EXPECT_TRUE(eventually([&] { return engine.management().dead_letters().count() == 1; }));
  released = true;
  slow.get();
  EXPECT_EQ(retried.get(), 4U);
}

TEST_F(Concurrency, StoppingReachesASynchronousHandlerInAJobAndCostsNoAttempt) {
  Engine& engine = open({.executor = {.shutdown_grace = 10ms}});
  engine.handlers().add("call", [&](Task& task) { block(task); });
  deploy(engine, model(line(node("task", "a", "", async) + calling("b", ""), {"a", "b"})));
  engine.executor().start();
  engine.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));
  engine.executor().stop();
  const Job job = engine.management().jobs().single();
  EXPECT_EQ(job.state, JobState::ready);
  EXPECT_EQ(job.retries, 3);
}

}  // namespace
}  // namespace sluice::test
