// A handler kills its process on each attempt, and a supervisor starts the process again.
#include <sys/resource.h>

#include "../triggers/triggered.hpp"
#include "elements.hpp"
#include "forking.hpp"

namespace sluice::test {
namespace {

const std::string bomb = service("bomb");
const std::string paid = catches("paid", on("message", "m"));

std::string listener(const std::string& event) {
  return extensions("<flowable:executionListener event='" + event + "' class='bomb'/>");
}

class CrashLoops : public Forking {
 protected:
  using Work = std::function<void(Engine&)>;

  /// Restarts until `is_over`, and returns how often the process died. `begin` runs in the first one only.
  int crashes_until(const std::function<bool(Engine&)>& is_over, const std::string& xml, const Work& begin) {
    const auto live = [&](Engine& engine, bool is_first) {
      engine.handlers().add("bomb", explode);
      engine.handlers().add("harmless", [](Task&) {});
      if (is_first) {
        deploy(engine, xml);
        begin(engine);
      }
      if (on_each_start) on_each_start(engine);
      engine.executor().start();
      while (!is_over(engine)) std::this_thread::sleep_for(10ms);
    };
    for (int crashes = 0; crashes < 8; ++crashes) {
      const int status = status_of(in_child([&](Engine& engine) { live(engine, crashes == 0); },
                                            {.retry = {.first_delay = 0s}, .executor = {.lease = 100ms}}));
      if (status == 0) return crashes;
      EXPECT_EQ(WTERMSIG(status), fatal_signal);
      if (after_each_crash) status_of(in_child(after_each_crash, {.retry = {.first_delay = 0s}}));
    }
    ADD_FAILURE() << "it is a crash loop";
    return -1;
  }

  static void start(Engine& engine) { engine.runtime().start("p", {.business_key = "key"}); }
  static bool has_dead_letter(Engine& engine) { return engine.management().dead_letters().count() > 0; }
  static void pay_early(Engine& engine) {
    start(engine);
    engine.messages().send({.name = "paid", .to = {.business_key = "key"}, .time_to_live = 1h});
    engine.runtime().trigger(Wait{.business_key = "key"});
  }

  /// Also that the instance can go on once the handler is repaired.
  void expect_dead_letter_after(int crashes, const std::string& body, const Work& begin = start) {
    EXPECT_EQ(crashes_until(has_dead_letter, declared(body), begin), crashes);
    Engine& engine = open();
    const Job job = engine.management().dead_letters().single();
    EXPECT_THAT(job.error, AllOf(HasSubstr("died"), HasSubstr("times in a row")));
    EXPECT_THAT(engine.insight().check(), IsEmpty());
    for (const char* name : {"bomb", "harmless"}) engine.handlers().add(name, [](Task&) {});
    engine.management().retry(job.id);
    engine.executor().start();
    EXPECT_TRUE(finishes(engine, 1));
  }

  /// `target` is what the trigger's file says to do with the one event that its source has.
  void expect_event_to_be_set_aside(const std::string& xml, const std::string& target, const Work& begin) {
    on_each_start = [&](Engine& engine) {
      engine.start_triggers().add_kind(
          Scripted::kind([](TriggerContext& context) { context.submitter().submit({.id = "event"}); }));
      engine.start_triggers().install(Resource{"t.xml", trigger_xml("scripted", target)});
      engine.start_triggers().start();
    };
    const auto has_request = [](Engine& engine) { return engine.start_triggers().requests().count() > 0; };
    EXPECT_EQ(crashes_until(has_request, xml, begin), 3);
    Engine& engine = open();
    const StartRequest request = engine.start_triggers().requests().single();
    EXPECT_EQ(request.status, Status::set_aside);
    EXPECT_THAT(request.error, HasSubstr("3 times in a row"));
    engine.handlers().add("bomb", [](Task&) {});
    on_each_start(engine);
    engine.start_triggers().retry(request.id);
    engine.executor().start();
    EXPECT_TRUE(finishes(engine, 1));
  }

  Handler explode = [](Task&) { die(); };
  int fatal_signal = SIGKILL;
  Work on_each_start;
  Work after_each_crash;
};

TEST_F(CrashLoops, BehindATimer) {
  expect_dead_letter_after(3, line(catches("pause", timer("PT0S")) + bomb, {"pause", "bomb"}));
}

TEST_F(CrashLoops, BehindAStartTimer) {
  expect_dead_letter_after(
      3, node("startEvent", "start", timer("PT0S")) + bomb + ends("end") + path({"start", "bomb", "end"}),
      [](Engine&) {});
}

TEST_F(CrashLoops, BehindAJob) {
  expect_dead_letter_after(3, line(service("harmless", async) + bomb, {"harmless", "bomb"}));
}

TEST_F(CrashLoops, InAListenerOfAJob) {
  expect_dead_letter_after(3, line(service("harmless", async, listener("end")), {"harmless"}));
}

TEST_F(CrashLoops, InAnExpressionOfAJob) {
  expect_dead_letter_after(3, line(evaluates("sum", "${bomb.add(1, 2)}", async), {"sum"}));
}

// The first crash is that of the call, which the held trigger then ends.
TEST_F(CrashLoops, BehindAHeldTrigger) {
  expect_dead_letter_after(4, line(service("harmless", async + triggerable) + bomb, {"harmless", "bomb"}),
                           [](Engine& engine) {
                             start(engine);
                             engine.runtime().trigger(Wait{.business_key = "key"});
                           });
}

// The first crash is that of the caller whose trigger opens the subscription.
TEST_F(CrashLoops, BehindAWaitingMessage) {
  expect_dead_letter_after(4, line(receive("wait") + paid + bomb, {"wait", "paid", "bomb"}), pay_early);
}

TEST_F(CrashLoops, ANodeWithoutTheHandlerLeavesTheCountAlone) {
  after_each_crash = [](Engine& engine) {
    engine.executor().start();
    // Long enough for its own try.
    std::this_thread::sleep_for(2500ms);
  };
  const std::string body = line(receive("wait") + paid + bomb, {"wait", "paid", "bomb"});
  const auto is_over = [](Engine& engine) { return engine.messages().buffered().count() == 0; };
  EXPECT_EQ(crashes_until(is_over, declared(body), pay_early), 4);
  EXPECT_TRUE(has_dead_letter(open()));
}

TEST_F(CrashLoops, AListenerThatNoJobCanStandForLeavesItsMessageWaitingWithTheError) {
  const std::string body = receive("wait") + catches("paid", listener("end") + on("message", "m"));
  int failures = 0;
  const auto is_refused_again = [&](Engine& engine) {
    std::this_thread::sleep_for(100ms);
    // Long enough for two more tries.
    return !engine.messages().buffered().single().error.empty() && ++failures > 25;
  };
  EXPECT_EQ(crashes_until(is_refused_again, declared(line(body, {"wait", "paid"})), pay_early), 4);
  EXPECT_THAT(open().messages().buffered().single().error, HasSubstr("3 times in a row"));
}

TEST_F(CrashLoops, InAProcessListenerOfAStartTriggersEvent) {
  expect_event_to_be_set_aside(model(listener("start") + line(node("task", "t"), {"t"})), "<processid>p</processid>",
                               [](Engine&) {});
}

TEST_F(CrashLoops, BehindAStartTriggersMessage) {
  expect_event_to_be_set_aside(declared(line(paid + bomb, {"paid", "bomb"})),
                               "<message name='paid'/><businesskey>key</businesskey>", start);
}

// As exit does, if the engine is static.
TEST_F(CrashLoops, AHandlerThatDestroysItsEngineCrashesInsteadOfHanging) {
  Engine* own = nullptr;
  on_each_start = [&](Engine& engine) {
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    own = &engine;
  };
  explode = [&](Task&) { std::destroy_at(own); };
  fatal_signal = SIGABRT;
  expect_dead_letter_after(3, line(service("bomb", async), {"bomb"}));
}

TEST_F(CrashLoops, ASlowJobIsNotBlamedForTheCrashesOfASlowNeighbour) {
  std::atomic<int> running = 0;
  explode = [&](Task& task) {
    ++running;
    if (task.attempt() <= 3) {
      while (running < 2 || task.business_key() == "innocent") std::this_thread::sleep_for(2ms);
    } else {
      // Longer than suspects otherwise get to themselves.
      std::this_thread::sleep_for(2300ms);
      if (running-- > 1) ::_exit(1);
    }
    if (task.business_key() == "guilty") die();
  };
  const auto start_both = [](Engine& engine) {
    for (const char* key : {"innocent", "guilty"}) engine.runtime().start("p", {.business_key = key});
  };
  const auto is_settled = [](Engine& engine) {
    return finished(engine) + engine.management().dead_letters().count() == 2;
  };
  EXPECT_EQ(crashes_until(is_settled, one_job("bomb"), start_both), 4);
  EXPECT_EQ(open().management().dead_letters().single().business_key, "guilty");
}

}  // namespace
}  // namespace sluice::test
