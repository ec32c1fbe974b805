// Retention, backups and the check.
#include <fstream>
#include <future>
#include <sluice/databases.hpp>

#include "process.hpp"
#include "stored.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;

/// Other threads start and finish instances of the process "p" of `busy_model` for as long as it lives.
class Traffic {
 public:
  explicit Traffic(Engine& engine) {
    for (auto& client : clients_) {
      client = std::async(std::launch::async, [this, &engine] {
        for (; !is_done_; ++finished) {
          const Id id = engine.runtime().start("p").id;
          for (const char* activity : {"call", "wait"})
            engine.runtime().trigger(Wait{.process_instance_id = id, .activity_id = activity});
        }
      });
    }
  }
  ~Traffic() {
    is_done_ = true;
    for (auto& client : clients_) EXPECT_NO_THROW(client.get());
  }
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;

  bool has_failed() const { return clients_[0].wait_for(0s) == std::future_status::ready; }
  std::atomic<int> finished = 0;

 private:
  std::atomic<bool> is_done_ = false;
  std::array<std::future<void>, 3> clients_;
};

std::string fork_and_join(const std::string& elements, const std::string& left, const std::string& right) {
  return branches(elements + node("parallelGateway", "join") + flow(left, "join") + flow(right, "join"), {left, right});
}

std::string busy_model() {
  return model(fork_and_join(service("call", triggerable) + receive("wait"), "call", "wait"));
}

class Retention : public Stored {
 protected:
  Retention() : Stored({.callback_base = "http://127.0.0.1/", .history_retention = 24h}) {}

  std::int64_t rows() {
    std::int64_t all = 0;
    for (const std::string table : {"instance", "history", "variable", "callback", "stray_trigger", "indexed_value"}) {
      all += number("SELECT count(*) FROM " + table);
    }
    return all;
  }
};

TEST_F(Retention, TakesEveryRowOfWhatEndedLongEnoughAgo) {
  insight.index_variable("large");
  std::string url;
  engine.handlers().add("ask", [&](Task& task) { url = task.callback_url(); });
  engine.deploy(every_wait());
  engine.deploy(model(line(service("ask", triggerable), {"ask"}), "asks"));
  const Id answered = start("asks", {{"large", std::string(999, 'x')}});
  engine.callbacks().deliver(url.substr(url.rfind('/') + 1), {});
  const Id cancelled = start();
  engine.advance(2h);
  runtime.delete_instance(cancelled);

  engine.advance(22h - 1s);
  engine.run_jobs();
  EXPECT_EQ(engine.history().instances().count(), 3);
  engine.advance(2s);
  engine.run_jobs();
  EXPECT_FALSE(engine.history().instances().id(answered).find());
  EXPECT_EQ(engine.history().instances().count(), 2);
  engine.advance(2h);
  engine.run_jobs();
  EXPECT_EQ(rows(), 0);
}

TEST_F(Retention, SparesWhatRunsAndWhatThatHasCalled) {
  engine.deploy(every_wait());
  const Id id = start();
  runtime.trigger(runtime.executions().activity_id("inner").single().id);
  engine.advance(48h);
  engine.run_jobs();
  EXPECT_EQ(insight.prune_history(0s), 0);
  EXPECT_EQ(engine.history().instances().count(), 2);
  EXPECT_THAT(engine.history().timeline(id), ::testing::Not(IsEmpty()));
}

TEST_F(Retention, KeepsTheSizeLevelUnderSteadyLoad) {
  engine.deploy(model(line(node("task", "work"), {"work"})));
  std::vector<std::int64_t> sizes;
  for (int day = 0; day < 4; ++day) {
    for (int i = 0; i < 150; ++i) start("p", {{"note", std::string(200, 'x')}});
    engine.advance(13h);
    engine.run_jobs();
    sizes.push_back(rows());
  }
  EXPECT_THAT(sizes, ::testing::Each(300));
}

TEST_F(Retention, IsOffUnlessSetAndCanBeDoneByHand) {
  TestEngine keeper(located());
  const Id deployment = keeper.deploy(model(line(node("task", "work"), {"work"}))).deployment.id;
  for (int i = 0; i < 130; ++i) keeper.runtime().start("p");
  keeper.advance(1000h);
  const Id recent = keeper.runtime().start("p").id;
  keeper.run_jobs();
  EXPECT_EQ(keeper.insight().count_prunable(1h), 130);
  std::vector<std::int64_t> reports;
  EXPECT_EQ(keeper.insight().prune_history(1h, [&](std::int64_t done) { reports.push_back(done); }), 130);
  EXPECT_THAT(reports, ElementsAre(128, 130));
  EXPECT_EQ(keeper.history().instances().single().id, recent);
  EXPECT_THROW(keeper.insight().prune_history(-1h), InvalidArgument);

  keeper.repository().delete_deployment(deployment);
  EXPECT_EQ(number("SELECT count(*) FROM resource"), 1);
  keeper.insight().prune_history(0s);
  EXPECT_EQ(number("SELECT count(*) FROM resource"), 0);
}

using Backup = Stored;

TEST_F(Backup, OfABusyDatabaseIsWholeAndPrivate) {
  engine.deploy(busy_model());
  const Id waiting = start();
  const Traffic traffic(engine);
  while (traffic.finished < 10 && !traffic.has_failed()) std::this_thread::yield();
  const int finished = traffic.finished;
  const std::string file = folder / "copy.db";
  const std::int64_t bytes = back_up_database(stored.location(), file);
  EXPECT_EQ(bytes, fs::file_size(file));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  TestEngine restored({.database = file, .create = false});
  EXPECT_THAT(restored.insight().check(), IsEmpty());
  EXPECT_GE(restored.history().instances().where("finished", true).count(), finished);
  EXPECT_THAT(restored.waiting_at(waiting), ElementsAre("call", "wait"));
}

TEST_F(Backup, ReplacesNothingAndLeavesNothingIfItFails) {
  const TempFolder out;
  std::ofstream(out / "taken") << "mine";
  std::ofstream(out / "stale-wal") << "log";
  const auto back_up = [&](const std::string& from, const std::string& name) {
    return [=, &out] { back_up_database(from, out / name); };
  };
  EXPECT_THAT(refusal<Conflict>(back_up(stored.location(), "taken")), HasSubstr("taken exists"));
  EXPECT_THAT(refusal<Conflict>(back_up(stored.location(), "stale")), HasSubstr("stale-wal exists"));
  EXPECT_THAT(refusal<InvalidArgument>(back_up(stored.location(), "absent/copy")), HasSubstr("cannot write"));
  EXPECT_THAT(refusal<InvalidArgument>(back_up(stored.location(), "taken/copy")), HasSubstr("cannot write"));
  EXPECT_THAT(refusal<NotFound>(back_up(folder / "absent", "copy")), HasSubstr("no database"));
  EXPECT_THAT(refusal<StorageError>(back_up(out / "taken", "copy")), HasSubstr("database"));
  EXPECT_THAT(refusal<InvalidArgument>(back_up("postgresql://127.0.0.1/db", "copy")), HasSubstr("pg_dump"));
  EXPECT_EQ(fs::file_size(out / "taken"), 4);
  EXPECT_EQ(std::distance(fs::directory_iterator(out.path()), {}), 2);
}

using WriteAheadLog = Stored;

TEST_F(WriteAheadLog, HoldsACommitOfAnySizeWhenItReturns) {
  engine.deploy(model(line(receive("wait"), {"wait"})));
  // One write, several, and more than SQLite's cache holds.
  for (const std::size_t size : {10, 400'000, 12'000'000}) {
    const Value value = std::string(size, 'x');
    const Id id = start("p", {{"v", value}});
    const TempFolder crashed;
    // By another program, since to close a file drops this one's locks on it.
    ASSERT_EQ(run_program({"cp", stored.location(), stored.location() + "-wal", crashed.path()}).exit_code, 0);
    TestEngine recovered({.database = crashed / "test.db", .create = false});
    EXPECT_TRUE(recovered.runtime().variable(id, "v") == value) << size;
    EXPECT_THAT(recovered.insight().check(), IsEmpty());
  }
}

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
