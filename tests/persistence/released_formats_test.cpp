// Each .sql file in formats/ is the dump of a database that a released version wrote from the models beside it, as
// formats/write.cpp does. They are never regenerated: every later version must open and finish them.
#include <sluice/insight.hpp>

#include "released_format.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using ::testing::UnorderedElementsAre;

struct Dump {
  const char* name;
  int format;
  /// It also has the instances of more.bpmn, and so every kind of wait that its format knows.
  bool has_more;
};
void PrintTo(const Dump& dump, std::ostream* out) { *out << dump.name; }

class ReleasedFormats : public ::testing::TestWithParam<Dump> {
 protected:
  std::string loaded() const {
    load_released_format(GetParam().name, database);
    return database.location();
  }
  Id named(const char* business_key) { return engine.history().instances().business_key(business_key).single().id; }
  Job job_of(const char* business_key) {
    return engine.management().jobs().process_instance_id(named(business_key)).single();
  }
  std::string ticket_of(const Id& id) { return engine.history().variables_of(id).at("ticket").text(); }

  void check_totals() {
    const Overview overview = engine.insight().overview();
    EXPECT_EQ(overview.running, runtime.instances().where("nameNotEquals", "none").count());
    EXPECT_EQ(overview.dead_letters, 1);
    EXPECT_EQ(overview.user_tasks, GetParam().has_more ? 3 : 1);
    EXPECT_EQ(overview.series.back().started,
              engine.history().instances().where("startedBefore", engine.now()).count());
  }

  void finish_repairs_and_indexes() {
    const Finding stuck = engine.insight().check().at(0);
    EXPECT_EQ(stuck.process_instance_id, named("stuck"));
    EXPECT_EQ(engine.repairs().audit().process_instance_id(named("stuck")).single().user, "ada");
    engine.repairs().resend(stuck.execution_id);
    for (const IndexedVariable& index : engine.insight().indexed_variables()) {
      EXPECT_EQ(index.is_ready, index.name == "order");
    }
    engine.insight().finish_indexes();
    EXPECT_EQ(engine.insight().indexed_variables().size(), 2);
    EXPECT_EQ(runtime.instances().variable("order", 7).single().id, named("A"));
    EXPECT_EQ(runtime.instances().variable("isReady", false).single().id, named("condition"));
  }

  void finish_start_triggers() {
    StartTriggers& triggers = engine.start_triggers();
    EXPECT_EQ(triggers.get("inbox").state, StartTrigger::State::paused);
    EXPECT_EQ(triggers.get("inbox").running_instances, 1);
    triggers.resume("inbox");
    const StartRequest repeat = triggers.submitter("inbox")->submit({.id = "event 1"});
    EXPECT_TRUE(repeat.is_repeat);
    EXPECT_EQ(repeat.process_instance_id, named("triggered"));
    engine.deploy(model(line("<task id='a'/>", {"a"}), "later"));
    const StartRequest late = triggers.retry(triggers.requests().where("setAside", true).single().id);
    EXPECT_EQ(engine.history().variables_of(late.process_instance_id).at("kept"), Value(3));
  }

  void check_more() {
    EXPECT_THAT(engine.waiting_at(named("scopes")), ElementsAre("all", "sign", "sign"));
    EXPECT_EQ(job_of("ready").state, JobState::ready);
    EXPECT_EQ(job_of("retry").error, "not yet");
    EXPECT_EQ(job_of("running").state, JobState::running);
    EXPECT_EQ(job_of("suspended").state, JobState::suspended);
    EXPECT_EQ(job_of("leaving").type, "async-after");
    EXPECT_EQ(engine.management().stray_triggers().single().variables, (Variables{{"status", "lost"}}));
  }

  void release_more() {
    runtime.activate(named("suspended"));
    runtime.set_variables(named("condition"), {{"isReady", true}});
    runtime.send_message(runtime.event_subscriptions().activity_id("amended").single().execution_id, "amend");
    runtime.start_by_message("open", {.variables = {{"isReady", true}}});
    runtime.send_signal(runtime.event_subscriptions().process_instance_id(named("signal")).single().execution_id,
                        "near");
    const auto fetched = engine.external_jobs().acquire({.topic = "free", .worker = "w"});
    engine.external_jobs().complete(fetched.at(0).job.id, "w");
    EXPECT_FALSE(engine.callbacks().deliver(ticket_of(named("answered")), {}));
    EXPECT_TRUE(engine.callbacks().deliver(ticket_of(named("asked")), {}));
  }

  void finish_more() {
    runtime.broadcast("go");
    for (const UserTask& task : engine.tasks().query().activity_id("sign").list()) engine.tasks().complete(task.id);
    std::vector<std::string> expected{"ready", "retry", "running", "suspended"};
    if (GetParam().format >= 4) expected.insert(expected.end(), {"stuck", "triggered"});
    EXPECT_THAT(sent, ::testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(engine.history().variables_of(named("courier")).at("heard"), Value(true));
    EXPECT_GE(engine.history().activities().activity_id("remind").count(), 1);
    EXPECT_TRUE(engine.repository().definitions().where("key", "pause").single().suspended);
  }

  void finish_outside() {
    const Id id = named("A");
    EXPECT_EQ(runtime.start("outside", {.business_key = "A", .variables = {{"order", 7}}, .idempotency_key = "k"}).id,
              id);
    EXPECT_TRUE(engine.callbacks().deliver(ticket_of(id), {}));
    engine.external_jobs().complete(job_of("A").id, "w");
    EXPECT_EQ(engine.history().variables_of(id).at("amount"), Value(5));
    EXPECT_TRUE(engine.accounts().check_password("ada", "correct horse battery"));
  }

  void release_waits() {
    const Id instance = named("K-1");
    EXPECT_THAT(engine.waiting_at(instance), ElementsAre("call", "dead", "each", "join", "message", "review", "timer"));
    EXPECT_EQ(runtime.variable(instance, "amount"), Value::decimal("1.10"));
    EXPECT_EQ(runtime.variable(instance, "large"), Value(std::string(300, 'x')));
    const Id dead = engine.management().dead_letters().single().id;
    EXPECT_EQ(engine.management().attempts(dead).at(0).error, "refused");
    engine.management().retry(dead);
    engine.tasks().complete(engine.tasks().query().where("candidateGroup", "risk").single().id);
    runtime.send_message(runtime.event_subscriptions().activity_id("message").single().execution_id, "reply");
    runtime.trigger(runtime.executions().activity_id("inner").single().id);
    for (const int item : {2, 3})
      runtime.trigger(Wait{.process_instance_id = instance, .activity_id = "each"}, {{"seen", item}});
  }

  void check_waits_ended() {
    EXPECT_THAT(calls, UnorderedElementsAre("call", "dead", "undo"));
    const Variables variables = engine.history().variables_of(named("K-1"));
    EXPECT_EQ(variables.at("status"), Value("early"));
    EXPECT_EQ(variables.at("results").text(), R"([{"item":"a","seen":1},{"item":"b","seen":2},{"item":"c","seen":3}])");
    EXPECT_EQ(engine.history().activities().activity_id("each").count(), 3);
  }

  void run_jobs_an_hour_later() {
    for (const char* name : {"call", "dead", "undo"}) {
      engine.handlers().add(name, [this](Task& task) { calls.push_back(task.activity_id()); });
    }
    engine.handlers().add("send", [this](Task& task) { sent.push_back(task.business_key()); });
    engine.advance(1h);
    engine.run_jobs();
  }

  TempFolder folder;
  TestDatabase database{folder / "old.db"};
  std::vector<std::string> calls, sent;
  TestEngine engine{{.database = loaded()}};
  Runtime& runtime = engine.runtime();
};

TEST_P(ReleasedFormats, OpenWholeAndFinish) {
  const Dump dump = GetParam();
  check_totals();
  if (dump.format >= 4) finish_repairs_and_indexes();
  EXPECT_THAT(engine.insight().check(), IsEmpty());
  if (dump.has_more) check_more();
  if (dump.format >= 4) finish_start_triggers();

  finish_outside();
  release_waits();
  if (dump.has_more) release_more();
  run_jobs_an_hour_later();
  if (dump.has_more) finish_more();

  check_waits_ended();
  EXPECT_EQ(runtime.instances().count(), 0);
  EXPECT_EQ(engine.management().jobs().single().type, "timer-start-event");
  EXPECT_THAT(engine.insight().check(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Version, ReleasedFormats,
                         ::testing::Values(Dump{"1", 1, false}, Dump{"1-more", 1, true}, Dump{"4", 4, true},
                                           Dump{"5", 5, true}, Dump{"6", 6, true}, Dump{"7", 7, true}));

}  // namespace
}  // namespace sluice::test
