// User code that throws odd things, hangs or stops its own executor, and an engine that is destroyed while it works.
#include <future>
#include <map>

#include "../triggers/triggered.hpp"
#include "elements.hpp"
#include "live.hpp"

namespace sluice::test {
namespace {

const std::string payment = catches("paid", on("message", "m"));
const std::string behind_a_message =
    declared(line(receive("wait") + payment + service("call"), {"wait", "paid", "call"}));

// NOLINTBEGIN(hicpp-exception-baseclass,misc-throw-by-value-catch-by-reference,bugprone-throw-keyword-missing)
struct Silent : std::exception {
  const char* what() const noexcept override { return nullptr; }
};
[[noreturn]] void throw_a_number() { throw 7; }
const std::vector<std::pair<void (*)(), std::string>> oddities{
    {throw_a_number, "not an exception"},
    {[] { throw std::pair(1, 2); }, "not an exception"},
    {[] { throw "a literal"; }, "a literal"},
    {[] { throw std::string("not UTF-8: \xFF"); }, "not UTF-8"},
    {[] { throw nullptr; }, "no message"},
    {[] { throw Silent(); }, "no message"},
    // It is the handler's own, so the engine's database is not in trouble.
    {[] { throw OutcomeUnknown("of another database"); }, "of another database"},
};
// NOLINTEND(hicpp-exception-baseclass,misc-throw-by-value-catch-by-reference,bugprone-throw-keyword-missing)

using OddExceptions = Scenario;

TEST_F(OddExceptions, AreFailuresWhereverAHandlerIsCalled) {
  void (*misbehave)() = nullptr;
  engine.handlers().add("call", [&](Task&) { misbehave(); });
  const std::vector<std::string> callers{
      service("call"),
      evaluates("call", "${call.add(1, 2)}"),
      node("task", "call", extensions("<flowable:executionListener event='start' class='call'/>")),
      user("call", extensions("<flowable:taskListener event='create' class='call'/>")),
  };
  const auto expect_failed_job = [&](const std::string& body, const std::string& error) {
    start(body);
    engine.run_jobs();
    EXPECT_THAT(job().error, HasSubstr(error)) << body;
    EXPECT_EQ(job().retries, 2);
    runtime.delete_instance(instance);
  };
  for (const auto& [thrower, error] : oddities) {
    misbehave = thrower;
    for (const std::string& caller : callers) {
      EXPECT_THAT(refusal<HandlerFailed>([&] { start(line(caller, {"call"})); }), HasSubstr(error)) << caller;
      expect_failed_job(line(catches("pause", timer("PT0S")) + caller, {"pause", "call"}), error);
    }
    expect_failed_job(line(service("call", async), {"call"}), error);

    start_file(behind_a_message);
    const Id message = engine.messages().send({.name = "paid", .to = {"key"}, .time_to_live = 1h}).message_id;
    trigger("wait");
    EXPECT_THAT(engine.messages().buffered().single().error, HasSubstr(error));
    engine.messages().discard(message);
    runtime.delete_instance(instance);
  }
}

/// Throws a number from the member that its setting `in` names.
class OddTrigger final : public Trigger {
 public:
  explicit OddTrigger(const TriggerSettings& settings) : in_(settings.text("in")) { at("constructor"); }

  void start(std::shared_ptr<TriggerContext> /*context*/) override { at("start"); }
  void stop() override { at("stop"); }
  bool runs_on_one_node() const override { return at("runs_on_one_node"); }
  std::string address() const override {
    at("address");
    return {};
  }
  void simulate(const std::shared_ptr<TriggerContext>& /*context*/) override { at("simulate"); }

 private:
  bool at(const char* member) const {
    if (in_ == member) throw_a_number();
    return true;
  }
  std::string in_;
};

using OddTriggers = Triggered;

TEST_F(OddTriggers, WhatAKindThrowsEndsNoThread) {
  triggers.add_kind(trigger_kind<OddTrigger>("odd", {"in"}));
  triggers.add_kind(Scripted::kind([](TriggerContext&) { throw_a_number(); }));
  triggers.start();
  const auto comes_to_be = [&](State state) { return eventually([&] { return triggers.get("t").state == state; }); };
  for (const std::string member : {"constructor", "runs_on_one_node", "address"}) {
    EXPECT_THAT(refusal<InvalidModel>([&] { install("odd", "<in>" + member + "</in>"); }),
                HasSubstr("not an exception"));
  }
  install("odd", "<in>start</in>");
  EXPECT_TRUE(comes_to_be(State::failing));
  install("odd", "<in>stop</in>");
  EXPECT_TRUE(comes_to_be(State::running));
  install("scripted");
  EXPECT_TRUE(comes_to_be(State::failing));
  install("odd", "<in>simulate</in>");
  EXPECT_TRUE(comes_to_be(State::running));
  EXPECT_THAT(refusal<StepFailed>([&] { triggers.simulate("t"); }), HasSubstr("not an exception"));
}

class Misbehaving : public Live {
 protected:
  /// Leaves a message that failed in its caller's step, for the executor to deliver a second later.
  static void leave_a_message(Engine& engine) {
    deploy(engine, behind_a_message);
    engine.runtime().start("p", {.business_key = "key"});
    engine.messages().send({.name = "paid", .to = {"key"}, .time_to_live = 1h});
    engine.runtime().trigger(Wait{.business_key = "key"});
  }
};

TEST_F(Misbehaving, ALogOrAnObserverThatThrowsStopsNothing) {
  Engine engine({.database = database.location(),
                 .retry = {.first_delay = 0s},
                 .log = [](const LogEntry&) { throw_a_number(); },
                 .on_job = [](const JobReport&) { throw_a_number(); }});
  engine.handlers().add("call", [](Task& task) {
    if (task.attempt() == 1) throw_a_number();
  });
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1));
}

TEST_F(Misbehaving, AStopWaitsForAHandlerThatIgnoresItSaysSoAndKeepsItsResult) {
  std::atomic<bool> has_complained = false;
  const auto log = [&](const LogEntry& entry) {
    if (entry.message.contains("cannot stop yet")) has_complained = true;
  };
  auto engine = std::make_unique<Engine>(
      Options{.database = database.location(), .executor = {.shutdown_grace = 0s}, .log = log});
  engine->handlers().add("call", [&](Task&) {
    ++calls;
    while (!released) std::this_thread::sleep_for(2ms);
  });
  deploy(*engine, one_job("call"));
  engine->executor().start();
  engine->runtime().start("p");
  EXPECT_TRUE(eventually([&] { return calls == 1; }));
  const auto destroyed = std::async(std::launch::async, [&] { engine.reset(); });
  EXPECT_TRUE(eventually([&] { return has_complained.load(); }));
  EXPECT_EQ(destroyed.wait_for(0s), std::future_status::timeout);
  released = true;
  destroyed.wait();
  EXPECT_EQ(finished(open()), 1);
}

TEST_F(Misbehaving, AHandlerThatAlwaysHangsEndsAsADeadLetter) {
  Engine& engine = open({.retry = {.first_delay = 0s}});
  const auto hang = [&](Task&) {
    while (!released) std::this_thread::sleep_for(2ms);
  };
  engine.handlers().add("call", hang, {.timeout = 50ms});
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  EXPECT_TRUE(eventually([&] { return engine.management().dead_letters().count() == 1; }));
  released = true;
  engine.executor().stop();
  EXPECT_THAT(engine.management().dead_letters().single().error, HasSubstr("timed out"));
}

TEST_F(Misbehaving, AStopReachesAHandlerBehindAWaitingMessage) {
  Engine& engine = open({.retry = {.first_delay = 0s}, .executor = {.handler_timeout = 1h, .shutdown_grace = 0s}});
  engine.handlers().add("call", [&](Task& task) {
    if (++calls == 1) throw std::runtime_error("down");
    block(task);
  });
  leave_a_message(engine);
  engine.executor().start();
  EXPECT_TRUE(eventually([&] { return blocked == 1; }));
  const auto stopped = std::async(std::launch::async, [&] { engine.executor().stop(); });
  EXPECT_EQ(stopped.wait_for(30s), std::future_status::ready);
  released = true;
  stopped.wait();
  engine.executor().start();
  EXPECT_TRUE(finishes(engine, 1));
}

TEST_F(Misbehaving, AHandlerCannotStopTheExecutorThatRunsIt) {
  Engine& engine = open({.retry = {.first_delay = 0s}});
  engine.handlers().add("call", [&](Task&) {
    if (++calls == 1) throw std::runtime_error("down");
    engine.executor().start();
    EXPECT_THAT(refusal<ReentrantCall>([&] { engine.executor().stop(); }), HasSubstr("its own threads"));
  });
  leave_a_message(engine);
  deploy(engine, one_job("call", "job"));
  engine.runtime().start("job");
  engine.executor().start();
  EXPECT_TRUE(finishes(engine, 2));
}

TEST_F(Misbehaving, AHandlerCannotStartTheExecutorWhileItStops) {
  Engine& engine = open({.executor = {.shutdown_grace = 0s}});
  engine.handlers().add("call", [&](Task& task) {
    ++blocked;
    while (!task.stop_token().stop_requested()) std::this_thread::sleep_for(2ms);
    EXPECT_THROW(engine.executor().start(), ReentrantCall);
  });
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));
  engine.executor().stop();
  EXPECT_EQ(finished(engine), 1);
}

TEST_F(Misbehaving, AnEngineThatIsDestroyedAtWorkLosesAndRepeatsNothing) {
  const std::string xml = declared(line(
      service("call", async + triggerable) + catches("pause", timer("PT0.002S")) + payment + service("slow", async),
      {"call", "pause", "paid", "slow"}));
  std::mutex mutex;
  std::map<std::string, int> returns;
  const auto note = [&](Task& task) {
    const std::lock_guard lock(mutex);
    ++returns[task.idempotency_key()];
  };
  std::atomic<int> events = 0;
  std::int64_t started = 0;
  constexpr int lives = 12;
  for (int life = 1; life <= lives; ++life) {
    Engine engine({.database = database.location(),
                   .retry = {.attempts = 1},
                   .executor = {.poll_interval = 5ms, .shutdown_grace = 0s},
                   .history_retention = 1h});
    engine.handlers().add("call", [&](Task& task) {
      engine.messages().send({.name = "paid", .to = {{}, task.process_instance_id()}, .time_to_live = 1h});
      engine.runtime().trigger(task.execution_id());
      note(task);
    });
    engine.handlers().add("slow", [&](Task& task) {
      std::this_thread::sleep_for(3ms);
      task.throw_if_stopped();
      note(task);
    });
    if (life == 1) deploy(engine, xml);
    engine.executor().start();
    if (life == lives) {
      started = engine.history().instances().count();
      EXPECT_TRUE(finishes(engine, started));
      EXPECT_EQ(engine.management().counters().failed_attempts, 0);
      EXPECT_THAT(engine.insight().check(), IsEmpty());
      break;
    }
    engine.start_triggers().add_kind(Scripted::kind([&](TriggerContext& context) {
      context.submitter().submit({}, [&](const StartRequest&) { engine.management().ping(); });
      ++events;
    }));
    engine.start_triggers().install(Resource{"t.xml", trigger_xml("scripted")});
    engine.start_triggers().start();
    EXPECT_TRUE(eventually([&, enough = events + life] { return events >= enough; }));
  }
  EXPECT_EQ(started, events);
  EXPECT_THAT(returns, AllOf(testing::SizeIs(2 * started), testing::Each(testing::Pair(testing::_, 1))));
}

}  // namespace
}  // namespace sluice::test
