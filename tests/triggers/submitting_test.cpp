// What an event does, and what its sender gets back.
#include <future>

#include "elements.hpp"
#include "triggered.hpp"

namespace sluice::test {
namespace {

using Submitting = Triggered;
const std::string result_mark = R"( flowable:processResult="true" )";

TEST_F(Submitting, TheFirstDataIsTheEventsTheConfiguredAndMeta) {
  const auto request = manual(R"(<processid>p</processid><businesskey>order-${n}</businesskey><var name="n" value="0"/>
      <domain>$region/$n/$nobody costs 5$<var name="region" value="eu"/></domain>)")
                           ->submit({.variables = {{"n", 7}, {"meta", "forged"}}});
  EXPECT_EQ(request.status, Status::running);
  const Json meta = Json::parse(
      R"({"triggerName":"t","timestamp":"2030-01-01T00:00:00.000Z","simulation":false,"simulationLimit":0})");
  EXPECT_EQ(variables_of(request),
            (Variables{{"n", 7}, {"region", "eu"}, {"domain", "eu/7/$nobody costs 5$"}, {"meta", meta}}));
  EXPECT_EQ(runtime.instances().single().business_key, "order-7");
  EXPECT_EQ(triggers.get("t").running_instances, 1);
}

TEST_F(Submitting, ARepeatStartsNothingAndIsAcknowledgedAgain) {
  const auto submitter = manual();
  std::vector<std::int64_t> at_acknowledgement;
  const auto record = [&](const char* id, const char* version) {
    return TriggerRecord{.id = id, .version = version, .acknowledge = [&] { at_acknowledgement.push_back(started()); }};
  };
  const auto requests = submitter->submit_all({record("a", "1"), record("b", "1"), record("a", "1"), record("a", "2"),
                                               record("a", "1"), record("", ""), record("", "")});
  EXPECT_THAT(at_acknowledgement, ElementsAre(2, 2, 2, 3, 6, 6, 6));
  EXPECT_TRUE(requests[2].is_repeat);
  EXPECT_EQ(requests[2].id, requests[0].id);
  EXPECT_EQ(requests[2].process_instance_id, requests[0].process_instance_id);
  EXPECT_FALSE(requests[4].is_repeat);
}

TEST_F(Submitting, OverlappingBatchesFromManyThreadsStartEachEventOnce) {
  const auto submitter = manual();
  std::vector<TriggerRecord> records(300);
  for (std::size_t at = 0; at < records.size(); ++at) records[at].id = std::string("\xff\0", 2) + std::to_string(at);
  {
    std::vector<std::jthread> threads(4);
    for (auto& each : threads) each = std::jthread([&] { submitter->submit_all(records); });
  }
  EXPECT_EQ(started(), 300);
  EXPECT_EQ(triggers.requests().where("trigger", "t").count(), 300);
}

TEST_F(Submitting, AFailedAcknowledgementLosesNothingAndSparesTheOthers) {
  bool was_second_told = false;
  const std::vector<TriggerRecord> records{{.id = "a", .acknowledge = [] { throw Conflict("cannot move it"); }},
                                           {.id = "b", .acknowledge = [&] { was_second_told = true; }}};
  EXPECT_THROW(manual()->submit_all(records), Conflict);
  EXPECT_TRUE(was_second_told);
  EXPECT_EQ(started(), 2);
}

TEST_F(Submitting, ABadEventIsSetAsideBlocksNothingAndCanBeRetried) {
  engine.deploy(model(line(evaluates("check", "${amount + 1}") + receive("wait"), {"check", "wait"})));
  int acknowledged = 0;
  const auto requests =
      manual()->submit_all({{.variables = {{"amount", 1}}},
                            {.variables = {{"x", 2}}, .id = "bad", .acknowledge = [&] { ++acknowledged; }},
                            {.variables = {{"amount", 3}}}});
  EXPECT_EQ(started(), 2);
  EXPECT_EQ(acknowledged, 1);
  EXPECT_EQ(triggers.get("t").set_aside, 1);
  const Id bad = triggers.requests().where("setAside", true).single().id;
  EXPECT_EQ(bad, requests[1].id);
  EXPECT_THAT(triggers.request(bad).error, HasSubstr("there is no variable 'amount'"));
  EXPECT_EQ(triggers.request(bad).variables, (Variables{{"x", 2}}));
  engine.advance(1h);
  EXPECT_EQ(triggers.retry(bad).status, Status::set_aside);
  EXPECT_EQ(triggers.request(bad).time, requests[1].time);

  manual(R"(<processid>p</processid><var name="amount" value="5"/>)");
  const StartRequest retried = triggers.retry(bad);
  EXPECT_EQ(retried.status, Status::running);
  EXPECT_EQ(variables_of(retried).at("x"), Value(2));
  EXPECT_THROW(triggers.retry(bad), Conflict);
  EXPECT_TRUE(triggers.submitter("t")->submit({.id = "bad"}).is_repeat);
  EXPECT_EQ(started(), 3);
}

TEST_F(Submitting, ADiscardedEventStaysKnown) {
  const auto submitter = manual("<processid>missing</processid>");
  const Id id = submitter->submit({.id = "a"}).id;
  triggers.discard(id);
  EXPECT_EQ(submitter->submit({.id = "a"}).status, Status::discarded);
  EXPECT_THROW(triggers.discard(id), Conflict);
  EXPECT_THROW(triggers.discard("nonsense"), NotFound);
}

TEST_F(Submitting, AnUnreadableEventStaysAtItsSourceUntilItIsRetried) {
  const auto submitter = manual();
  int acknowledged = 0;
  TriggerRecord record{.id = "a", .problem = "too large", .acknowledge = [&] { ++acknowledged; }};
  const StartRequest first = submitter->submit(record);
  EXPECT_EQ(first.error, "too large");
  record.problem.clear();
  EXPECT_TRUE(submitter->submit(record).is_repeat);
  EXPECT_EQ(acknowledged, 0);
  EXPECT_EQ(triggers.retry(first.id).status, Status::read_again);
  EXPECT_EQ(submitter->submit(record).status, Status::running);
  EXPECT_EQ(acknowledged, 1);
}

TEST_F(Submitting, AHandlerRunsOnlyAfterTheCommitAndIsRetriedAsAJob) {
  int calls = 0;
  engine.handlers().add("call", [&](Task&) {
    if (++calls == 1) throw std::runtime_error("down");
  });
  engine.deploy(model(line(service("call"), {"call"})));
  const Id id = manual()->submit({}).id;
  EXPECT_EQ(calls, 0);
  engine.executor().run_due_jobs();
  engine.advance(1min);
  engine.run_jobs();
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(triggers.request(id).status, Status::completed);
}

TEST_F(Submitting, StartsThatSignalOneInstanceDoNotGetInEachOthersWay) {
  engine.deploy(declared(line(throws("tell", on("signal", "s")), {"tell"})));
  const std::string listens = catches("first", on("signal", "s")) + catches("second", on("signal", "s"));
  engine.deploy(definitions_xml(declarations + process(line(listens, {"first", "second"}), "q")));
  runtime.start("q");
  for (const StartRequest& each : manual()->submit_all({{}, {}}))
    EXPECT_EQ(each.status, Status::completed) << each.error;
  engine.run_jobs();
  EXPECT_EQ(runtime.instances().count(), 0);
}

TEST_F(Submitting, TheResultIsTheVariablesAtTheEnd) {
  const auto submitter = manual();
  const StartRequest early = submitter->submit_and_wait({.id = "a"}, 1ms);
  EXPECT_EQ(early.status, Status::running);
  EXPECT_FALSE(early.result);
  auto waiting = std::async(std::launch::async, [&] { return submitter->submit_and_wait({.id = "a"}, 2min); });
  trigger("wait", {{"answer", 42}});
  EXPECT_EQ(waiting.get().result.value().at("answer"), Value(42));
  EXPECT_EQ(submitter->status(early.id).status, Status::completed);
}

TEST_F(Submitting, AMarkedStepGivesItsOutputAsTheResultWhileTheProcessGoesOn) {
  engine.handlers().add("quote", [](Task& task) { task.set("price", 12); });
  engine.deploy(model(line(service("quote", async + triggerable + result_mark) + receive("wait"), {"quote", "wait"})));
  std::promise<StartRequest> told;
  const Id id =
      manual()
          ->submit({.variables = {{"private", 1}}}, [&](const StartRequest& request) { told.set_value(request); })
          .id;
  engine.executor().run_due_jobs();
  EXPECT_FALSE(triggers.request(id).result);
  trigger("quote", {{"currency", "EUR"}});
  const Variables output{{"price", 12}, {"currency", "EUR"}};
  const StartRequest request = told.get_future().get();
  EXPECT_EQ(request.result, output);
  EXPECT_EQ(request.status, Status::running);
  trigger("wait", {{"price", 13}});
  EXPECT_EQ(triggers.request(id).result, output);
}

TEST_F(Submitting, ACancelledInstanceHasNoResult) {
  std::promise<StartRequest> told;
  runtime.delete_instance(
      manual()->submit({}, [&](const StartRequest& request) { told.set_value(request); }).process_instance_id, "no");
  const StartRequest request = told.get_future().get();
  EXPECT_EQ(request.status, Status::cancelled);
  EXPECT_EQ(request.error, "no");
  EXPECT_FALSE(request.result);
  EXPECT_EQ(triggers.requests().single().status, Status::cancelled);
}

TEST_F(Submitting, AnInstanceThatTerminatesHasCompleted) {
  engine.deploy(model("<startEvent id='start'/>" + ends("end", "<terminateEventDefinition/>") + flow("start", "end")));
  const StartRequest request = manual()->submit_and_wait({.variables = {{"a", 1}}}, 1min);
  EXPECT_EQ(request.result.value().at("a"), Value(1));
  EXPECT_EQ(triggers.requests().single().status, Status::completed);
}

TEST_F(Submitting, AnEventCanResumeAWaitingInstanceOrWaitForIt) {
  engine.deploy(declared(line(catches("reply", on("message", "m")), {"reply"})));
  const auto submitter = manual("<message name='paid'/><businesskey>${order}</businesskey>");
  const Id first = runtime.start("p", {.business_key = "A"}).id;
  const auto requests = submitter->submit_all({{.variables = {{"order", "A"}}, .id = "1"},
                                               {.variables = {{"order", "A"}}, .id = "1"},
                                               {.variables = {{"order", "B"}}, .id = "2"},
                                               {.id = "3"}});
  EXPECT_EQ(requests[0].status, Status::delivered);
  EXPECT_EQ(requests[0].process_instance_id, first);
  EXPECT_TRUE(requests[1].is_repeat);
  EXPECT_EQ(requests[2].message_id, engine.messages().buffered().single().id);
  EXPECT_EQ(requests[3].status, Status::set_aside);
  EXPECT_TRUE(runtime.start("p", {.business_key = "B"}).ended());
  EXPECT_EQ(runtime.instances().count(), 0);
}

TEST_F(Submitting, AMessageThatNobodyTookIsShownAsExpired) {
  const Id id = manual("<message name='paid' timetolive='PT5S'/><businesskey>A</businesskey>")->submit({}).id;
  EXPECT_EQ(triggers.request(id).status, Status::buffered);
  engine.advance(6s);
  engine.run_jobs();
  EXPECT_EQ(triggers.request(id).status, Status::expired);
}

TEST_F(Submitting, TheRuleWithTheLongestMatchFromTheStartChoosesTheProcess) {
  for (const char* key : {"one", "two"}) engine.deploy(model(line(receive("wait"), {"wait"}), key));
  const auto submitter = manual(R"(<processid><rule field="Subject" regexp="Process1*">one</rule>
                                   <rule field="subject" regexp="Process2*">two</rule></processid>)");
  const auto chosen = [&](const char* subject) {
    const StartRequest request = submitter->submit({.variables = {{"mail.header.Subject", subject}}});
    return request.error.empty() ? runtime.instances().id(request.process_instance_id).single().process_key
                                 : request.error;
  };
  EXPECT_EQ(chosen("Process1 now"), "one");
  EXPECT_EQ(chosen("Process2 now"), "two");
  EXPECT_THAT(chosen("Re: Process2"), HasSubstr("no <rule>"));
}

TEST_F(Submitting, TheCapRefusesNewEventsButNotRepeats) {
  const auto submitter = manual("<processid>p</processid><maxrunning>2</maxrunning>");
  EXPECT_THROW(submitter->submit_all({{.id = "a"}, {.id = "b"}, {.id = "c"}}), TriggerFull);
  EXPECT_EQ(started(), 2);
  EXPECT_TRUE(submitter->submit({.id = "b"}).is_repeat);
  trigger("wait");
  EXPECT_EQ(submitter->room(), 1);
  EXPECT_FALSE(submitter->submit({.id = "c"}).is_repeat);
}

TEST_F(Submitting, RequestsAndIdsAreForgottenAfterThirtyDaysUnlessKeptOrSetAside) {
  const auto submitter = manual();
  submitter->submit_all({{.id = "brief"}, {.id = "kept", .is_kept = true}, {.process_key = "missing"}});
  engine.advance(std::chrono::days(31));
  triggers.start();
  ASSERT_TRUE(eventually([&] { return triggers.requests().count() == 1; }));
  EXPECT_EQ(triggers.requests().single().status, Status::set_aside);
  EXPECT_FALSE(submitter->submit({.id = "brief"}).is_repeat);
  EXPECT_TRUE(submitter->submit({.id = "kept"}).is_repeat);
}

}  // namespace
}  // namespace sluice::test
