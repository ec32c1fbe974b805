#include "live.hpp"

namespace sluice::test {
namespace {

using Executors = Live;

/// If a job runs under these options, no poll found it.
Options never_polling() { return {.retry = {.first_delay = 50ms, .factor = 1}, .executor = {.poll_interval = 1h}}; }

std::string parallel_jobs(int width, const std::string& attributes) {
  std::string body = R"(<startEvent id="start"/><parallelGateway id="fork"/><parallelGateway id="join"/>
                        <endEvent id="end"/>)" +
                     flow("start", "fork") + flow("join", "end");
  for (int i = 0; i < width; ++i) {
    const std::string id = "t" + std::to_string(i);
    body += "<serviceTask id=\"" + id + "\" flowable:class=\"call\" " + attributes + "/>" + path({"fork", id, "join"});
  }
  return model(body);
}

TEST_F(Executors, CommitsAndDueTimesWakeTheWorkers) {
  Engine& engine = open(never_polling());
  engine.handlers().add("call", [&](Task&) {
    if (++calls <= 3) throw std::runtime_error("down");
  });
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return engine.management().dead_letters().count() == 1; }));
  engine.management().retry(engine.management().dead_letters().single().id);
  EXPECT_TRUE(finishes(engine, 1));
}

TEST_F(Executors, ABacklogDrainsWithoutAPollAndNoJobRunsTwice) {
  Options options = never_polling();
  options.executor.max_threads = 4;
  Engine& engine = open(options);
  engine.handlers().add("call", [&](Task&) { ++calls; });
  deploy(engine, parallel_jobs(3, async));
  for (int i = 0; i < 700; ++i) engine.runtime().start("p");
  engine.executor().start();
  for (int i = 0; i < 300; ++i) engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1000));
  EXPECT_EQ(calls, 3000);
}

TEST_F(Executors, HundredsOfStuckHandlersStopNoOtherJob) {
  Engine& engine = open(never_polling());
  engine.handlers().add("slow", [&](Task& task) { block(task); });
  engine.handlers().add("quick", [&](Task& task) {
    if (task.attempt() == 1) throw std::runtime_error("once");
  });
  deploy(engine, one_job("slow", "stuck"));
  deploy(engine, one_job("quick"));
  engine.executor().start();
  for (int i = 0; i < 200; ++i) engine.runtime().start("stuck");
  EXPECT_TRUE(eventually([&] { return blocked == 128; }));
  engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1));
  // Only what could start has been claimed.
  EXPECT_EQ(engine.management().jobs().where("state", "running").count(), 128);
  released = true;
  EXPECT_TRUE(finishes(engine, 201));
}

TEST_F(Executors, ExclusiveJobsOfOneInstanceNeverOverlapEvenAcrossProcesses) {
  std::atomic<int> running = 0;
  std::atomic<int> overlaps = 0;
  Engine& engine = open({.executor = {.poll_interval = 5ms}});
  Engine& other_process = open({.executor = {.poll_interval = 5ms}});
  for (Engine* each : {&engine, &other_process}) {
    each->handlers().add("call", [&](Task&) {
      ++calls;
      if (++running > 1) ++overlaps;
      std::this_thread::sleep_for(1ms);
      --running;
    });
    each->executor().start();
  }
  deploy(engine, parallel_jobs(50, async));
  engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1));
  EXPECT_EQ(calls, 50);
  EXPECT_EQ(overlaps, 0);
}

TEST_F(Executors, OtherJobsOfOneInstanceDoOverlap) {
  Engine& engine = open(never_polling());
  engine.handlers().add("call", [&](Task& task) { block(task); });
  deploy(engine, parallel_jobs(100, async + R"(flowable:exclusive="false")"));
  engine.executor().start();
  engine.runtime().start("p");
  EXPECT_TRUE(eventually([&] { return blocked == 100; }));
  released = true;
  EXPECT_TRUE(finishes(engine, 1));
  EXPECT_EQ(blocked, 100);
  EXPECT_EQ(engine.history().activities().activity_id("end").count(), 1);
}

TEST_F(Executors, AHandlerThatHangsTimesOutAndItsLateResultIsRefused) {
  Engine& engine = open(never_polling());
  engine.handlers().add("call",
                        [&](Task& task) {
                          task.set("attempt", task.attempt());
                          while (task.attempt() == 1 && !released) std::this_thread::sleep_for(2ms);
                        },
                        {.timeout = 300ms});
  deploy(engine, model(line(service("call", async) + receive("wait"), {"call", "wait"})));
  engine.executor().start();
  const Id instance = engine.runtime().start("p").id;
  EXPECT_TRUE(eventually([&] { return engine.runtime().executions().activity_id("wait").count() == 1; }));
  released = true;
  engine.executor().stop();
  EXPECT_EQ(engine.runtime().variable(instance, "attempt"), Value(2));
  EXPECT_THAT(engine.history().timeline(instance).at(1).detail, HasSubstr("timed out after 300 ms"));
}

TEST_F(Executors, AHeldTriggerAppliesWhenTheHandlerTimesOut) {
  Engine& engine = open(never_polling());
  engine.handlers().add("call",
                        [&](Task& task) {
                          engine.runtime().trigger(task.execution_id(), {{"status", "ok"}});
                          block(task);
                        },
                        {.timeout = 500ms});
  deploy(engine, call_out_model());
  engine.executor().start();
  engine.runtime().start("p");
  EXPECT_TRUE(finishes(engine, 1));
  EXPECT_EQ(blocked, 1);
}

TEST_F(Executors, AHandlersResultIsStoredWhetherTheAnswerIsQuickRefusedOrNeverComes) {
  Engine& engine = open(never_polling());
  engine.handlers().add("call", [&](Task& task) {
    task.set("sent", true);
    ++calls;
  });
  deploy(engine, call_out_model());
  engine.executor().start();
  int refused = 0;
  for (int i = 0; i < 300; ++i) {
    const Id instance = engine.runtime().start("p").id;
    while (calls <= i) std::this_thread::yield();
    try {
      if (i % 3 == 0) engine.runtime().trigger(Wait{.process_instance_id = instance}, {{"status", "ok"}});
      if (i % 3 == 1) engine.runtime().trigger(Wait{.process_instance_id = instance}, {{"", "a bad name"}});
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  EXPECT_TRUE(finishes(engine, 100));
  engine.executor().stop();
  EXPECT_EQ(refused, 100);
  EXPECT_EQ(calls, 300);
  EXPECT_EQ(engine.management().jobs().count(), 0);
  EXPECT_EQ(engine.history().variables().where("variableName", "sent").count(), 300);
}

TEST_F(Executors, StoppingCostsNoAttemptAndItCanStartAgain) {
  Engine& engine = open({.executor = {.shutdown_grace = 10ms}});
  engine.handlers().add("call", [&](Task& task) { block(task); });
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));
  engine.executor().stop();
  const Job job = engine.management().jobs().single();
  EXPECT_EQ(job.state, JobState::ready);
  EXPECT_EQ(job.retries, 3);
  EXPECT_THAT(engine.management().attempts(job.id), IsEmpty());
  released = true;
  engine.executor().start();
  EXPECT_TRUE(finishes(engine, 1));
}

TEST_F(Executors, DeletingAnInstanceAsksItsHandlerToStop) {
  Engine& engine = open({.executor = {.shutdown_grace = 1h}});
  engine.handlers().add("call", [&](Task& task) { block(task); });
  deploy(engine, one_job("call"));
  engine.executor().start();
  const Id instance = engine.runtime().start("p").id;
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));
  engine.runtime().delete_instance(instance);
  engine.executor().stop();
  EXPECT_EQ(engine.management().jobs().count(), 0);
}

TEST_F(Executors, EachProcessTakesOnlyWhatItCanRun) {
  Engine& without = open();
  Engine& with = open();
  deploy(without, one_job("call"));
  without.executor().start();
  without.runtime().start("p");
  EXPECT_TRUE(without.management().jobs().single().unserved);
  with.executor().start();
  with.handlers().add("call", [&](Task& task) { block(task); }, {.concurrency = 1});
  without.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return blocked == 1; }));
  EXPECT_FALSE(without.management().jobs().where("state", "ready").single().unserved);
  released = true;
  EXPECT_TRUE(finishes(without, 2));
}

}  // namespace
}  // namespace sluice::test
