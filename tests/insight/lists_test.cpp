// The lists that the tally answers, each against the same list read row by row.
#include <array>
#include <random>

#include "stored.hpp"

namespace sluice::test {
namespace {

class Lists : public Stored {
 protected:
  using Filters = std::vector<std::pair<std::string, Value>>;

  /// Instances of several processes and versions, in every state.
  void SetUp() override {
    std::minstd_rand random(7);
    engine.deploy(model(R"(<startEvent id="wait">)" + cycle("R/P99D") + "</startEvent>", "clock"));
    for (int round = 0; round < 3; ++round) {
      if (round != 1) engine.deploy(every_wait());
      engine.deploy(model(line(receive("wait") + user("review"), {"wait", "review"}), "plain"));
      for (int i = 0; i < 9; ++i) {
        const Id id = start(std::array{"p", "plain", "plain", "child"}.at(random() % 4));
        engine.advance(Duration(random() % 2 * 9000));
        const auto fate = random() % 6;
        if (fate == 0) runtime.delete_instance(id);
        if (fate == 1) runtime.suspend(id);
        if (fate == 2 && insight.waits().process_instance_id(id).activity_id("wait").find()) trigger(id, "wait");
      }
      if (round == 0) exhaust_jobs();
      if (round == 1) engine.run_jobs();
    }
  }

  /// With a filter that the tally lacks and that excludes nothing, a list is read row by row.
  template <class Record>
  void compare(const Query<Record>& all, const std::vector<Filters>& choices, const std::string& sort = "") {
    const auto plain = engine.repository().definitions().where("key", "plain").where("version", 2).single();
    std::int64_t seen = 0;
    for (const Filters& definition :
         {Filters(), Filters{{"processDefinitionKey", "p"}}, Filters{{"processDefinitionId", plain.id}}}) {
      for (const Filters& choice : choices) {
        Query<Record> quick = all;
        std::string names;
        for (const Filters* filters : {&definition, &choice}) {
          for (const auto& [name, value] : *filters) {
            quick.where(name, value);
            names += name + "=" + value.to_string() + " ";
          }
        }
        SCOPED_TRACE(names);
        seen += compare_pages(quick, sort);
      }
    }
    EXPECT_GT(seen, 0);
  }

 private:
  template <class Record>
  std::int64_t compare_pages(Query<Record> quick, const std::string& sort) {
    std::int64_t total = 0;
    for (const Order order : {Order::ascending, Order::descending}) {
      quick.order_by(sort, order);
      std::vector<Id> expected = ids_of(Query(quick).where("businessKeyNotEquals", "none").list());
      total = std::ssize(expected);
      EXPECT_EQ(ids_of(quick.list()), expected);
      const Page<Record> page = quick.page(1, 2);
      EXPECT_EQ(page.total, total);
      expected.resize(std::min<std::size_t>(expected.size(), 3));
      if (!expected.empty()) expected.erase(expected.begin());
      EXPECT_EQ(ids_of(page.records), expected);
      const Page<Record> uncounted = quick.uncounted_page(1, 2);
      EXPECT_EQ(ids_of(uncounted.records), expected);
      EXPECT_EQ(uncounted.total, total > 1 ? std::min<std::int64_t>(total, 3) : 0);
    }
    return total;
  }
};

TEST_F(Lists, OfInstancesAreThoseThatAScanGives) {
  const std::vector<Filters> choices{{},
                                     {{"finished", true}},
                                     {{"finished", false}},
                                     {{"suspended", true}},
                                     {{"suspended", false}},
                                     {{"excludeSubprocesses", true}},
                                     {{"activityId", "wait"}},
                                     {{"activityId", "each"}},
                                     {{"activityId", "late"}},
                                     {{"activityId", "inner"}},
                                     {{"activityId", "inner"}, {"excludeSubprocesses", true}},
                                     {{"activityId", "wait"}, {"finished", true}}};
  compare(engine.history().instances(), choices);
  compare(runtime.instances(), choices);
  compare(runtime.instances(), {{}, {{"activityId", "wait"}}}, "startTime");
}

TEST_F(Lists, OfExecutionsAreThoseThatAScanGives) {
  const Time middle = insight.waits().page(insight.waits().count() / 2, 1).records.at(0).since;
  const std::vector<Filters> choices{{},
                                     {{"activityId", "wait"}},
                                     {{"activityId", "each"}},
                                     {{"waitsFor", "trigger"}},
                                     {{"waiting", false}},
                                     {{"sinceBefore", middle}},
                                     {{"waiting", true}, {"sinceBefore", middle}},
                                     {{"waiting", true}, {"sinceBefore", middle - 20s}}};
  compare(runtime.executions(), choices);
  compare(runtime.executions(), choices, "since");
}

TEST_F(Lists, OfTasksJobsAndSubscriptionsAreThoseThatAScanGives) {
  compare(engine.tasks().query(), {{}, {{"taskDefinitionKey", "review"}}, {{"activityId", "wait"}}});
  compare(runtime.event_subscriptions(), {{}, {{"activityId", "mail"}}});
  // The job of the start event has no instance, and so no business key to be unequal.
  compare(engine.management().jobs().where("processDefinitionKeyNotEquals", "clock"),
          {{},
           {{"state", "dead"}},
           {{"state", "dead"}, {"errorContains", "NO"}},
           {{"state", "dead"}, {"exceptionMessage", "other"}},
           {{"state", "scheduled,suspended"}},
           {{"state", "ready"}, {"external", false}},
           {{"external", true}},
           {{"withException", true}},
           {{"activityId", "pause"}}});
  EXPECT_EQ(engine.management().jobs().process_key("clock").single().type, "timer-start-event");
}

TEST_F(Lists, OfTokensAtManyActivitiesAreInOrderAndCostAFewRoundTrips) {
  std::string elements = node("parallelGateway", "fork");
  for (int i = 0; i < 90; ++i) {
    // The order of their names is not that of their ids.
    const std::string id = "é" + std::to_string(i * 37 % 90);
    elements += (i % 3 == 0 ? user(id) : i % 3 == 1 ? receive(id) : service(id, async)) + flow("fork", id);
  }
  engine.deploy(model(branches(elements, {"fork"})));
  start();
  const Time middle = engine.now();
  engine.advance(1s);
  start();
  const auto waits = runtime.executions().where("waiting", true);
  for (const char* sort : {"", "since"}) compare(waits, {{}, {{"sinceBefore", middle}}}, sort);
  compare(engine.tasks().query(), {{}});
  compare(engine.management().jobs().where("processDefinitionKeyNotEquals", "clock"), {{}});

  const std::int64_t before = engine.management().counters().round_trips;
  EXPECT_EQ(Query(waits).where("sinceBefore", middle).order_by("since").page(0, 2).records.size(), 2);
  EXPECT_LT(engine.management().counters().round_trips - before, 45);
}

TEST_F(Lists, OfManyTokensAtOneActivityAreInOrder) {
  engine.deploy(model(line(node("receiveTask", "wait", times(2100)), {"wait"})));
  start();
  engine.run_jobs();
  start("plain");
  compare(runtime.executions().where("waiting", true), {{{"activityId", "wait"}}});
  engine.advance(9s);
  start();
  engine.run_jobs();
  const Time now = engine.now();
  compare(runtime.executions().where("waiting", true), {{{"sinceBefore", now - 8s}}, {{"sinceBefore", now - 1s}}},
          "since");
}

}  // namespace
}  // namespace sluice::test
