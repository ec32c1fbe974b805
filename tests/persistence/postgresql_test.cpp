// What only PostgreSQL has: URLs, connections that end, news between nodes, and the copy from SQLite.
#include <future>
#include <sluice/databases.hpp>
#include <sstream>

#include "elements.hpp"
#include "eventually.hpp"
#include "persistence/database/database.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

using persistence::Connection;
using persistence::Database;
using ::testing::Not;

class Postgresql : public ::testing::Test {
 protected:
  // Given no URL, libpq would try whatever server the machine has.
  void SetUp() override { ASSERT_TRUE(database.is_postgresql()) << "ctest starts the cluster that this test needs"; }
  std::string ask(const std::string& sql) const { return ask_postgresql(url, sql); }
  void end_connections(const std::string& named = "sluice%") const {
    ask("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name LIKE '" +
        named + "'");
  }

  TestDatabase database{""};
  const std::string url = database.location();
  TempFolder folder;
};

TEST_F(Postgresql, ABatchGivesUpOnADatabaseThatKeepsFailing) {
  Engine engine({.database = url});
  deploy(engine, model(line(receive("wait"), {"wait"})));
  ask("DROP TABLE sluice.history");
  const auto results = engine.runtime().start_all(std::vector<StartCall>(500, {.process_key = "p"}));
  EXPECT_THAT(refusal<StorageError>([&] { results.front().get(); }), HasSubstr("history"));
  EXPECT_THAT(refusal<Busy>([&] { results.back().get(); }), HasSubstr("not tried"));
}

TEST_F(Postgresql, ARowIsFoundByItsKeyEvenIfItsTableWasLastSeenEmpty) {
  const Engine engine({.database = url});
  ask("ANALYZE");
  std::istringstream look_ups(
      ask("SELECT string_agg(format('%s WHERE %I = %L', indrelid::regclass, attname, 1), chr(10)) FROM pg_index"
          " JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0] JOIN pg_class c ON c.oid = indrelid"
          " WHERE indisprimary AND c.relnamespace = to_regnamespace('sluice')"));
  int tables = 0;
  for (std::string look_up; std::getline(look_ups, look_up); ++tables) {
    EXPECT_THAT(ask("SET enable_seqscan = off; SET enable_bitmapscan = off; EXPLAIN SELECT * FROM " + look_up),
                HasSubstr("_pkey"));
  }
  EXPECT_GT(tables, 30);
}

TEST_F(Postgresql, NoErrorShowsThePassword) {
  const std::string server = url.substr(url.find('@'));
  for (const std::string& wrong :
       {"postgresql://sluice:hunter2" + server, "postgresql://sluice:a@hunter2" + server,
        "postgresql://sluice:hunter2/x" + server, "postgresql://sluice:hunter2%zz" + server,
        "postgresql://sluice:hunter2?a" + server, "postgresql://sluice" + server + "?password=hunter2",
        "postgresql://sluice" + server + "?password=a&hunter2", "postgresql://sluice" + server + "?password=a@hunter2",
        "postgre://sluice:hunter2" + server, std::string("dbname=x password=hunter2")}) {
    EXPECT_THAT(refusal<Error>([&] { Database({wrong}); }), Not(HasSubstr("hunter2"))) << wrong;
    if (is_postgresql_url(wrong)) {
      EXPECT_THAT(without_password(wrong), Not(HasSubstr("hunter2"))) << wrong;
    }
  }
  EXPECT_EQ(without_password("postgresql://ada:secret@db:5/flow?sslmode=require"), "postgresql://ada@db:5/flow");
}

TEST_F(Postgresql, AFailureToConnectTellsOfEveryHostThatWasTried) {
  // No socket is in the folder. The second host is the server, which has no such database.
  const std::string port = ask("SHOW port");
  const std::string wrong =
      url.substr(0, url.find('@')) + "@/absent?host=" + folder.path().string() + ",127.0.0.1&port=" + port;
  EXPECT_THAT(refusal<Busy>([&] { Database({wrong}); }),
              AllOf(HasSubstr("No such file"), HasSubstr("\"absent\" does not exist"), Not(HasSubstr("\n"))));
}

TEST_F(Postgresql, OnlyTheLimitOfAnIndexIsTheCallersFault) {
  Database ours({url});
  const auto run = [&](const std::string& sql) {
    ours.write([&](Connection& connection) { connection.script(sql.c_str()); });
  };
  // Past what a B-tree takes, and past what any index does.
  for (const std::string pieces : {"150", "1000"}) {
    const std::string sql =
        "INSERT INTO setting SELECT string_agg(md5(n::text), ''), '' FROM generate_series(1, " + pieces + ") n";
    EXPECT_THAT(refusal<InvalidArgument>([&] { run(sql); }), HasSubstr("too long to be indexed"));
  }
  EXPECT_THAT(refusal<StorageError>(
                  [&] { run("DO $$BEGIN RAISE program_limit_exceeded USING MESSAGE = 'wraparound'; END$$"); }),
              HasSubstr("wraparound"));
}

TEST_F(Postgresql, ANewerOrForeignSchemaIsRefusedAndOtherTablesAreLeftAlone) {
  ask("CREATE TABLE public.job (theirs int); CREATE SCHEMA sluice; CREATE TABLE sluice.other (a int)");
  EXPECT_THAT(refusal<StorageError>([&] { Database({url}); }), HasSubstr("not Sluice's"));
  ask("DROP TABLE sluice.other");
  EXPECT_NO_THROW(Database({url}));
  ask("UPDATE sluice.format SET version = 1000");
  EXPECT_THAT(refusal<StorageError>([&] { Database({url}); }), HasSubstr("newer"));
  ask("UPDATE sluice.format SET version = -1");
  EXPECT_THAT(refusal<StorageError>([&] { Database({url}); }), HasSubstr("is damaged"));
}

TEST_F(Postgresql, CommitsAreSyncedEvenIfTheDatabaseSaysOtherwise) {
  ask("ALTER DATABASE " + ask("SELECT current_database()") + " SET synchronous_commit = off");
  Database({url}).write([](Connection& connection) {
    EXPECT_EQ(connection.integer("SELECT current_setting('synchronous_commit') = 'on'"), 1);
  });
}

TEST_F(Postgresql, AStepWhoseLockWasLostCannotCommitOnANewConnection) {
  Database ours({url});
  const auto add_node = [](Connection& connection) { connection.post("INSERT INTO node VALUES (1, '', 0)"); };
  {
    const auto lock = ours.locks().acquire(7);
    end_connections();
    EXPECT_THROW(ours.write(add_node), Busy);
    std::async([&] { ours.write([](Connection& connection) { connection.integer("SELECT 1"); }); }).get();
    EXPECT_THAT(refusal<Busy>([&] { ours.write(add_node); }), HasSubstr("lost during this step"));
  }
  const auto lock = ours.locks().acquire(7);
  ours.write(add_node);
}

TEST_F(Postgresql, ALiveNodeKeepsALockPastItsLeaseAndASilentOneLosesIt) {
  Database ours({.location = url, .lease = 2s});
  Database theirs({.location = url, .lease = 2s});
  const auto lock = ours.locks().acquire(7);
  std::this_thread::sleep_for(3s);
  EXPECT_FALSE(theirs.locks().try_acquire(7));
  const auto stall = [&](Connection& connection) {
    // More than libpq buffers, so the server is left in the middle of the round.
    connection.post("INSERT INTO setting VALUES ('big', ?1)", {persistence::Blob{std::string(200'000, 'x')}});
    EXPECT_TRUE(eventually([&] { return theirs.locks().try_acquire(7).has_value(); }));
  };
  EXPECT_THROW(ours.write(stall), StorageError);
  EXPECT_EQ(ask("SELECT count(*) FROM sluice.setting"), "0");
}

TEST_F(Postgresql, WritesThatDeadlockAreDoneAgain) {
  Database a({url});
  Database b({url});
  ask("INSERT INTO sluice.node VALUES (1, '', 0), (2, '', 0)");
  std::atomic<int> halfway = 0;
  const auto cross = [&](Database& database, int first) {
    database.write([&](Connection& connection) {
      connection.execute("UPDATE node SET expires = expires + 1 WHERE id = ?1", {first});
      ++halfway;
      EXPECT_TRUE(eventually([&] { return halfway >= 2; }));
      connection.post("UPDATE node SET expires = expires + 1 WHERE id = ?1", {3 - first});
    });
  };
  auto other = std::async(std::launch::async, [&] { cross(b, 2); });
  cross(a, 1);
  other.get();
  EXPECT_EQ(ask("SELECT sum(expires) FROM sluice.node"), "4");
}

TEST_F(Postgresql, AReadThatDeadlocksIsBusy) {
  // The other side is slow to look for deadlocks, so that ours is the one to be ended.
  const std::string lock_both =
      "SET deadlock_timeout = '1h'; BEGIN; LOCK sluice.account; LOCK sluice.access_token; COMMIT";
  Database ours({url});
  std::future<std::string> other;
  const auto read_both = [&](Connection& connection) {
    connection.integer("SELECT count(*) FROM access_token");
    other = std::async(std::launch::async, [&] { return ask(lock_both); });
    EXPECT_TRUE(eventually([&] {
      return ask("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = "
                 "'relation'") == "1";
    }));
    connection.integer("SELECT count(*) FROM account");
  };
  EXPECT_THAT(refusal<Busy>([&] { ours.snapshot(read_both); }), HasSubstr("deadlock"));
}

TEST_F(Postgresql, ATransactionThatHasFailedIsNeverAcknowledged) {
  Database ours({url});
  ours.write([](Connection& connection) { connection.post("INSERT INTO node VALUES (1, '', 0)"); });
  const auto careless = [](Connection& connection) {
    connection.execute("INSERT INTO node VALUES (2, '', 0)");
    EXPECT_THROW(connection.script("INSERT INTO node VALUES (1, '', 0)"), StorageError);
  };
  EXPECT_THAT(refusal<StorageError>([&] { ours.write(careless); }), HasSubstr("has undone the transaction"));
  EXPECT_EQ(ask("SELECT count(*) FROM sluice.node"), "1");
}

TEST_F(Postgresql, AStallThatOutlastsTheLeaseCostsNoJob) {
  std::atomic<int> calls = 0;
  std::atomic<bool> is_released = false;
  const Options options{
      .database = url, .executor = {.handler_concurrency = 1, .lease = 2s}, .log = [](const LogEntry&) {}};
  Engine a(options);
  Engine b(options);
  deploy(a, model(line(service("call", async), {"call"})));
  for (Engine* engine : {&a, &b}) {
    engine->handlers().add("call", [&](Task&) {
      ++calls;
      EXPECT_TRUE(eventually([&] { return is_released.load(); }));
    });
    engine->executor().start();
    engine->runtime().start("p");
  }
  ASSERT_TRUE(eventually([&] { return calls == 2; }));
  ask("BEGIN; LOCK TABLE sluice.node IN EXCLUSIVE MODE; SELECT pg_sleep(3); COMMIT");
  std::this_thread::sleep_for(1s);
  is_released = true;
  EXPECT_TRUE(eventually([&] { return a.runtime().instances().count() == 0; }));
  EXPECT_EQ(calls, 2);
}

TEST_F(Postgresql, LongSearchesLeaveConnectionsForSteps) {
  Database ours({.location = url, .readers = 2});
  std::atomic<int> scanning = 0;
  std::atomic<bool> has_read = false;
  const auto scan = [&] {
    ours.scan([&](Connection&) {
      ++scanning;
      EXPECT_TRUE(eventually([&] { return has_read.load(); }));
    });
  };
  const std::jthread first(scan);
  const std::jthread second(scan);
  EXPECT_TRUE(eventually([&] { return scanning > 0; }));
  std::this_thread::sleep_for(100ms);
  ours.read([&](Connection&) { EXPECT_EQ(scanning, 1); });
  has_read = true;
}

TEST_F(Postgresql, ADeploymentCountsOnEveryNodeAtOnce) {
  Engine a({.database = url});
  Engine b({.database = url});
  for (int version = 1; version <= 10; ++version) {
    deploy(a, model(line(receive("a"), {"a"})));
    EXPECT_THAT(b.runtime().start("p").definition_id, HasSubstr("p:" + std::to_string(version) + ":"));
  }
}

TEST_F(Postgresql, NewsWakesAnotherNodesExecutorAndLongPollsAlsoAfterAReconnect) {
  const Options patient{.database = url, .executor = {.poll_interval = 1h}, .log = [](const LogEntry&) {}};
  Engine caller(patient);
  Engine server(patient);
  server.handlers().add("call", [](Task&) {});
  server.executor().start();
  deploy(caller, model(line(service("call", async) +
                                node("serviceTask", "work", "", "camunda:type='external' camunda:topic='t'"),
                            {"call", "work"})));
  const auto listeners = [&] {
    return ask(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%LISTEN sluice' AND "
        "state = 'idle'");
  };
  for (int round = 0; round < 2; ++round) {
    caller.external_jobs().acquire({.topic = "t", .worker = "w", .wait = 1ms});
    ASSERT_TRUE(eventually([&] { return listeners() == "2"; }));
    const Id id = caller.runtime().start("p").id;
    const auto jobs = caller.external_jobs().acquire({.topic = "t", .worker = "w", .wait = 60s});
    caller.external_jobs().complete(jobs.at(0).job.id, "w");
    EXPECT_TRUE(server.runtime().await(id).ended());
    end_connections("sluice listener");
  }
}

TEST_F(Postgresql, ACopyGoesOnWhereTheOriginalStopped) {
  const std::string file = folder / "old.db";
  const Variables variables{{"text", std::string("a\0b", 3)}, {"large", std::string(100'000, 'x')}, {"none", nullptr}};
  std::string ticket;
  Id last;
  {
    Engine old({.database = file, .callback_base = "https://flow.example/"});
    deploy(old, model(line(receive("a") + user("b"), {"a", "b"})));
    for (int i = 0; i < 1500; ++i)
      last = old.runtime().start("p", {.variables = i == 1499 ? variables : Variables()}).id;
    const std::string callback =
        old.callbacks().url(old.runtime().executions().process_instance_id(last).activity_id("a").single().id);
    ticket = ticket_in(callback);
    EXPECT_THAT(refusal<Conflict>([&] { copy_database(file, url); }), HasSubstr("stop it first"));
  }
  std::vector<CopyProgress> reports;
  const std::int64_t rows =
      copy_database(file, url, [&](const CopyProgress& progress) { reports.push_back(progress); });
  EXPECT_GT(reports.size(), 2);
  EXPECT_TRUE(reports.back().is_verifying);
  EXPECT_EQ(reports.back().total_rows, rows);
  EXPECT_THAT(refusal<Conflict>([&] { copy_database(file, url); }), HasSubstr("not empty"));

  Engine moved({.database = url});
  EXPECT_EQ(moved.runtime().instances().count(), 1500);
  EXPECT_EQ(moved.runtime().variables(last), variables);
  EXPECT_TRUE(moved.callbacks().deliver(ticket, {}));
  EXPECT_EQ(moved.tasks().query().single().process_instance_id, last);
  EXPECT_GT(std::stoll(moved.runtime().start("p").id), std::stoll(last));
}

TEST_F(Postgresql, ACopyThatDiffersIsNotKept) {
  const std::string file = folder / "old.db";
  TestEngine({.database = file}).deploy(model(line(receive("a"), {"a"})));
  EXPECT_NO_THROW(Database({url}));
  ask("CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.time = 0; RETURN NEW; END';"
      "CREATE TRIGGER spoil BEFORE INSERT ON sluice.deployment FOR EACH ROW EXECUTE FUNCTION spoil()");
  EXPECT_THAT(refusal<StorageError>([&] { copy_database(file, url); }), HasSubstr("'deployment' differs"));
  EXPECT_EQ(ask("SELECT count(*) FROM sluice.definition"), "0");
}

}  // namespace
}  // namespace sluice::test
