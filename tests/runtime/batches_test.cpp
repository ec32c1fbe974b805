#include <sluice/repairs.hpp>

#include "elements.hpp"
#include "live.hpp"

namespace sluice::test {
namespace {

class Batches : public Live {
 protected:
  static std::vector<StartCall> orders(int count) {
    std::vector<StartCall> starts;
    starts.reserve(count);
    for (int i = 0; i < count; ++i) {
      const std::string key = std::to_string(i);
      starts.push_back({.process_key = "p", .options = {.business_key = key, .idempotency_key = key}});
    }
    return starts;
  }

  Engine& engine = open();
  Runtime& runtime = engine.runtime();
};

TEST_F(Batches, ResultsStandInTheOrderOfTheCallsAndARepeatChangesNothing) {
  deploy(engine, model(line(receive("wait"), {"wait"})));
  const auto started = runtime.start_all(orders(300));
  const auto again = runtime.start_all(orders(300));
  std::vector<TriggerCall> triggers;
  for (int i = 0; i < 300; ++i) {
    EXPECT_EQ(started.at(i).get().business_key, std::to_string(i));
    EXPECT_EQ(again.at(i).get().id, started[i].get().id);
    triggers.push_back({Wait{.process_instance_id = started[i].get().id}, {{"n", i}}});
  }
  for (const auto& result : runtime.trigger_all(triggers)) EXPECT_FALSE(result.get().execution);
  EXPECT_EQ(finished(engine), 300);
  EXPECT_EQ(engine.history().variables_of(started[123].get().id).at("n"), Value(123));
  EXPECT_TRUE(runtime.start_all({}).empty());
}

TEST_F(Batches, ACallFailsAlone) {
  engine.handlers().add("call", [](Task& task) {
    if (task.business_key() == "1") throw std::runtime_error("no");
  });
  deploy(engine, model(line(service("call"), {"call"})));
  auto starts = orders(6);
  starts[2].process_key = "unknown";
  starts[3].message = "as well";
  starts[4].options.wait.emplace();
  const auto results = runtime.start_all(starts);
  EXPECT_THROW(results[1].get(), HandlerFailed);
  EXPECT_THROW(results[2].get(), NotFound);
  EXPECT_THROW(results[3].get(), InvalidArgument);
  EXPECT_THROW(results[4].get(), InvalidArgument);
  EXPECT_TRUE(results[0].get().ended() && results[5].get().ended());
  EXPECT_EQ(engine.history().instances().count(), 2);
}

TEST_F(Batches, CallsForOneInstanceKeepTheirOrder) {
  deploy(engine, model(line(receive("a") + receive("b") + receive("c"), {"a", "b", "c"})));
  runtime.start_all(orders(40));
  std::vector<TriggerCall> triggers;
  for (int i = 0; i < 40; ++i) {
    for (const char* at : {"a", "b", "c"}) {
      triggers.push_back({Wait{.business_key = std::to_string(i), .activity_id = at}});
    }
  }
  for (const auto& result : engine.repairs().trigger_all(triggers)) EXPECT_NO_THROW(result.get());
  EXPECT_EQ(finished(engine), 40);
  EXPECT_EQ(engine.repairs().audit().count(), 120);
}

TEST_F(Batches, SlowHandlersRunSideBySide) {
  engine.handlers().add("call", [&](Task&) {
    ++calls;
    if (!eventually([&] { return calls == 8; })) throw std::runtime_error("alone");
  });
  deploy(engine, model(line(service("call"), {"call"})));
  for (const auto& result : runtime.start_all(orders(8))) EXPECT_TRUE(result.get().ended());
}

TEST_F(Batches, OneFromAHandlerIsToldOfItsOwnInstance) {
  std::vector<CallResult<TriggerResult>> results;
  engine.handlers().add("call", [&](Task& task) {
    std::vector<TriggerCall> triggers(20, {Id("999999-1")});
    triggers.push_back({task.execution_id()});
    results = runtime.trigger_all(triggers);
  });
  deploy(engine, model(line(service("call"), {"call"})));
  runtime.start("p");
  EXPECT_THROW(results.at(0).get(), NotFound);
  EXPECT_THROW(results.at(20).get(), ReentrantCall);
}

}  // namespace
}  // namespace sluice::test
