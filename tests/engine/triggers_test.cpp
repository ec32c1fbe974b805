#include <functional>
#include <stdexcept>

#include "scenario.hpp"

namespace sluice::test {
namespace {

class Triggers : public Scenario {
 protected:
  Triggers() {
    engine.handlers().add("call", [this](Task& task) {
      ++calls;
      handed_out = task.execution_id();
      behaviour(task);
    });
  }

  static void fail(Task& /*task*/) { throw std::runtime_error("down"); }
  StrayTrigger stray() { return management.stray_triggers().single(); }

  const Variables ok = {{"status", "ok"}};
  int calls = 0;
  Id handed_out;
  std::function<void(Task&)> behaviour = [](Task&) {};
};

TEST_F(Triggers, ATaskCallsOutThenWaitsAndTheAnswerIsRoutedOn) {
  start_file(call_out_model());
  engine.run_jobs();
  EXPECT_EQ(management.jobs().count(), 0);
  EXPECT_EQ(runtime.executions().business_key("key").activity_id("call").single().id, handed_out);
  const TriggerResult result = runtime.trigger(handed_out, {{"status", "no"}});
  EXPECT_FALSE(result.held);
  EXPECT_FALSE(result.execution);
  EXPECT_EQ(record().end_activity_id, "rejected");
  std::vector<std::string> story;
  for (const HistoryEvent& event : engine.history().timeline(instance))
    story.push_back(event.what + " " + event.activity_id);
  EXPECT_THAT(story, ElementsAre("completed start", "called call", "triggered call", "completed call",
                                 "completed outcome", "completed rejected"));
}

TEST_F(Triggers, ARepeatNeverMovesALaterWait) {
  start(line(receive("a") + receive("b"), {"a", "b"}));
  const Id first = execution_at("a");
  const Execution next = runtime.trigger(first).execution.value();
  EXPECT_EQ(next.activity_id, "b");
  EXPECT_NE(next.id, first);
  EXPECT_THROW(runtime.trigger(first), NotFound);
  EXPECT_THROW(runtime.trigger(Wait{.business_key = "key", .activity_id = "a"}), NotFound);
  EXPECT_THAT(waiting(), ElementsAre("b"));
}

TEST_F(Triggers, AnIdFromAStepThatWasUndoneIsNeverUsedAgain) {
  start(line(receive("a") + service("call") + receive("b"), {"a", "call", "b"}));
  behaviour = fail;
  EXPECT_THROW(trigger("a"), HandlerFailed);
  const Id stale = handed_out;
  behaviour = [](Task&) {};
  trigger("a");
  EXPECT_THROW(runtime.trigger(stale), NotFound);
}

TEST_F(Triggers, AHandlerThatHadNotStartedStillGetsItsOneCall) {
  start_file(call_out_model());
  EXPECT_TRUE(trigger("call", ok).held);
  EXPECT_THAT(refusal<Conflict>([&] { trigger("call", ok); }), HasSubstr("triggered already"));
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  behaviour = [](Task& task) { task.set("status", "sent"); };
  engine.run_jobs();
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(record().end_activity_id, "accepted");
}

TEST_F(Triggers, AHeldTriggerAppliesWhenTheHandlerFails) {
  behaviour = [&](Task& task) {
    runtime.trigger(task.execution_id(), ok);
    fail(task);
  };
  start_file(call_out_model());
  engine.run_jobs();
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(record().end_activity_id, "accepted");
}

TEST_F(Triggers, ATriggerEndsARetryOrADeadLetter) {
  for (const bool permanent : {false, true}) {
    behaviour = [&](Task& task) { permanent ? throw PermanentFailure("never") : fail(task); };
    start(line(service("call", async + triggerable) + receive("next"), {"call", "next"}));
    engine.run_jobs();
    EXPECT_EQ(job().state, permanent ? JobState::dead : JobState::scheduled);
    EXPECT_FALSE(trigger("call").held);
    EXPECT_EQ(management.jobs().count(), 0);
    EXPECT_THAT(waiting(), ElementsAre("next"));
  }
}

TEST_F(Triggers, AnEarlyTriggerWhoseContinuationFailsIsAFailedJobWithItsVariables) {
  start_file(call_out_model());
  const Id id = execution_at("call");
  runtime.trigger(id, {{"reference", "R-1"}});
  engine.run_jobs();
  EXPECT_THAT(job().error, HasSubstr("status"));
  EXPECT_EQ(runtime.variable(instance, "reference"), Value("R-1"));
  EXPECT_THROW(runtime.trigger(id, ok), Conflict);

  runtime.set_variables(instance, ok);
  management.execute(job().id);
  EXPECT_EQ(record().end_activity_id, "accepted");
  EXPECT_EQ(calls, 1);
}

TEST_F(Triggers, ALateTriggerWhoseContinuationFailsIsRefusedAndCanBeSentAgain) {
  start_file(call_out_model());
  engine.run_jobs();
  EXPECT_THROW(runtime.trigger(handed_out, {{"other", 1}}), StepFailed);
  EXPECT_THAT(runtime.variables(instance), IsEmpty());
  runtime.trigger(handed_out, ok);
  EXPECT_TRUE(record().ended());
}

TEST_F(Triggers, WithoutAsyncTheCallerMakesTheFirstAttemptAfterTheWaitHasCommitted) {
  behaviour = [&](Task& task) { EXPECT_TRUE(runtime.trigger(task.execution_id(), ok).held); };
  engine.deploy(call_out_model("p", triggerable));
  EXPECT_EQ(runtime.start("p").end_activity_id, "accepted");

  behaviour = fail;
  EXPECT_FALSE(runtime.start("p").ended());
  EXPECT_EQ(job().state, JobState::scheduled);
}

TEST_F(Triggers, ATriggerAtAnOrdinaryJobIsHeldForTheReceiveTaskAndSkipsNothing) {
  behaviour = [&](Task& task) {
    if (calls > 1) return;
    runtime.trigger(task.execution_id(), ok);
    fail(task);
  };
  start(line(service("call", async) + receive("wait") + receive("later"), {"call", "wait", "later"}));
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("call"));
  engine.advance(10s);
  engine.run_jobs();
  EXPECT_EQ(calls, 2);
  EXPECT_THAT(waiting(), ElementsAre("later"));
  EXPECT_EQ(variable("status"), Value("ok"));
}

TEST_F(Triggers, ATriggerAtAJobThatLeadsToNoWaitIsRefused) {
  start(line(service("call", async), {"call"}));
  EXPECT_THAT(refusal<Conflict>([&] { trigger("call"); }), HasSubstr("not on its way"));
}

TEST_F(Triggers, AHeldTriggerFollowsTheBranchThatLeadsToItsWait) {
  start(R"(<startEvent id="start"/><parallelGateway id="fork"/><userTask id="other"/>)" + service("call", async) +
        receive("wait") + path({"start", "call", "fork", "other"}) + flow("fork", "wait"));
  EXPECT_TRUE(runtime.trigger(Wait{.business_key = "key", .activity_id = "wait"}, ok).held);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("other"));
}

TEST_F(Triggers, AHeldTriggerWhoseWaitIsNeverReachedIsKept) {
  start(R"(<startEvent id="start"/><exclusiveGateway id="g" default="g-end"/><endEvent id="end"/>)" +
        service("call", async) + receive("wait") + path({"start", "call", "g", "end"}) + flow("g", "wait", "${false}"));
  trigger("call", ok);
  engine.run_jobs();
  EXPECT_EQ(stray().variables, ok);
  EXPECT_EQ(stray().process_instance_id, instance);
}

TEST_F(Triggers, AHeldTriggerWhoseWaitIsCancelledIsKept) {
  start_file(call_out_model());
  trigger("call", ok);
  runtime.delete_instance(instance, "withdrawn");
  EXPECT_EQ(stray().reason, "withdrawn");
}

TEST_F(Triggers, AWrongIdSaysWhatToDo) {
  start(line(receive("wait"), {"wait"}));
  EXPECT_THAT(refusal<InvalidArgument>([&] { runtime.trigger(instance); }),
              HasSubstr(execution_at("wait") + " at 'wait'"));
  for (const char* id : {"", "abc", "1-", "0", "999999", "1-99999999999999999999"}) {
    EXPECT_THROW(runtime.trigger(id), NotFound) << id;
  }
  EXPECT_THAT(waiting(), ElementsAre("wait"));
}

TEST_F(Triggers, OneCallFindsTheWaitOrListsTheCandidates) {
  start(line(receive("a") + receive("b"), {"a", "b"}));
  const Id first = instance;
  EXPECT_THAT(refusal<NotFound>([&] { runtime.trigger(Wait{.business_key = "key", .activity_id = "b"}); }),
              HasSubstr(execution_at("a") + " at 'a'"));
  EXPECT_THAT(refusal<NotFound>([&] { runtime.trigger(Wait{.business_key = "other", .activity_id = "a"}); }),
              HasSubstr("no such instance"));

  const Id second = runtime.start("p", {.business_key = "key"}).id;
  EXPECT_THAT(refusal<Conflict>([&] { runtime.trigger(Wait{.business_key = "key", .activity_id = "a"}); }),
              AllOf(HasSubstr("instance " + first), HasSubstr("instance " + second)));
  runtime.trigger(Wait{.process_instance_id = second, .activity_id = "a"});
  runtime.trigger(Wait{.business_key = "key", .activity_id = "b"});
  EXPECT_THAT(engine.waiting_at(second), IsEmpty());
  EXPECT_THAT(engine.waiting_at(first), ElementsAre("a"));
}

}  // namespace
}  // namespace sluice::test
