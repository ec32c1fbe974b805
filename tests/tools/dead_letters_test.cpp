#include "command_test.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

class DeadLetters : public CommandTest {
 protected:
  Words dead(const Words& filters = {}) const {
    return column(json(Words{"deadletter", "list"} + filters)["data"], "id");
  }
  Words jobs(const std::string& state) const { return column(json({"job", "list", "--state", state})["data"], "id"); }

  Id first_ = add_dead_letter("order", "Connection refused");
  Id second_ = add_dead_letter("order", "Connection refused");
  Id third_ = add_dead_letter("mortgage", "100% wrong");
};

using testing::UnorderedElementsAre;

TEST_F(DeadLetters, AreCountedByProcessActivityAndError) {
  const Json groups = json({"deadletter", "list"})["groups"];
  EXPECT_THAT(column(groups, "count"), ElementsAre("2", "1"));
  EXPECT_THAT(column(groups, "processKey"), ElementsAre("order", "mortgage"));
  EXPECT_THAT(column(groups, "activityId"), ElementsAre("call", "call"));
  EXPECT_THAT(column(groups, "error"), ElementsAre(HasSubstr("Connection refused"), HasSubstr("100% wrong")));
  EXPECT_THAT(run({"deadletter", "list", "--limit", "2"}).out,
              AllOf(HasSubstr("Dead letters: 3"), HasSubstr("and 1 more"), HasSubstr("2      order     call")));
}

TEST_F(DeadLetters, FiltersAndIdsNarrowTheList) {
  EXPECT_THAT(dead({"--process", "order"}), UnorderedElementsAre(first_, second_));
  EXPECT_THAT(dead({"--error", "REFUSED", "--activity", "call"}), UnorderedElementsAre(first_, second_));
  EXPECT_THAT(dead({"--error", "%"}), ElementsAre(third_));
  EXPECT_THAT(dead({first_, third_, "--process", "order"}), ElementsAre(first_));
  EXPECT_THAT(dead({"--activity", "other"}), IsEmpty());
}

TEST_F(DeadLetters, ShowHasTheErrorOfEveryAttempt) {
  const Json shown = json({"deadletter", "show", third_})["data"];
  ASSERT_THAT(column(shown, "id"), ElementsAre(third_));
  EXPECT_THAT(column(shown.items()[0]["attempts"], "error"),
              AllOf(testing::SizeIs(3), testing::Each(HasSubstr("100% wrong"))));
  EXPECT_THAT(run({"deadletter", "show", third_}).out, HasSubstr("Failed attempts: 3"));
}

TEST_F(DeadLetters, ARefusedChangeOrADryRunChangesNothing) {
  for (const char* verb : {"retry", "delete"}) {
    expect_failure(run({"deadletter", verb}), 2, "--all");
    expect_failure(run({"deadletter", verb, "--process", ""}), 2, "empty");
    expect_failure(run({"deadletter", verb, first_, "987654321"}), 3, "987654321");
    expect_failure(run({"deadletter", verb, first_, "not-an-id"}), 3, "not-an-id");
    EXPECT_EQ(json({"deadletter", verb, "--all", "--dry-run"})["count"], 3);
    EXPECT_EQ(json({"deadletter", verb, "--process", "other"})["count"], 0);
  }
  EXPECT_THAT(dead(), UnorderedElementsAre(first_, second_, third_));
}

TEST_F(DeadLetters, ADryRunNamesItsVariablesAndItsRate) {
  const Words plain{"deadletter", "retry", "--all", "--dry-run"};
  const Words command = plain + Words{"--rate", "50", "--var", "region=eu"};
  EXPECT_THAT(run(command).out, AllOf(HasSubstr(R"(variables {"region":"eu"})"), HasSubstr("at most 50 a second")));
  const Json plan = json(command);
  EXPECT_EQ(plan["variables"]["region"], "eu");
  EXPECT_EQ(plan["ratePerSecond"], 50);
  EXPECT_THAT(run(plain).out, AllOf(Not(HasSubstr("variables")), Not(HasSubstr("a second"))));
}

TEST_F(DeadLetters, RetryRequeuesWhatWasSelectedWhateverTheLimit) {
  EXPECT_THAT(run({"deadletter", "retry", "--process", "order", "--limit", "1"}).out,
              HasSubstr("Requeued 2 dead letters."));
  EXPECT_THAT(jobs("ready"), UnorderedElementsAre(first_, second_));
  EXPECT_THAT(jobs("dead"), ElementsAre(third_));
  expect_failure(run({"deadletter", "retry", first_, third_}), 1, "not a dead letter");
  EXPECT_THAT(dead(), ElementsAre(third_));
}

TEST_F(DeadLetters, DeleteRemovesWhatWasSelected) {
  EXPECT_EQ(json({"deadletter", "delete", first_})["ids"], Json(Json::Array{first_}));
  EXPECT_THAT(dead(), UnorderedElementsAre(second_, third_));
  EXPECT_EQ(json({"deadletter", "delete", "--all"})["count"], 2);
  EXPECT_EQ(json({"job", "list"})["total"], 0);
}

TEST_F(DeadLetters, ShowPrintsAWorkersWholeStackTrace) {
  deploy(model(line(worker_task("work"), {"work"}), "outside"));
  start({"outside"});
  {
    Engine engine({.database = db_});
    const Id job = engine.external_jobs().acquire({.topic = "t", .worker = "w"}).at(0).job.id;
    const std::string trace = "\tat " + std::string(500, 'x') + "\r\nCaused by: \x1b[2J";
    engine.external_jobs().fail(job, "w", {.message = "no", .details = trace, .retries = 0});
  }
  EXPECT_THAT(run({"deadletter", "show", "--process", "outside"}).out, HasSubstr("\n  Caused by: \\u001b[2J\n"));
  EXPECT_THAT(run({"deadletter", "show", third_}).out, Not(HasSubstr("in full")));
}

}  // namespace
}  // namespace sluice::test
