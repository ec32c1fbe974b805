// The figures, the lists that the tally answers, and the indexes on variables.
#include <random>

#include "stored.hpp"

namespace sluice::test {
namespace {

using Figures = Stored;

std::vector<std::int64_t> counts(const Tallies& tallies) {
  return {tallies.running, tallies.waiting, tallies.retrying, tallies.dead_letters, tallies.user_tasks};
}

ActivityStatistics at(const DefinitionStatistics& statistics, const std::string& activity) {
  const auto found = std::ranges::find(statistics.activities, activity, &ActivityStatistics::activity_id);
  return found != statistics.activities.end() ? *found : ActivityStatistics();
}

TEST_F(Figures, FollowAnInstanceFromItsStartToItsEnd) {
  engine.deploy(every_wait());
  EXPECT_THAT(counts(insight.overview()), ElementsAre(0, 0, 0, 0, 0));
  EXPECT_FALSE(insight.overview().oldest_wait);
  const Id id = start();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 0, 0, 1));
  engine.run_jobs();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 1, 0, 1));
  engine.advance(1min);
  exhaust_jobs();
  EXPECT_THAT(counts(insight.overview()), ElementsAre(2, 9, 0, 1, 1));
  EXPECT_THAT(findings(), IsEmpty());

  const DefinitionSummary summary = insight.definitions().where("key", "p").single();
  EXPECT_THAT(counts(summary), ElementsAre(1, 8, 0, 1, 1));
  const DefinitionStatistics statistics = insight.statistics(summary.definition.id);
  EXPECT_THAT(counts(statistics), ElementsAre(1, 8, 0, 1, 1));
  EXPECT_EQ(at(statistics, "fail").dead_letters, 1);
  EXPECT_EQ(at(statistics, "each").waiting, 2);
  EXPECT_EQ(at(statistics, "down").waiting, 0);
  EXPECT_EQ(at(statistics, "down").active, 1);
  EXPECT_EQ(at(statistics, "late").active, 0);

  runtime.delete_instance(id);
  EXPECT_THAT(counts(insight.overview()), ElementsAre(0, 0, 0, 0, 0));
  EXPECT_EQ(engine.history().instances().where("finished", true).count(), 2);
  engine.history().delete_instance(id);
  EXPECT_EQ(engine.history().instances().count(), 0);
  EXPECT_THROW(insight.statistics("p:9:999"), NotFound);
}

TEST_F(Figures, TheSeriesHasEachStartAndEndInItsBucket) {
  engine.deploy(model(line(receive("wait"), {"wait"})));
  const Id first = start();
  start();
  engine.advance(20min + 30s);
  trigger(first, "wait");
  engine.history().delete_instance(first);

  const Overview hour = insight.overview(1h);
  ASSERT_EQ(hour.series.size(), 60);
  EXPECT_EQ(hour.bucket, 1min);
  EXPECT_EQ(hour.series.back().time, engine.now() - 30s);
  for (std::size_t i = 0; i < 60; ++i) {
    EXPECT_EQ(hour.series[i].started, i == 39 ? 2 : 0) << i;
    EXPECT_EQ(hour.series[i].finished, i == 59 ? 1 : 0) << i;
  }
  const Overview month = insight.overview(24h * 30);
  EXPECT_EQ(month.series.size(), 120);
  EXPECT_EQ(month.series.back().started, 2);
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.overview(24h * 40); }), HasSubstr("31 days"));

  engine.advance(24h * 40);
  start();
  EXPECT_EQ(number("SELECT count(*) FROM flow"), 1);
}

TEST_F(Figures, TheTypicalTimeIsTheMedianOfCompletedVisits) {
  engine.deploy(model(line(receive("a") + receive("b"), {"a", "b"})));
  for (const Duration time : {Duration(1s), Duration(1h), Duration(7s)}) {
    const Id id = start();
    engine.advance(time);
    trigger(id, "a");
    engine.advance(1min);
    if (time == 1s) runtime.delete_instance(id);
  }
  const DefinitionStatistics statistics = insight.statistics(insight.definitions().single().definition.id);
  EXPECT_EQ(at(statistics, "a").typical, Duration(7s));
  EXPECT_EQ(at(statistics, "a").samples, 3);
  EXPECT_EQ(at(statistics, "b").typical, std::nullopt);
  EXPECT_EQ(at(statistics, "b").waiting, 2);
}

TEST_F(Figures, OldWaitsComeFirstAndSayWhetherTheyCanBeSentAgain) {
  engine.deploy(model(line(receive("wait") + service("call", triggerable), {"wait", "call"})));
  const Id first = start();
  engine.advance(1h);
  const Id second = start();
  engine.advance(1h);
  trigger(first, "wait");
  engine.advance(1min);

  const auto waits = insight.waits().list();
  ASSERT_EQ(waits.size(), 2);
  EXPECT_EQ(waits[0].process_instance_id, second);
  EXPECT_FALSE(waits[0].can_resend);
  EXPECT_TRUE(waits[1].can_resend);
  EXPECT_EQ(insight.overview().oldest_wait->id, waits[0].id);
  EXPECT_EQ(insight.waits().where("olderThan", "PT1H").single().id, waits[0].id);
  EXPECT_EQ(insight.waits().where("olderThan", "PT2H").count(), 0);
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.waits().where("olderThan", "soon").count(); }),
              HasSubstr("olderThan"));
}

TEST_F(Figures, DeadLettersOfAllVersionsAreGroupedByError) {
  for (const char* key : {"a", "odd", "b"}) {
    engine.deploy(model(line(service("fail", async), {"fail"})));
    start("p", {}, key);
  }
  exhaust_jobs();
  const auto groups = engine.management().group(engine.management().dead_letters());
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].count, 2);
  EXPECT_EQ(engine.management().dead_letters().where("exceptionMessage", groups[1].error).single().business_key, "odd");
}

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

TEST_F(Lists, OfManyTokensAtOneActivityAreInOrder) {
  engine.deploy(model(line(node("receiveTask", "wait", times(2100)), {"wait"})));
  start();
  engine.run_jobs();
  start("plain");
  compare(runtime.executions().where("waiting", true), {{{"activityId", "wait"}}});
}

TEST_F(Figures, ADefinitionsListHasTheTokensOfInstancesThatAnOlderOneCalled) {
  engine.deploy(model(line(receive("wait"), {"wait"})));
  engine.deploy(
      model(line(receive("first") + node("callActivity", "down", times(2001), "calledElement='p'"), {"first", "down"}),
            "caller"));
  const Id caller = start("caller");
  const Id later = start();
  trigger(caller, "first");
  engine.run_jobs();
  auto waits = runtime.executions().process_key("p").activity_id("wait");
  EXPECT_THAT(waits.list(1).at(0).process_instance_id, ::testing::StartsWith(caller + '-'));
  EXPECT_EQ(waits.order_by("id", Order::descending).list(1).at(0).process_instance_id, later);
}

class VariableIndexes : public Stored {
 protected:
  VariableIndexes() { engine.deploy(model(line(receive("wait") + user("review"), {"wait", "review"}))); }

  std::vector<Id> with(const Value& value) { return ids_of(engine.history().instances().variable("v", value).list()); }
};

TEST_F(VariableIndexes, FindWhatAScanFindsWhateverTheType) {
  const Time time = parse_time("2031-02-03T04:05:06Z");
  const std::vector<Value> values{7,
                                  7.0,
                                  Value::decimal("7.00"),
                                  "7",
                                  0,
                                  -0.0,
                                  true,
                                  nullptr,
                                  time,
                                  std::string(999, 'x'),
                                  Value::parse(Type::instant, "2031-02-03T04:05:06Z"),
                                  Json::parse(R"({"a":1,"b":2})"),
                                  Json::parse(R"({"b":2,"a":1})"),
                                  Value::bytes("7")};
  const auto start_each = [&] {
    for (const Value& value : values) {
      start("p", {{"v", value}});
      runtime.delete_instance(start("p", {{"v", value}}));
    }
  };
  const auto count_each = [&] {
    std::vector<std::int64_t> found;
    found.reserve(std::size(values));
    for (const Value& value : values) found.push_back(std::ssize(with(value)));
    for (const char* text : {"v=7", "v=7e0", "v=true", "v=2031-02-03T05:05:06+01:00", "v>6"}) {
      found.push_back(engine.history().instances().where("variable", text).count());
    }
    return found;
  };
  start_each();
  std::vector<std::int64_t> scanned = count_each();
  EXPECT_EQ(scanned.front(), 6);
  EXPECT_FALSE(insight.index_variable("v").is_ready);
  EXPECT_EQ(count_each(), scanned);
  engine.run_jobs();
  EXPECT_TRUE(insight.index_variable("v").is_ready);
  EXPECT_EQ(count_each(), scanned);
  start_each();
  for (std::int64_t& count : scanned) count *= 2;
  EXPECT_EQ(count_each(), scanned);
}

TEST_F(VariableIndexes, FollowChangesThatAnotherEngineMakes) {
  TestEngine other(located());
  const Id id = other.runtime().start("p", {.variables = {{"v", 1}}}).id;
  insight.index_variable("v");
  insight.finish_indexes();
  other.runtime().trigger(Wait{.process_instance_id = id}, {{"v", 2}});
  EXPECT_THAT(with(1), IsEmpty());
  EXPECT_THAT(with(2), ElementsAre(id));
  const Id task = engine.tasks().query().variable("v", 2).single().id;
  other.tasks().complete(task, {{"v", 3}});
  EXPECT_THAT(with(3), ElementsAre(id));
}

TEST_F(VariableIndexes, AreWhatASearchReadsUntilTheyAreDropped) {
  engine.deploy(
      model(line(node("callActivity", "down", times(600) + extensions("<flowable:in source='loopCounter' target='v'/>"),
                      "calledElement='p'"),
                 {"down"}),
            "many"));
  start("many");
  engine.run_jobs();
  insight.index_variable("v");
  insight.finish_indexes();
  EXPECT_EQ(number("SELECT count(*) FROM indexed_value"), 600);
  EXPECT_EQ(with(599).size(), 1);
  damage("UPDATE indexed_value SET hash = 0");
  EXPECT_THAT(with(599), IsEmpty());

  insight.drop_variable_index("v");
  EXPECT_EQ(with(599).size(), 1);
  EXPECT_EQ(runtime.instances().variable("v", Is::at_least, 100).page(300, 5).total, 500);
  engine.run_jobs();
  start("p", {{"v", 1}});
  EXPECT_EQ(number("SELECT count(*) FROM indexed_value"), 0);
  EXPECT_THAT(insight.indexed_variables(), IsEmpty());
  EXPECT_THROW(insight.drop_variable_index("v"), NotFound);
}

TEST_F(VariableIndexes, WithoutOneASearchStillReadsManyInstancesInEachRoundTrip) {
  for (int i = 0; i < 120; ++i) {
    const Id id = start("p", {{"v", i}});
    if (i % 2 == 0) runtime.delete_instance(id);
  }
  const std::int64_t before = engine.management().counters().round_trips;
  EXPECT_EQ(engine.history().instances().variable("v", Is::less, 50).count(), 50);
  EXPECT_EQ(engine.history().activities().activity_id("wait").count(), 120);
  EXPECT_EQ(engine.history().variables().count(), 120);
  EXPECT_LT(engine.management().counters().round_trips - before, 100);
}

TEST_F(VariableIndexes, AreLimitedInNumber) {
  EXPECT_THROW(insight.index_variable(""), InvalidArgument);
  for (int i = 0; i < 20; ++i) insight.index_variable("v" + std::to_string(i));
  EXPECT_NO_THROW(insight.index_variable("v0"));
  EXPECT_THAT(refusal<InvalidArgument>([&] { insight.index_variable("more"); }), HasSubstr("at most 20"));
}

}  // namespace
}  // namespace sluice::test
