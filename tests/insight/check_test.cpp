// What the check finds in instances that are stuck or damaged, and that it finds nothing in sound ones.
#include <fstream>

#include "stored.hpp"
#include "traffic.hpp"

namespace sluice::test {
namespace {

using ::testing::Contains;

class Check : public Stored {
 protected:
  /// What the check says of an instance that waits in every way, after this statement.
  std::vector<std::string> after(const std::string& sql) {
    engine.deploy(every_wait());
    start();
    EXPECT_THAT(findings(), IsEmpty());
    damage(sql);
    return findings();
  }

  static auto has(const std::string& place, const std::string& words) {
    return Contains(AllOf(::testing::StartsWith(place), HasSubstr(words)));
  }
};

TEST_F(Check, RaisesNoAlarmOnABusyDatabase) {
  engine.deploy(busy_model());
  TestEngine other(located());
  other.handlers().add("call", [](Task&) {});
  const Traffic here(engine);
  const Traffic there(other);
  while (here.finished + there.finished < 60 && !here.has_failed()) ASSERT_THAT(findings(), IsEmpty());
}

TEST_F(Check, FindsATokenThatWaitsForNothingUnlessATimerWillCancelIt) {
  engine.deploy(model(line(service("fail", async), {"fail"})));
  engine.deploy(model(
      branches(sub("scope", service("fail", async), {"fail"}) + boundary("late", "scope", timer("P1D")), {"scope"}),
      "timed"));
  const Id id = start();
  start("timed");
  for (const Job& job : engine.management().jobs().activity_id("fail").list()) engine.management().delete_job(job.id);
  EXPECT_THAT(findings(), ElementsAre("stuck at fail: it waits for nothing, as after its job was deleted"));
  EXPECT_EQ(insight.check().at(0).process_instance_id, id);
  runtime.delete_instance(id);
}

TEST_F(Check, FindsAJoinThatNoTokenCanReach) {
  engine.deploy(model(branches(receive("a") + receive("b") + receive("aside") +
                                   node("exclusiveGateway", "choice", "", "default='choice-out'") + ends("out") +
                                   node("parallelGateway", "join") + flow("a", "join") + path({"b", "choice", "out"}) +
                                   flow("choice", "join", "${false}"),
                               {"a", "b", "aside"})));
  const Id id = start();
  trigger(id, "a");
  EXPECT_THAT(findings(), IsEmpty());
  const std::string finding = "stuck at join: no token can reach this join by 'choice-join'";
  trigger(id, "b");
  EXPECT_THAT(findings(), ElementsAre(finding));
  trigger(id, "aside");
  EXPECT_THAT(findings(), ElementsAre(finding));
  runtime.delete_instance(id);
}

TEST_F(Check, ATokenWithAJobBeforeAJoinIsOnItsWay) {
  engine.deploy(model(branches(
      receive("a") + receive("b") + node("parallelGateway", "join", "", async) + flow("a", "join") + flow("b", "join"),
      {"a", "b"})));
  const Id id = start();
  trigger(id, "a");
  engine.run_jobs();
  trigger(id, "b");
  EXPECT_THAT(findings(), IsEmpty());
  runtime.delete_instance(id);
}

TEST_F(Check, FindsAScopeWithNoChild) {
  EXPECT_THAT(after("DELETE FROM execution WHERE activity = 'inner'"),
              AllOf(has("stuck", "nothing runs within it"), has("damaged", "should have 1")));
}

TEST_F(Check, FindsACallerWhoseCalleeIsGone) {
  EXPECT_THAT(after("DELETE FROM execution WHERE instance <> root"),
              AllOf(has("stuck at down", "that it called is gone"), has("damaged", "running instance")));
}

TEST_F(Check, FindsAMissingJobRow) {
  EXPECT_THAT(after("DELETE FROM job WHERE activity = 'pause'"), has("damaged at pause", "missing"));
}

TEST_F(Check, FindsAJobRowInTheWrongState) {
  EXPECT_THAT(after("UPDATE job SET state = 3 WHERE activity = 'pause'"), has("damaged at pause", "does not agree"));
}

TEST_F(Check, FindsAMissingSubscriptionRow) {
  EXPECT_THAT(after("DELETE FROM subscription"), has("damaged at mail", "missing"));
}

TEST_F(Check, FindsAMissingTaskRow) { EXPECT_THAT(after("DELETE FROM task"), has("damaged at review", "missing")); }

TEST_F(Check, FindsRowsWhoseTokenIsGone) {
  EXPECT_THAT(after("DELETE FROM execution WHERE activity IN ('pause', 'mail', 'wait')"),
              AllOf(has("damaged at :", "row of job"), has("damaged at :", "row of subscription"),
                    has("damaged at late", "above it is gone")));
}

TEST_F(Check, FindsStateThatCannotBeRead) {
  EXPECT_THAT(after("UPDATE execution SET state = substr(state, 1, 5) WHERE activity = 'review'"),
              ElementsAre(::testing::StartsWith("damaged at review: its state cannot be read")));
}

TEST_F(Check, FindsACounterThatDisagrees) {
  EXPECT_THAT(
      after("UPDATE tally SET n = n + 4 WHERE activity = 'review'"),
      ElementsAre("miscounted at review: a counter of 'p' says 5 executions that wait for task, and there are 1"));
}

TEST(FileCheck, FindsAPageThatWasOverwritten) {
  const TempFolder folder;
  std::int64_t offset = 0;
  {
    TestEngine engine({.database = folder / "test.db"});
    engine.deploy(model(line(receive("wait"), {"wait"})));
    engine.runtime().start("p");
    persistence::Database({folder / "test.db"}).read([&](persistence::Connection& connection) {
      offset =
          connection
              .integer("SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'history'")
              .value();
    });
  }
  std::fstream(folder / "test.db").seekp(offset) << std::string(100, 'x');
  const auto findings = TestEngine({.database = folder / "test.db"}).insight().check();
  ASSERT_THAT(findings, ::testing::Not(IsEmpty()));
  EXPECT_EQ(findings[0].kind, "corrupt");
}

}  // namespace
}  // namespace sluice::test
