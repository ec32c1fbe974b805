#include "story.hpp"

#include "elements.hpp"
#include "scenario.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

using enum Act::Kind;

/// Too large to be kept in its token, so a handler that asks for it reads the database.
const std::string large(300, 'x');
/// Too large for one gathered write.
const std::string huge(130'000, 'y');

const std::initializer_list<std::string> order_steps{"hello", "again", "call",   "late", "paid",   "shipped", "alert",
                                                     "timer", "flaky", "doomed", "work", "review", "verify"};

std::vector<Resource> resources(const std::string& version) {
  const std::string order =
      service("hello", triggerable) + service("again", triggerable) + service("call", async + triggerable) +
      receive("late") + catches("paid", on("message", "m")) + catches("shipped", on("message", "m")) +
      catches("alert", on("signal", "s")) + catches("timer", timer("PT1H")) + service("flaky", async) +
      service("doomed", async) + node("serviceTask", "work", "", "camunda:type='external' camunda:topic='t'") +
      user("review") + service("verify");
  return {{"order.bpmn", declared(line(order, order_steps))},
          {"other.bpmn", model(line(receive("first") + receive("second"), {"first", "second"}), "other")},
          {"inbox.trigger", "<trigger><name>inbox</name><class>manual</class><processid>other</processid></trigger>"},
          {"version.txt", version}};
}

void read_large(Task& task) { EXPECT_EQ(task.get<std::string>("large"), large); }

}  // namespace

Story::Story(Plot plot, std::string database, Log log)
    : plot_(plot), database_(std::move(database)), log_(log ? std::move(log) : [](const LogEntry&) {}) {
  acts_.push_back({"open", gradual, [this] { open(); }, [this] { return engine_.has_value(); }});
  if (plot == Plot::upgrade) return;
  add_calls_out();
  add_events();
  acts_.push_back({"close and open", gradual, acts_.front().call, acts_.front().has_happened});
  add_failures();
  add_repairs();
}

Story::Story(const Story& crashed, std::string database) : Story(crashed.plot_, std::move(database)) {
  now_ = crashed.now_.load();
  is_service_up_ = crashed.is_service_up_.load();
  ticket_ = crashed.ticket_;
  execution_ = crashed.execution_;
}

void Story::open() {
  engine_.emplace(Options{.database = database_,
                          .retry = {.attempts = 20, .first_delay = 30s, .factor = 1},
                          .executor = {.lease = 1h},
                          .callback_base = "https://flow.example/",
                          .clock = [this] { return now_.load(); },
                          .log = log_});
  for (const char* name : {"hello", "again", "call", "verify"}) engine_->handlers().add(name, read_large);
  engine_->handlers().add("flaky", [this](Task&) {
    if (!is_service_up_) throw HandlerFailed("down");
  });
  engine_->handlers().add("doomed", [](Task& task) {
    if (!task.find("fixed")) throw PermanentFailure("refused");
  });
}

void Story::add_jobs(const char* name, Duration pause, std::function<bool()> has_happened) {
  const auto run = [this, pause] {
    now_ = now_.load() + pause;
    engine_->executor().run_due_jobs();
  };
  acts_.push_back({name, gradual, run, std::move(has_happened)});
}

void Story::add_calls_out() {
  acts_.push_back({"deploy", repeatable,
                   [this] { engine_->repository().deploy(resources("1"), {.skip_unchanged = true}); },
                   [this] { return engine_->repository().deployments().count() >= 1; }});
  acts_.push_back({"index a variable", gradual,
                   [this] {
                     engine_->insight().index_variable("status");
                     engine_->insight().finish_indexes();
                   },
                   [this] {
                     const auto indexes = engine_->insight().indexed_variables();
                     return !indexes.empty() && indexes.front().is_ready;
                   }});
  acts_.push_back({"start", repeatable,
                   [this] {
                     engine_->runtime().start("p", {.business_key = "A",
                                                    .variables = {{"large", large}},
                                                    .return_variables = true,
                                                    .idempotency_key = "start",
                                                    .wait = AwaitOptions{.activity_id = "hello"}});
                   },
                   [this] { return has_reached("hello"); }});
  add_jobs("finish the caller's attempt", 1min, [this] { return !job_at("hello"); });
  acts_.push_back(
      {"trigger by business key", repeatable,
       [this] { engine_->runtime().trigger(Wait{.business_key = "A"}, {}, {.idempotency_key = "trigger"}); },
       [this] { return has_passed("hello"); }});
  add_jobs("finish the trigger's attempt", 1min, [this] { return !job_at("again"); });
  acts_.push_back({"ask for a callback URL", gradual,
                   [this] {
                     const std::string url = engine_->callbacks().url(execution_at("again"));
                     ticket_ = ticket_in(url);
                   },
                   [this] { return !ticket_.empty(); }});
  acts_.push_back({"call back", repeatable, [this] { engine_->callbacks().deliver(ticket_, {}); },
                   [this] { return has_passed("again"); }});
  acts_.push_back({"trigger early", single,
                   [this] { engine_->runtime().trigger(execution_at("call"), {{"status", "early"}}); },
                   [this] {
                     const auto story = engine_->history().timeline(instance("A"));
                     return std::ranges::count(story, "trigger held", &HistoryEvent::what) == 1;
                   }});
  add_jobs("call out", 1min, [this] { return has_passed("call"); });
}

void Story::add_events() {
  const auto send = [this](const char* key, std::optional<Duration> time_to_live) {
    engine_->messages().send(
        {.name = "paid", .to = {.business_key = "A"}, .time_to_live = time_to_live, .idempotency_key = key});
  };
  acts_.push_back({"send a message early", repeatable, [send] { send("early", 1000h); },
                   [this] { return engine_->messages().buffered().count() == 1 || has_passed("paid"); }});
  acts_.push_back({"find the wait", gradual, [this] { execution_ = execution_at("late"); },
                   [this] { return !execution_.empty(); }});
  acts_.push_back({"trigger late", repeatable,
                   [this] { engine_->runtime().trigger(execution_, {}, {.idempotency_key = "late"}); },
                   [this] { return has_passed("late"); }});
  add_jobs("deliver the early message", 1min, [this] { return has_passed("paid"); });
  acts_.push_back({"send a message", repeatable, [send] { send("on time", std::nullopt); },
                   [this] { return has_passed("shipped"); }});
  acts_.push_back({"broadcast", repeatable,
                   [this] { engine_->runtime().broadcast("alert", {}, {.idempotency_key = "signal"}); },
                   [this] { return has_passed("alert"); }});
}

void Story::add_failures() {
  add_jobs("fire the timer, and fail", 1h, [this] {
    const auto job = job_at("flaky");
    return job ? job->error == "down" : has_passed("flaky");
  });
  acts_.push_back({"bring the service up", repeatable, [this] { is_service_up_ = true; },
                   [this] { return is_service_up_.load(); }});
  add_jobs("retry, and die", 1min,
           [this] { return engine_->management().dead_letters().count() == 1 || has_audited("retry"); });
  acts_.push_back({"requeue the dead letters", repeatable,
                   [this] {
                     const BulkResult result = engine_->repairs().retry(engine_->management().dead_letters(),
                                                                        {.variables = {{"fixed", true}}});
                     if (result.first_error) std::rethrow_exception(result.first_error);
                   },
                   [this] { return has_audited("retry"); }});
  add_jobs("run the requeued job", 1min, [this] { return has_passed("doomed"); });
  acts_.push_back({"fetch an external job", gradual,
                   [this] { engine_->external_jobs().acquire({.topic = "t", .worker = "w", .lock_duration = 24h}); },
                   [this] { return has_passed("work") || job_at("work").value().owner == "w"; }});
  acts_.push_back({"complete the external job", single,
                   [this] { engine_->external_jobs().complete(job_at("work").value().id, "w"); },
                   [this] { return has_passed("work"); }});
  acts_.push_back({"complete the user task", single,
                   [this] { engine_->tasks().complete(engine_->tasks().query().single().id); },
                   [this] { return has_passed("verify"); }});
}

void Story::add_repairs() {
  acts_.push_back({"submit an event", repeatable,
                   [this] { engine_->start_triggers().submitter("inbox")->submit({.id = "1", .business_key = "B"}); },
                   [this] { return has_reached("first"); }});
  acts_.push_back({"deploy again", repeatable,
                   [this] { engine_->repository().deploy(resources("2"), {.skip_unchanged = true}); },
                   [this] { return engine_->repository().deployments().count() >= 2; }});
  const auto add = [this](const char* action, const std::function<void(Repairs, const Id&)>& repair) {
    acts_.push_back({action, single, [this, repair] { repair(engine_->repairs(), instance("B")); },
                     [this, action] { return has_audited(action); }});
  };
  add("set variables", [](Repairs repairs, const Id& id) { repairs.set_variables(id, {{"huge", huge}}); });
  add("suspend", [](Repairs repairs, const Id& id) { repairs.suspend(id); });
  add("resume", [](Repairs repairs, const Id& id) { repairs.resume(id); });
  add("move", [](Repairs repairs, const Id& id) { repairs.move(id, {"first"}, {"second"}); });
  add("migrate", [this](Repairs repairs, const Id& id) {
    repairs.migrate(id, {engine_->repository().definitions().where("key", "other").where("version", 2).single().id});
  });
  add("cancel", [](Repairs repairs, const Id& id) { repairs.cancel(id); });
}

Id Story::instance(const char* business_key) {
  return engine_->history().instances().business_key(business_key).single().id;
}
Id Story::execution_at(const char* activity) {
  return engine_->runtime().executions().activity_id(activity).single().id;
}
std::optional<Job> Story::job_at(const char* activity) {
  return engine_->management().jobs().activity_id(activity).find();
}
bool Story::has_reached(const char* activity) {
  return engine_->history().activities().activity_id(activity).count() > 0;
}
bool Story::has_passed(const char* activity) {
  return engine_->history().activities().activity_id(activity).where("finished", true).count() > 0;
}
bool Story::has_audited(const char* action) { return engine_->repairs().audit().where("action", action).count() > 0; }

void Story::expect_the_end() {
  EXPECT_THAT(engine_->insight().check(), IsEmpty());
  if (plot_ == Plot::upgrade) {
    EXPECT_EQ(engine_->insight().overview().running, 15);
    EXPECT_EQ(engine_->runtime().variable(instance("K-1"), "large"), Value(large));
    return;
  }
  std::vector<std::string> visited;
  for (const ActivityInstance& each : engine_->history().activities().process_instance_id(instance("A")).list()) {
    if (std::ranges::contains(order_steps, each.activity_id)) visited.push_back(each.activity_id);
  }
  EXPECT_THAT(visited, ::testing::ElementsAreArray(order_steps));
  EXPECT_EQ(engine_->history().instances().variable("status", "early").single().end_activity_id, "end");
  EXPECT_TRUE(engine_->history().variables_of(instance("B")).at("huge") == Value(huge));
  EXPECT_EQ(engine_->history().instances().count(), 2);
  EXPECT_EQ(engine_->repository().deployments().count(), 2);
  EXPECT_EQ(engine_->repairs().audit().count(), 7);
  EXPECT_EQ(engine_->runtime().executions().count(), 0);
  EXPECT_EQ(engine_->management().jobs().count(), 0);
  EXPECT_EQ(engine_->management().stray_triggers().count(), 0);
  EXPECT_EQ(engine_->messages().buffered().count(), 0);
}

}  // namespace sluice::test
