#include "persistence/database/database.hpp"

#include <sqlite3.h>
#include <sys/mman.h>

#include <atomic>
#include <filesystem>
#include <set>
#include <sluice/repairs.hpp>
#include <thread>

#include "elements.hpp"
#include "eventually.hpp"
#include "persistence/keys.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using persistence::Connection;
using persistence::Database;

class Databases : public ::testing::Test {
 protected:
  Database open(bool create = true) const { return Database({stored.location(), create, 5s}); }

  TempFolder folder;
  std::string file = folder / "test.db";
  TestDatabase stored{file};
};

using Sqlite = Databases;

TEST_F(Sqlite, CommitsAreSyncedAndTheFilesArePrivate) {
  Database database = open();
  database.write([](Connection& connection) { EXPECT_EQ(connection.integer("PRAGMA synchronous"), 2); });
  for (const char* suffix : {"", "-wal", "-shm", "-lock"}) {
    EXPECT_EQ(static_cast<int>(std::filesystem::status(file + suffix).permissions()), 0600) << suffix;
  }
}

TEST_F(Sqlite, ItsThreadsShareNoCountOfMemory) {
  const Database database = open();
  EXPECT_EQ(sqlite3_memory_used(), 0);
}

TEST_F(Databases, AMissingOneIsNotCreatedUnlessAsked) {
  EXPECT_THROW(open(false), NotFound);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Databases, AValueThatIsTooLargeIsRefusedAlone) {
  // Pages that are never touched take no memory.
  constexpr std::size_t size = (std::size_t{1} << 32U) + 1;
  void* memory = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  Database database = open();
  const auto lock = database.locks().acquire(7);
  const auto store = [&](std::size_t bytes) {
    database.write([&](Connection& connection) {
      connection.post("INSERT INTO setting VALUES ('a', ?1)", {persistence::Blob{{static_cast<char*>(memory), bytes}}});
    });
  };
  for (const std::size_t bytes : {size, size / 4}) {
    EXPECT_THAT(refusal<InvalidArgument>([&] { store(bytes); }), HasSubstr("900 MB"));
  }
  store(1);
  ::munmap(memory, size);
}

TEST_F(Databases, ManyCanCreateItAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) threads.emplace_back([&] { EXPECT_NO_THROW(open()); });
}

TEST_F(Databases, AWriteThatFailsDoesNotTakeItsGroupWithIt) {
  Database database = open();
  std::atomic<int> asked = 0;
  std::atomic<int> failed = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(30);
    for (int id = 0; id < 30; ++id) {
      threads.emplace_back([&, id] {
        ++asked;
        try {
          database.write([&](Connection& connection) {
            EXPECT_TRUE(eventually([&] { return asked == 30; }));
            connection.post("INSERT INTO node VALUES (?1, '', 0)", {id});
            if (id % 9 == 0) throw Conflict("no");
            if (id % 9 == 3) connection.post("INSERT INTO node VALUES (?1, '', 0)", {id});
            if (id % 9 == 6)
              connection.post("DELETE FROM task", {}, [] { return std::make_exception_ptr(Conflict("no")); });
            if (id % 2 == 0) connection.integer("SELECT 1");
          });
        } catch (const Error&) {
          EXPECT_EQ(id % 3, 0);
          ++failed;
        }
      });
    }
  }
  EXPECT_EQ(failed, 10);
  database.read([](Connection& connection) {
    EXPECT_EQ(connection.integer("SELECT count(*) FROM node"), 20);
    EXPECT_EQ(connection.integer("SELECT count(*) FROM node WHERE id % 3 = 0"), 0);
  });
}

TEST_F(Databases, ACallerWhoIsBusyDuringItsWriteHoldsUpNobodyInItsGroup) {
  Database database = open();
  const auto add = [](int id) {
    return [id](Connection& connection) { connection.post("INSERT INTO node VALUES (?1, '', 0)", {id}); };
  };
  // Each round has the writes of this thread and of another, in whichever order and groups they fall.
  constexpr int rounds = 50;
  for (int round = 0; round < rounds; ++round) {
    std::jthread other([&] { database.write(add(round * 3)); });
    database.write(add((round * 3) + 1), [&] {
      database.write(add((round * 3) + 2));
      other.join();
    });
  }
  std::atomic<bool> has_run = false;
  const auto fail = [&](Connection&) {
    EXPECT_TRUE(eventually([&] { return has_run.load(); }));
    throw Conflict("no");
  };
  EXPECT_THROW(database.write(fail, [&] { has_run = true; }), Conflict);
  database.read(
      [&](Connection& connection) { EXPECT_EQ(connection.integer("SELECT count(*) FROM node"), rounds * 3); });
}

TEST_F(Databases, ABulkRetryWhoseCommitFailsKeepsTheEarlierOnesAndNoLock) {
  TestEngine engine({.database = stored.location(), .log = [](const LogEntry&) {}});
  bool is_down = true;
  engine.handlers().add("call", [&](Task&) {
    if (is_down) throw PermanentFailure("down");
  });
  engine.deploy(model(line(service("call", async), {"call"})));
  std::vector<Id> instances(800);
  for (Id& id : instances) id = engine.runtime().start("p").id;
  engine.run_jobs();
  is_down = false;
  const auto shift_revision = [&](int by) {
    open().write([&](Connection& connection) {
      connection.post("UPDATE execution SET revision = revision + ?2 WHERE id = ?1", {std::stoll(instances[520]), by});
    });
  };

  shift_revision(1);
  const auto dead = engine.management().dead_letters();
  EXPECT_THROW(engine.repairs().retry(dead), Busy);
  EXPECT_EQ(engine.repairs().audit().single().target, "512 dead letters");
  EXPECT_EQ(engine.run_jobs(), 512);
  shift_revision(-1);
  EXPECT_EQ(engine.repairs().retry(dead).done, 288);
  EXPECT_EQ(engine.run_jobs(), 288);
}

TEST_F(Databases, KeysNeverRepeatAcrossProcessesOrRestarts) {
  std::set<engine::Key> seen;
  for (int round = 0; round < 2; ++round) {
    Database first = open();
    Database second = open();
    persistence::Keys ours(first);
    persistence::Keys theirs(second);
    for (int i = 0; i < 500; ++i) seen.insert({ours.next(), theirs.next()});
  }
  EXPECT_EQ(seen.size(), 2000U);
}

TEST_F(Databases, TextAndBytesComeBackExactlyAndSortByByte) {
  using namespace std::string_literals;
  const std::vector<std::string> names{"", "B", "a", "a\0b"s, "é", "\xEF\xB7\x90"s + "0"};
  Database database = open();
  database.write([&](Connection& connection) {
    for (const std::string& name : names)
      connection.post("INSERT INTO setting VALUES (?1, ?2)", {name, persistence::Blob{name}});
  });
  std::vector<std::string> found;
  database.snapshot([&](Connection& connection) {
    connection.query("SELECT name, value FROM setting ORDER BY name", {}, [&](persistence::Row& row) {
      found.push_back(row.text());
      EXPECT_EQ(row.bytes(), found.back());
    });
  });
  EXPECT_EQ(found, names);
}

TEST_F(Databases, AnyNumberOfStatementsCanBeRunAndReadsCanNest) {
  Database database({.location = stored.location(), .readers = 1});
  const auto count = [](Connection& connection) {
    for (int i = 0; i < 400; ++i) EXPECT_EQ(connection.integer("SELECT " + std::to_string(-i)), -i);
  };
  for (int round = 0; round < 2; ++round) {
    database.write(count);
    database.snapshot([&](Connection&) { database.read(count); });
  }
}

TEST_F(Databases, ALockAndItsStampHoldAcrossProcesses) {
  Database ours = open();
  Database theirs = open();
  const std::uint64_t before = theirs.locks().catalog_stamp();
  {
    auto lock = ours.locks().acquire(persistence::Locks::catalog);
    EXPECT_FALSE(theirs.locks().try_acquire(persistence::Locks::catalog));
    lock.restamp();
    EXPECT_NE(theirs.locks().catalog_stamp(), before);
  }
  EXPECT_NO_THROW(std::ignore = theirs.locks().acquire(persistence::Locks::catalog));
}

TEST_F(Sqlite, TheRevisionGuardsAgainstAWriterThatBypassedTheLock) {
  TestEngine engine({.database = file});
  engine.deploy(model(line(receive("a"), {"a"})));
  const Id instance = engine.runtime().start("p").id;
  std::filesystem::remove(file + "-lock");
  TestEngine({.database = file}).runtime().set_variables(instance, {{"theirs", 1}});
  EXPECT_THROW(engine.runtime().set_variables(instance, {{"ours", 1}}), Busy);
  engine.runtime().set_variables(instance, {{"ours", 1}});
  EXPECT_EQ(engine.runtime().variables(instance).size(), 2U);
}

}  // namespace
}  // namespace sluice::test
