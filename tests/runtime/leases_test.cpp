// Real processes are killed and paused here.
#include "forking.hpp"

namespace sluice::test {
namespace {

using Leases = Forking;

TEST_F(Leases, ALiveProcessKeepsAJobForLongerThanItsLease) {
  Engine& engine = open({.executor = {.lease = 1s}});
  Engine& other_process = open({.executor = {.lease = 200ms, .poll_interval = 20ms}});
  for (Engine* each : {&engine, &other_process}) {
    each->handlers().add("call", [&](Task&) {
      ++calls;
      std::this_thread::sleep_for(3s);
    });
  }
  deploy(engine, one_job("call"));
  engine.executor().start();
  engine.runtime().start("p");
  ASSERT_TRUE(eventually([&] { return calls == 1; }));
  other_process.executor().start();
  EXPECT_TRUE(finishes(engine, 1));
  EXPECT_EQ(calls, 1);
}

TEST_F(Leases, APausedProcessCannotCommitItsStaleResult) {
  const pid_t child = in_child([](Engine& engine) {
    engine.handlers().add("call", [](Task& task) {
      task.set("by", "paused");
      (void)::raise(SIGSTOP);
    });
    deploy(engine, model(line(service("call", triggerable), {"call"})));
    engine.runtime().start("p");
  });
  ASSERT_TRUE(WIFSTOPPED(status_of(child)));
  Engine& engine = open(short_lease());
  engine.handlers().add("call", [&](Task& task) {
    task.set("by", "successor");
    block(task);
  });
  engine.executor().start();
  EXPECT_TRUE(eventually([&] { return blocked == 1; }));
  ::kill(child, SIGCONT);
  EXPECT_TRUE(WIFEXITED(status_of(child)));
  const Id instance = engine.runtime().instances().single().id;
  EXPECT_THAT(engine.runtime().variables(instance), IsEmpty());
  released = true;
  EXPECT_TRUE(eventually([&] { return engine.runtime().variable(instance, "by") == Value("successor"); }));
}

TEST_F(Leases, AHeldTriggerSurvivesACrashAndEndsTheJob) {
  status_of(in_child([](Engine& engine) {
    engine.handlers().add("call", [&](Task& task) {
      engine.runtime().trigger(task.execution_id(), {{"status", "ok"}});
      die();
    });
    deploy(engine, call_out_model("p", triggerable));
    engine.runtime().start("p");
  }));
  Engine& engine = open(short_lease());
  engine.handlers().add("call", [&](Task&) { ++calls; });
  engine.executor().start();
  EXPECT_TRUE(finishes(engine, 1));
  EXPECT_EQ(calls, 0);
}

TEST_F(Leases, AJobThatKillsItsProcessDiesAloneAndTheOthersFinish) {
  int crashes = 0;
  for (bool is_first = true; crashes < 10; is_first = false) {
    const int status = status_of(in_child([&](Engine& engine) {
      engine.handlers().add("call", [&](Task& task) {
        ++calls;
        while (is_first && calls < 6) std::this_thread::sleep_for(1ms);
        if (task.business_key() == "2") die();
        std::this_thread::sleep_for(is_first ? 10s : 50ms);
      });
      if (is_first) {
        deploy(engine, one_job("call"));
        for (int i = 0; i < 6; ++i) engine.runtime().start("p", {.business_key = std::to_string(i)});
      }
      engine.executor().start();
      while (finished(engine) + engine.management().dead_letters().count() < 6) std::this_thread::sleep_for(10ms);
    }));
    if (WIFEXITED(status)) break;
    ++crashes;
  }
  EXPECT_EQ(crashes, 3);
  Engine& engine = open();
  EXPECT_EQ(finished(engine), 5);
  EXPECT_EQ(engine.management().dead_letters().single().business_key, "2");
}

}  // namespace
}  // namespace sluice::test
