// The finer points of docs/guarantees.md that need threads or a crash.
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <future>
#include <iterator>
#include <set>

#include "elements.hpp"
#include "forking.hpp"

namespace sluice::test {
namespace {

using LivePromises = Forking;

TEST_F(LivePromises, ACrashAfterAHandlerReturnsRunsItAgainWithItsKeyAndCostsNoAttempt) {
  const Options options{.retry = {.attempts = 1}, .executor = {.lease = 500ms, .poll_interval = 20ms}};
  const auto note_key = [&](Task& task) {
    std::ofstream(folder / "keys", std::ios::app) << task.idempotency_key() << '\n';
  };
  const auto crash = [&](Engine& engine) {
    engine.handlers().add("call", note_key);
    // It runs in the step that would store the first one's outcome.
    engine.handlers().add("next", [](Task&) { die(); });
    deploy(engine, model(line(service("call", async) + service("next"), {"call", "next"})));
    engine.runtime().start("p");
    engine.executor().run_due_jobs();
  };
  const int status = status_of(in_child(crash, options));
  ASSERT_TRUE(WIFSIGNALED(status));
  ASSERT_EQ(WTERMSIG(status), SIGKILL);

  Engine& engine = open(options);
  engine.handlers().add("call", note_key);
  engine.handlers().add("next", [](Task&) {});
  engine.executor().start();
  ASSERT_TRUE(eventually([&] { return finished(engine) == 1; }));
  std::ifstream written(folder / "keys");
  const std::vector<std::string> keys(std::istream_iterator<std::string>(written), {});
  EXPECT_EQ(keys, std::vector(2, keys.at(0)));
}

TEST_F(LivePromises, ATimerRunsWithoutAPollAndNotEarly) {
  Engine& engine = open({.executor = {.poll_interval = 1h}});
  deploy(engine, model(line(catches("far", timer("PT30M")), {"far"}), "later"));
  deploy(engine, model(line(catches("near", timer("PT0.2S")), {"near"})));
  engine.executor().start();
  // The second must shorten the sleep that the first began.
  engine.runtime().start("later");
  const Id id = engine.runtime().start("p").id;
  ASSERT_TRUE(eventually([&] { return finished(engine) == 1; }));
  const ProcessInstance ended = engine.history().instances().id(id).single();
  EXPECT_GE(ended.end_time.value() - ended.start_time, 200ms);
}

TEST_F(LivePromises, AHeldTriggerPutsOffADeadlineWhileAnotherNodeCanRunItsJob) {
  Engine& busy = open({.executor = {.lease = 1min, .shutdown_grace = 0ms}});
  busy.handlers().add("call", [&](Task& task) { block(task); }, {.concurrency = 1});
  deploy(busy, model(line(service("call", async + triggerable) + boundary("late", "call", timer("P100D")), {"call"})));
  busy.executor().start();
  busy.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));

  // Only on its clock does the deadline come.
  std::atomic<int> days = 0;
  Engine later({.database = database.location(), .clock = [&] { return busy.now() + std::chrono::days(days); }});
  const Id id = later.runtime().start("p").id;
  EXPECT_TRUE(later.runtime().trigger(Wait{.process_instance_id = id, .activity_id = "call"}).held);
  const auto is_late_on = [&](int day) {
    days = day;
    later.management().execute(later.management().jobs().process_instance_id(id).activity_id("late").single().id);
    return later.tasks().query().count() == 1;
  };
  for (const int day : {101, 102, 103}) EXPECT_FALSE(is_late_on(day));
  busy.executor().stop();
  EXPECT_TRUE(is_late_on(104));
}

TEST_F(LivePromises, AnAsyncHandlerHoldsNoLockAndItsWaitHasCommitted) {
  Engine& engine = open();
  Engine& other_process = open();
  engine.handlers().add("call", [&](Task& task) {
    EXPECT_EQ(other_process.runtime().executions().id(task.execution_id()).single().activity_id, "call");
    other_process.runtime().set_variables(task.process_instance_id(), {{"theirs", 1}});
    task.set("ours", 2);
    ++calls;
  });
  for (const std::string& mode : {async, triggerable, async + triggerable}) {
    deploy(engine, model(line(service("call", mode) + receive("wait"), {"call", "wait"})));
    const Id id = engine.runtime().start("p").id;
    engine.executor().run_due_jobs();
    EXPECT_EQ(engine.runtime().variables(id), (Variables{{"ours", 2}, {"theirs", 1}})) << mode;
  }
  EXPECT_EQ(calls, 3);
}

TEST_F(LivePromises, ACallbackThatASynchronousHandlerWaitsForTimesOut) {
  Engine& engine = open({.lock_timeout = 300ms});
  engine.handlers().add("call", [&](Task& task) {
    auto callback = std::async(std::launch::async, [&, id = task.execution_id()] { engine.runtime().trigger(id); });
    EXPECT_THROW(callback.get(), Busy);
  });
  deploy(engine, model(line(service("call") + receive("wait"), {"call", "wait"})));
  engine.runtime().start("p");
  engine.runtime().trigger(engine.runtime().executions().activity_id("wait").single().id);
  EXPECT_EQ(finished(engine), 1);
}

TEST_F(LivePromises, AnIdIsNotUsedAgainAfterARollbackADeletionOrARestart) {
  std::multiset<Id> ids;
  for (int round = 0; round < 3; ++round) {
    Engine engine({.database = database.location()});
    engine.handlers().add("call", [&](Task& task) {
      ids.insert({task.process_instance_id(), task.execution_id()});
      if (task.business_key() == "undone") throw std::runtime_error("down");
    });
    const auto deployed = engine.repository().deploy({{"p.bpmn", model(line(service("call"), {"call"}))}});
    engine.runtime().start("p");
    EXPECT_THROW(engine.runtime().start("p", {.business_key = "undone"}), HandlerFailed);
    engine.repository().delete_deployment(deployed.deployment.id, true);
    EXPECT_EQ(engine.history().instances().count(), 0);
  }
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 12);
}

}  // namespace
}  // namespace sluice::test
