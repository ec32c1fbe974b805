#include "persistence/database/database.hpp"

#include <sys/stat.h>

#include <atomic>
#include <fstream>
#include <sstream>

#include "eventually.hpp"
#include "persistence/database/sqlite.hpp"
#include "persistence/keys.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using persistence::Connection;
using persistence::Database;

class Databases : public ::testing::Test {
 protected:
  Database open(bool create = true) const { return {file, create, 5s}; }
  std::unique_ptr<Connection> raw() const { return persistence::open_sqlite(file, 5s, nullptr); }
  std::string content() const { return (std::ostringstream() << std::ifstream(file).rdbuf()).str(); }

  TempFolder folder;
  std::string file = folder / "test.db";
};

TEST_F(Databases, CommitsAreSyncedAndTheFilesArePrivate) {
  Database database = open();
  database.write([](Connection& connection) { EXPECT_EQ(connection.integer("PRAGMA synchronous"), 2); });
  for (const char* suffix : {"", "-wal", "-shm", "-lock"}) {
    struct stat status{};
    ASSERT_EQ(::stat((file + suffix).c_str(), &status), 0) << suffix;
    EXPECT_EQ(status.st_mode & 0777U, 0600U) << suffix;
  }
}

TEST_F(Databases, AMissingOneIsNotCreatedUnlessAsked) {
  EXPECT_THROW(open(false), NotFound);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Databases, ANewerForeignOrDamagedFileIsRefusedAndLeftAlone) {
  const auto expect_refusal = [&](const std::string& reason) {
    const std::string before = content();
    EXPECT_THAT(refusal<StorageError>([&] { open(); }), HasSubstr(reason));
    EXPECT_EQ(content(), before);
  };
  open();
  raw()->script("PRAGMA user_version = 1000");
  expect_refusal("newer");
  std::ofstream(file) << "This is a letter, and long enough not to pass for an empty database."
                      << std::string(500, '.');
  expect_refusal("not a database");
  std::ofstream(file).flush();
  raw()->script("CREATE TABLE other (a)");
  expect_refusal("not a Sluice database");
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
            connection.execute("INSERT INTO node VALUES (?1, '', 0)", {id});
            if (id % 3 == 0) throw Conflict("no");
          });
        } catch (const Conflict&) {
          ++failed;
        }
      });
    }
  }
  EXPECT_EQ(failed, 10);
  EXPECT_EQ(raw()->integer("SELECT count(*) FROM node"), 20);
  EXPECT_EQ(raw()->integer("SELECT count(*) FROM node WHERE id % 3 = 0"), 0);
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

TEST_F(Databases, TheRevisionGuardsAgainstAWriterThatBypassedTheLock) {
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
