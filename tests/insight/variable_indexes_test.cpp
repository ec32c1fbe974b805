#include "stored.hpp"

namespace sluice::test {
namespace {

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
