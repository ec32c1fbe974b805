// Callback URLs: one wait, one answer, and no answer dropped.
#include <set>

#include "alarm.hpp"
#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {
namespace {

const std::string base = "https://flow.example/callbacks/";
const Callback ok{.variables = {{"status", "ok"}}};
const Callback failure{.kind = Callback::Kind::failure, .error_message = "no stock"};
const Callback error{.kind = Callback::Kind::error, .variables = {{"why", "late"}}, .error_code = "E1"};

class CallbackUrls : public Scenario {
 protected:
  CallbackUrls() : Scenario({.callback_base = base}) {
    engine.handlers().add("call", [this](Task& task) {
      urls.push_back(task.callback_url());
      keys.push_back(task.idempotency_key());
      if (early) post(*std::exchange(early, std::nullopt));
    });
  }

  bool post(const Callback& callback) { return post(urls.back(), callback); }
  bool post(const std::string& url, const Callback& callback) {
    return engine.callbacks().deliver(url.substr(base.size()), callback);
  }
  void call_out(const std::string& more = "", const std::string& attributes = "") {
    start_file(
        declared(line(service("call", async + triggerable + attributes) + receive("next"), {"call", "next"}) + more));
    engine.run_jobs();
  }

  std::vector<std::string> urls, keys;
  /// Posted by the handler before it returns.
  std::optional<Callback> early;
};

TEST_F(CallbackUrls, ARepeatHasNoEffectAndAnotherBodyIsAConflict) {
  call_out();
  EXPECT_TRUE(post(ok));
  EXPECT_EQ(variable("status"), Value("ok"));
  EXPECT_FALSE(post(ok));
  EXPECT_THROW(post({.variables = {{"status", "no"}}}), Conflict);
  EXPECT_THROW(post(failure), Conflict);
  EXPECT_THAT(waiting(), ElementsAre("next"));
  trigger("next");
  EXPECT_FALSE(post(ok));
  EXPECT_EQ(variable("status"), Value("ok"));
}

TEST_F(CallbackUrls, AnyChangeToTheUrlMakesItUnknown) {
  call_out();
  for (std::size_t i = base.size(); i < urls[0].size(); ++i) {
    std::string changed = urls[0];
    changed[i] = changed[i] == '1' ? '2' : '1';
    EXPECT_THAT(refusal<NotFound>([&] { post(changed, ok); }), HasSubstr("not a callback URL"));
    EXPECT_THAT(refusal<NotFound>([&] { post(urls[0].substr(0, i), ok); }), HasSubstr("not a callback URL"));
  }
  TestEngine other({.callback_base = base});
  EXPECT_THROW(other.callbacks().deliver(urls[0].substr(base.size()), ok), NotFound);
  EXPECT_THAT(waiting(), ElementsAre("call"));
}

TEST_F(CallbackUrls, AWaitThatTimedOutWasCancelledOrWasTriggeredIsGone) {
  call_out(boundary("deadline", "call", timer("PT1H")));
  engine.advance(1h);
  engine.run_jobs();
  EXPECT_THROW(post(ok), Gone);
  call_out();
  runtime.delete_instance(instance);
  EXPECT_THROW(post(ok), Gone);
  call_out();
  trigger("call");
  EXPECT_THROW(post(ok), Gone);
  EXPECT_THAT(waiting(), ElementsAre("next"));
}

TEST_F(CallbackUrls, EachRoundOfALoopHasItsOwn) {
  start(node("startEvent", "start") + service("call", async + triggerable) + path({"start", "call", "call"}));
  engine.run_jobs();
  post(ok);
  engine.run_jobs();
  EXPECT_FALSE(post(urls.at(0), ok));
  EXPECT_TRUE(post(urls.at(1), ok));
}

TEST_F(CallbackUrls, AnErrorIsCaughtWhetherEarlyOrLate) {
  for (const bool is_early : {false, true}) {
    if (is_early) early = error;
    call_out(boundary("failed", "call", on("error", "e")));
    EXPECT_EQ(post(error), !is_early);
    EXPECT_THAT(waiting(), ElementsAre("after_failed"));
    EXPECT_EQ(variable("why"), Value("late"));
  }
}

TEST_F(CallbackUrls, AnErrorThatNothingCatchesIsAFailure) {
  call_out();
  post(error);
  EXPECT_THAT(job().error, AllOf(HasSubstr("nothing catches"), HasSubstr("E1")));
}

TEST_F(CallbackUrls, FailuresUseUpAttemptsEachWithANewUrlAndKey) {
  early = failure;
  call_out();
  for (const int left : {2, 1}) {
    EXPECT_EQ(job().retries, left);
    EXPECT_FALSE(post(failure));
    EXPECT_THROW(post(ok), Conflict);
    engine.advance(1h);
    engine.run_jobs();
    EXPECT_TRUE(post(failure));
  }
  EXPECT_THAT(management.dead_letters().single().error, HasSubstr("no stock"));
  management.retry(job().id);
  engine.run_jobs();
  EXPECT_EQ(std::set(urls.begin(), urls.end()).size(), 4);
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 4);
  post(ok);
  EXPECT_THAT(waiting(), ElementsAre("next"));
}

TEST_F(CallbackUrls, AFailureAtAReceiveTaskIsADeadLetterAndTheWaitGoesOn) {
  early = failure;
  start(line(service("call", async) + receive("wait"), {"call", "wait"}));
  engine.run_jobs();
  EXPECT_EQ(management.dead_letters().single().activity_id, "wait");
  management.retry(job().id);
  engine.run_jobs();
  EXPECT_EQ(management.jobs().count(), 0);
  post(engine.callbacks().url(execution_at("wait")), ok);
  EXPECT_TRUE(record().ended());
  EXPECT_EQ(urls.size(), 1);
}

TEST_F(CallbackUrls, TheAnswerIsKeptIfWhatFollowsFails) {
  start_file(call_out_model());
  engine.run_jobs();
  EXPECT_TRUE(post({.variables = {{"state", "ok"}}}));
  EXPECT_EQ(variable("state"), Value("ok"));
  EXPECT_THAT(job().error, HasSubstr("status"));
  runtime.set_variables(instance, {{"status", "ok"}});
  management.execute(job().id);
  EXPECT_EQ(record().end_activity_id, "accepted");
}

TEST_F(CallbackUrls, ATaskMayListTheVariablesThatItTakes) {
  call_out("", "flowable:callbackVariables='status , ref'");
  EXPECT_THAT(refusal<InvalidArgument>([&] { post({.variables = {{"status", "ok"}, {"amount", 1}}}); }),
              HasSubstr("may not set 'amount'; it may set status, ref"));
  EXPECT_THROW(post(error), InvalidArgument);
  EXPECT_TRUE(post(ok));
}

TEST_F(CallbackUrls, TheListAlsoHoldsForACallbackThatComesBeforeItsWait) {
  start(line(service("call", async) + node("receiveTask", "wait", "", "flowable:callbackVariables=''"),
             {"call", "wait"}));
  const std::string url = engine.callbacks().url(execution_at("call"));
  EXPECT_THAT(refusal<InvalidArgument>([&] { post(url, ok); }), HasSubstr("may set nothing"));
  EXPECT_TRUE(post(url, {}));
  engine.run_jobs();
  EXPECT_THAT(urls, ElementsAre(url));
  EXPECT_TRUE(record().ended());
}

TEST_F(CallbackUrls, OneWhoseWaitIsNeverReachedMovesNoLaterWait) {
  early = ok;
  start(node("startEvent", "start") + service("call", async) +
        node("exclusiveGateway", "choice", "", "default='choice-task'") + user("task") + receive("wait") +
        path({"start", "call", "choice", "task", "wait"}) + flow("choice", "wait", "${false}"));
  engine.run_jobs();
  complete("task");
  EXPECT_EQ(management.stray_triggers().single().variables, ok.variables);
  EXPECT_FALSE(post(ok));
  EXPECT_THROW(post({}), Conflict);
  EXPECT_THAT(waiting(), ElementsAre("wait"));
}

TEST_F(CallbackUrls, OneWhoseWaitIsNeverReachedMovesNoLaterWaitIfItComesLate) {
  start(node("startEvent", "start") + service("call", async) +
        node("exclusiveGateway", "choice", "", "default='choice-task'") + user("task") + receive("skipped") +
        receive("wait") + path({"start", "call", "choice", "task", "wait"}) + flow("choice", "skipped", "${false}"));
  engine.run_jobs();
  complete("task");
  EXPECT_THROW(post(ok), Gone);
  EXPECT_THAT(waiting(), ElementsAre("wait"));
  EXPECT_TRUE(post(engine.callbacks().url(execution_at("wait")), ok));
}

TEST_F(CallbackUrls, ThereIsNoneBeforeALoopOrASubProcess) {
  for (const std::string& next : {node("receiveTask", "next", times(2)), sub("next", receive("inner"), {"inner"})}) {
    start(line(service("call", async) + next, {"call", "next"}));
    engine.run_jobs();
    EXPECT_THAT(std::exchange(urls, {}), ElementsAre(""));
  }
}

TEST_F(CallbackUrls, AnErrorThatQuotesTheUrlDoesNotShowItsSignature) {
  call_out();
  post({.kind = Callback::Kind::failure, .error_message = "cannot reach " + urls[0]});
  EXPECT_THAT(job().error, ::testing::EndsWith(".***"));
}

TEST_F(CallbackUrls, TheAnswerIsKeptIfAConditionalEventThatItFiresFails) {
  call_out(alarm_scope("${status == 'ok'}", evaluates("act", "${missing}"), false));
  EXPECT_TRUE(post(ok));
  EXPECT_THAT(job().error, HasSubstr("missing"));
  runtime.set_variables(instance, {{"missing", 1}});
  management.execute(job().id);
  EXPECT_EQ(visits("act"), 1);
  EXPECT_THAT(waiting(), ElementsAre("next"));
}

TEST_F(CallbackUrls, AnExpressionGivesTheUrlOfTheNextWait) {
  const std::string keep = evaluates("keep", "${execution.callbackUrl}", "flowable:resultVariable='url'");
  start(line(keep + receive("wait"), {"keep", "wait"}));
  post(variable("url").text(), ok);
  EXPECT_TRUE(record().ended());
  EXPECT_THAT(refusal<StepFailed>([&] { start(line(keep, {"keep"})); }), HasSubstr("no receive or triggerable task"));

  TestEngine unknown;
  unknown.deploy(model(line(keep + receive("wait"), {"keep", "wait"})));
  EXPECT_THAT(refusal<StepFailed>([&] { unknown.runtime().start("p"); }), HasSubstr("public_url"));
}

TEST_F(CallbackUrls, ASuspendedInstanceKeepsItsCallback) {
  call_out();
  runtime.suspend(instance);
  EXPECT_TRUE(post(ok));
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("call"));
  runtime.activate(instance);
  engine.run_jobs();
  EXPECT_THAT(waiting(), ElementsAre("next"));
}

}  // namespace
}  // namespace sluice::test
