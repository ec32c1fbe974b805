#include <barrier>
#include <future>

#include "live.hpp"

namespace sluice::test {
namespace {

using Races = Live;

const Variables ok = {{"status", "ok"}};

enum class Style : std::uint8_t { returns_at_once, blocks_until_answered, throws_afterwards };

class EarlyCallbacks : public Live, public ::testing::WithParamInterface<Style> {};

TEST_P(EarlyCallbacks, FiveHundredInstancesFinishWithOneCallEach) {
  Engine& engine = open();
  std::mutex mutex;
  std::vector<std::shared_future<void>> callbacks;
  engine.handlers().add("call", [&](Task& task) {
    ++calls;
    const auto callback = std::async(std::launch::async, [&engine, id = task.execution_id()] {
                            engine.runtime().trigger(id, ok);
                          }).share();
    {
      const std::lock_guard lock(mutex);
      callbacks.push_back(callback);
    }
    if (GetParam() != Style::returns_at_once) callback.get();
    if (GetParam() == Style::throws_afterwards) throw std::runtime_error("the reply was lost");
  });
  deploy(engine, call_out_model());
  engine.executor().start();
  for (int i = 0; i < 500; ++i) engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 500));
  engine.executor().stop();
  for (const auto& callback : callbacks) EXPECT_NO_THROW(callback.get());
  EXPECT_EQ(calls, 500);
  EXPECT_EQ(engine.history().activities().activity_id("accepted").count(), 500);
  EXPECT_EQ(engine.management().jobs().count(), 0);
}

INSTANTIATE_TEST_SUITE_P(Handler, EarlyCallbacks,
                         ::testing::Values(Style::returns_at_once, Style::blocks_until_answered,
                                           Style::throws_afterwards));

TEST_F(Races, AnIdHandedOutForTheNextReceiveTaskCanBeTriggeredAtOnce) {
  Engine& engine = open();
  Engine& other_process = open();
  std::mutex mutex;
  std::vector<std::future<void>> callbacks;
  engine.handlers().add("call", [&](Task& task) {
    const int number = calls++;
    Runtime& runtime = (number % 2 == 0 ? engine : other_process).runtime();
    auto callback =
        std::async(std::launch::async, [&runtime, number, id = task.execution_id(), key = task.business_key()] {
          number % 4 < 2 ? runtime.trigger(id, ok)
                         : runtime.trigger(Wait{.business_key = key, .activity_id = "wait"}, ok);
        });
    callback.wait_for(2ms);
    const std::lock_guard lock(mutex);
    callbacks.push_back(std::move(callback));
  });
  engine.executor().start();
  for (const std::string& attributes : {std::string(), async}) {
    deploy(engine, model(line(service("call", attributes) + receive("wait"), {"call", "wait"})));
    for (int i = 0; i < 100; ++i) engine.runtime().start("p", {.business_key = attributes + std::to_string(i)});
  }
  EXPECT_TRUE(finishes(engine, 200));
  engine.executor().stop();
  for (auto& callback : callbacks) EXPECT_NO_THROW(callback.get());
  EXPECT_EQ(calls, 200);
}

TEST_F(Races, AThousandPairsOfTriggersFireEachJoinOnce) {
  Engine& engine = open();
  Engine& other_process = open();
  for (Engine* each : {&engine, &other_process}) each->handlers().add("after", [&](Task&) { ++calls; });
  deploy(engine, model(R"(<startEvent id="start"/><parallelGateway id="fork"/><parallelGateway id="join"/>)" +
                       receive("a") + receive("b") + service("after") + path({"start", "fork", "a", "join", "after"}) +
                       path({"fork", "b", "join"})));
  for (int i = 0; i < 1000; ++i) engine.runtime().start("p");
  std::barrier together(2);
  const auto trigger_all = [&](const std::string& activity, Engine& for_odd_ones) {
    int errors = 0;
    int number = 0;
    for (const Execution& wait : engine.runtime().executions().activity_id(activity).list()) {
      together.arrive_and_wait();
      try {
        (number++ % 2 == 0 ? engine : for_odd_ones).runtime().trigger(wait.id);
      } catch (const Error&) {
        ++errors;
      }
    }
    return errors;
  };
  auto first = std::async(std::launch::async, trigger_all, "a", std::ref(other_process));
  EXPECT_EQ(trigger_all("b", engine), 0);
  EXPECT_EQ(first.get(), 0);
  EXPECT_EQ(calls, 1000);
  EXPECT_EQ(finished(engine), 1000);
}

TEST_F(Races, OfManyTriggersForOneWaitExactlyOneWins) {
  Engine& engine = open();
  deploy(engine, model(line(receive("a") + receive("b"), {"a", "b"})));
  engine.runtime().start("p");
  const Id id = engine.runtime().executions().activity_id("a").single().id;
  std::atomic<int> refused = 0;
  std::vector<std::jthread> callers;
  callers.reserve(16);
  for (int i = 0; i < 16; ++i) {
    callers.emplace_back([&] {
      try {
        engine.runtime().trigger(id);
      } catch (const NotFound&) {
        ++refused;
      }
    });
  }
  callers.clear();
  EXPECT_EQ(refused, 15);
  EXPECT_EQ(engine.runtime().executions().activity_id("b").count(), 1);
}

TEST_F(Races, ACachedInstanceAndDefinitionGiveWayToAnotherProcessesChange) {
  Engine& engine = open();
  Engine& other_process = open();
  deploy(engine,
         model(line(receive("a") + evaluates("copy", "${v}", R"(flowable:resultVariable="seen")"), {"a", "copy"})));
  const Id instance = engine.runtime().start("p", {.variables = {{"v", "old"}}}).id;
  other_process.runtime().set_variables(instance, {{"v", "new"}});
  engine.runtime().trigger(Wait{.process_instance_id = instance});
  EXPECT_EQ(engine.history().variables_of(instance).at("seen"), Value("new"));

  deploy(other_process, model(line(receive("b"), {"b"})));
  EXPECT_THAT(engine.runtime().start("p").definition_id, HasSubstr("p:2:"));
}

TEST_F(Races, ASlowSynchronousHandlerHoldsUpOnlyItsOwnInstance) {
  Engine& engine = open({.lock_timeout = 300ms});
  engine.handlers().add("slow", [&](Task& task) { block(task); });
  deploy(engine, model(line(receive("wait") + service("slow"), {"wait", "slow"})));
  const Id instance = engine.runtime().start("p").id;
  const std::jthread caller([&] { engine.runtime().trigger(Wait{.process_instance_id = instance}); });
  EXPECT_TRUE(eventually([&] { return blocked == 1; }));
  EXPECT_NO_THROW(open().runtime().start("p"));
  EXPECT_NO_THROW(engine.runtime().variables(instance));
  EXPECT_THROW(engine.runtime().delete_instance(instance), Busy);
  released = true;
}

}  // namespace
}  // namespace sluice::test
