// Writes the database that `tests/persistence/formats/keep` dumps, with an instance at every kind of wait. It ends as a
// crash does, in the middle of a job. When a new format stores something new, add it here and to the test.
#include <cstdio>
#include <cstdlib>
#include <sluice/sluice.hpp>

namespace {

using namespace sluice;
using namespace std::chrono_literals;

class Fixture {
 public:
  Fixture(const std::string& database, const std::filesystem::path& models)
      : engine_({.database = database, .callback_base = "https://flow.example/"}) {
    for (const char* name : {"waits.bpmn", "outside.bpmn", "more.bpmn"})
      engine_.repository().deploy_file(models / name);
    engine_.handlers().add("dead", [](Task&) { throw PermanentFailure("refused"); });
    engine_.handlers().add("send", [](Task& task) {
      if (task.business_key() == "retry") throw HandlerFailed("not yet");
      if (task.business_key() == "running") std::_Exit(0);
    });
  }

  void write_waits() {
    const Variables variables{{"amount", Value::decimal("1.10")},
                              {"items", Json::parse(R"(["a","b","c"])")},
                              {"large", std::string(300, 'x')}};
    const Id id = runtime_.start("waits", {.business_key = "K-1", .variables = variables}).id;
    attempt(id, "dead");
    runtime_.trigger(Wait{.process_instance_id = id, .activity_id = "call"}, {{"status", "early"}});
    runtime_.trigger(Wait{.process_instance_id = id, .activity_id = "each"}, {{"seen", 1}});
  }

  void write_outside() {
    const Id id =
        runtime_.start("outside", {.business_key = "A", .variables = {{"order", 7}}, .idempotency_key = "k"}).id;
    engine_.external_jobs().acquire({.topic = "t", .worker = "w", .lock_duration = 24h});
    keep_ticket(id, "work");
    engine_.messages().send(
        {.name = "paid", .to = {.correlation = {{"order", 7}}}, .variables = {{"amount", 5}}, .time_to_live = 24h});
    engine_.accounts().create("ada", {.read = true}, "correct horse battery");
  }

  void write_more() {
    start("scopes", "scopes");
    runtime_.start_by_message("open", {.business_key = "condition", .variables = {{"isReady", false}}});
    start("signals", "courier");
    runtime_.broadcast("near", {{"heard", true}}, {.async = true});
    start("signals", "signal");
    start("job", "ready");
    attempt(start("job", "retry"), "send");
    runtime_.suspend(start("job", "suspended"));
    start("pause", "entering");
    attempt(start("pause", "leaving"), "before");
    start("worker", "worker");
    for (const char* name : {"asked", "answered"}) {
      const Id id = start("answer", name);
      attempt(id, "ask");
      const std::string ticket = keep_ticket(id, "ask");
      if (name == std::string_view("answered")) engine_.callbacks().deliver(ticket, {});
    }
    const Id stray = start("answer", "stray");
    runtime_.trigger(Wait{.process_instance_id = stray}, {{"status", "lost"}});
    runtime_.delete_instance(stray, "withdrawn");
    const Id definition = engine_.repository().definitions().where("key", "pause").single().id;
    engine_.repository().suspend(definition, {.at = engine_.now() + 30min});
  }

  void write_start_triggers() {
    const auto trigger = [](const std::string& name, const std::string& process) {
      return Resource{name + ".trigger", "<trigger><name>" + name + "</name><class>manual</class><processid>" +
                                             process + "</processid></trigger>"};
    };
    engine_.repository().deploy({trigger("inbox", "job"), trigger("early", "later")});
    StartTriggers& triggers = engine_.start_triggers();
    triggers.submitter("inbox")->submit({.id = "event 1", .business_key = "triggered", .checkpoint = "1"});
    triggers.submitter("early")->submit({.variables = {{"kept", 3}}, .id = "event 2"});
    triggers.as("ada").pause("inbox");
  }

  void write_repairs_and_indexes() {
    engine_.insight().index_variable("order");
    engine_.insight().finish_indexes();
    engine_.insight().index_variable("isReady");
    engine_.repairs().as("ada").delete_job(job_at(start("job", "stuck"), "send"));
  }

  void crash() { attempt(start("job", "running"), "send"); }

 private:
  Id start(const char* process, const char* name) { return runtime_.start(process, {.business_key = name}).id; }
  Id job_at(const Id& instance, const char* activity) {
    return engine_.management().jobs().process_instance_id(instance).activity_id(activity).single().id;
  }
  void attempt(const Id& instance, const char* activity) {
    try {
      engine_.management().execute(job_at(instance, activity));
    } catch (const StepFailed& failure) {
      std::puts(failure.what());
    }
  }
  std::string keep_ticket(const Id& instance, const char* activity) {
    const std::string url =
        engine_.callbacks().url(runtime_.executions().process_instance_id(instance).activity_id(activity).single().id);
    std::string ticket = url.substr(url.rfind('/') + 1);
    runtime_.set_variables(instance, {{"ticket", ticket}});
    return ticket;
  }

  TestEngine engine_;
  Runtime& runtime_ = engine_.runtime();
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw InvalidArgument("usage: write_format DATABASE FOLDER_OF_THE_MODELS");
  Fixture fixture(arguments[1], arguments[2]);
  fixture.write_waits();
  fixture.write_outside();
  fixture.write_more();
  fixture.write_start_triggers();
  fixture.write_repairs_and_indexes();
  fixture.crash();
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
