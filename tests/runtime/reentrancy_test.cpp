// A handler makes each kind of call on its own instance.
#include "elements.hpp"
#include "scenario.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

class Reentrancy : public Scenario {
 protected:
  using Calls = std::vector<std::pair<const char*, std::function<void()>>>;

  // A call that waits for its own step shows as Busy.
  Reentrancy() : Scenario({.lock_timeout = 10s, .callback_base = "http://127.0.0.1/"}) {
    engine.handlers().add("inner", [this](Task&) {
      try {
        call_();
        outcome_ = "done";
      } catch (const ReentrantCall&) {
        outcome_ = "reentrant";
      } catch (const Error& error) {
        outcome_ = error.what();
      }
    });
    engine.handlers().add("broken", [](Task&) { throw PermanentFailure("broken"); });
  }

  /// Makes each call from the handler of a new instance, whose other branches are at every kind of wait.
  void expect(const std::string& outcome, const std::string& attributes, const Calls& calls) {
    const std::string waits = receive("wait") + user("approve") + catches("paid", on("message", "m")) +
                              catches("alert", on("signal", "s")) + catches("pause", timer("P1D")) +
                              service("broken", async) + worker_task("pack");
    const std::string xml = declared(
        branches(waits + receive("go") + service("inner", attributes) + user("after") + path({"go", "inner", "after"}),
                 {"go", "wait", "approve", "paid", "alert", "pause", "broken", "pack"}));
    for (const auto& [name, call] : calls) {
      start_file(xml);
      engine.run_jobs();
      locked = engine.external_jobs().acquire({.topic = "t", .worker = "w"}).at(0).job.id;
      const std::string url = engine.callbacks().url(execution_at("wait"));
      ticket = ticket_in(url);
      call_ = call;
      outcome_.clear();
      trigger("go");
      engine.run_jobs();
      EXPECT_EQ(outcome_, outcome) << name;
      EXPECT_THAT(engine.insight().check(), IsEmpty()) << name;
      if (runtime.instances().count() == 0) continue;
      if (outcome == "reentrant") {
        EXPECT_THAT(waiting(), ElementsAre("after", "alert", "approve", "broken", "pack", "paid", "pause", "wait"))
            << name;
      }
      runtime.delete_instance(instance);
    }
  }

  Id job_at(const std::string& activity) { return management.jobs().activity_id(activity).single().id; }
  Id task() { return engine.tasks().query().single().id; }

  const Calls changes{
      {"trigger", [this] { trigger("wait"); }},
      {"trigger by key", [this] { runtime.trigger(Wait{.business_key = "key", .activity_id = "wait"}); }},
      {"callback", [this] { engine.callbacks().deliver(ticket, {}); }},
      {"callback URL", [this] { engine.callbacks().url(execution_at("wait")); }},
      {"message", [this] { engine.messages().send({.name = "paid", .to = {"key"}}); }},
      {"message by id", [this] { runtime.send_message(execution_at("paid"), "paid"); }},
      {"signal", [this] { runtime.send_signal(execution_at("alert"), "alert"); }},
      {"broadcast", [this] { runtime.broadcast("alert"); }},
      {"conditions", [this] { runtime.evaluate_conditions(instance); }},
      {"set variables", [this] { runtime.set_variables(instance, {{"x", 1}}); }},
      {"rename", [this] { runtime.update_instance(instance, {.name = "new"}); }},
      {"suspend", [this] { runtime.suspend(instance); }},
      {"delete", [this] { runtime.delete_instance(instance); }},
      {"complete a task", [this] { engine.tasks().complete(task()); }},
      {"claim a task", [this] { engine.tasks().claim(task(), "ada"); }},
      {"execute a job", [this] { management.execute(job_at("pause")); }},
      {"reschedule", [this] { management.reschedule(job_at("pause"), engine.now() + 1h); }},
      {"delete a job", [this] { engine.repairs().delete_job(job_at("pause"), true); }},
      {"requeue", [this] { management.retry(job_at("broken")); }},
      {"complete a worker's job", [this] { engine.external_jobs().complete(locked, "w"); }},
      {"release a worker's jobs", [this] { engine.external_jobs().release_all("w"); }},
      {"move", [this] { engine.repairs().move(instance, {"wait"}, {"approve"}); }},
      {"migrate", [this] { engine.repairs().migrate(instance, {.to_definition_id = redeploy()}); }},
      {"delete the deployment", [this] { engine.repository().delete_deployment(deployment().id, true); }},
  };
  const Calls others{
      {"query", [this] { waiting(); }},
      {"read variables", [this] { runtime.variables(instance); }},
      {"history", [this] { engine.history().timeline(instance); }},
      {"await", [this] { runtime.await(instance, {.timeout = 0s}); }},
      {"check", [this] { engine.insight().check(); }},
      {"deploy", [this] { redeploy(); }},
      {"run jobs", [this] { engine.run_jobs(); }},
      {"acquire", [this] { engine.external_jobs().acquire({.topic = "t", .worker = "other"}); }},
      {"leave a message", [this] { engine.messages().send({.name = "later", .to = {"key"}, .time_to_live = 1h}); }},
  };
  Id locked;
  std::string ticket;

 private:
  Deployment deployment() { return engine.repository().deployments().list().back(); }
  Id redeploy() {
    return engine.deploy(engine.repository().resource(deployment().id, "test.bpmn")).definitions.at(0).id;
  }

  std::function<void()> call_;
  std::string outcome_;
};

TEST_F(Reentrancy, ASynchronousHandlerIsRefusedEachChangeAndMayDoTheRest) {
  expect("reentrant", "", changes);
  expect("done", "", others);
}

TEST_F(Reentrancy, AnAsyncHandlerMayMakeEachCall) {
  expect("done", async, changes);
  expect("done", async, others);
}

}  // namespace
}  // namespace sluice::test
