// Files that are newer, foreign or damaged, and what SQLite does to its files by itself.
#include <filesystem>
#include <fstream>
#include <map>
#include <sluice/databases.hpp>

#include "eventually.hpp"
#include "persistence/database/database.hpp"
#include "read_file.hpp"
#include "released_format.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using persistence::Connection;
using persistence::Database;

constexpr std::size_t page = 4096;

std::string with_garbled_page(std::string content, std::size_t offset) {
  content.replace(offset, page, page, '\xa5');
  return content;
}

class StoredFiles : public ::testing::Test {
 protected:
  auto raw() const { return persistence::open_sqlite(file, 5s, nullptr); }
  void replace(const std::string& content) const { std::ofstream(file) << content; }

  /// Returns the file, which has an instance that waits.
  std::string make_ours() const {
    {
      TestEngine engine({.database = file});
      engine.deploy(model(line(receive("a"), {"a"})));
      engine.runtime().start("p", {.business_key = "key"});
    }
    return read_file(file);
  }

  /// Leaves the files as they would be if the program that ran `sql` had been killed.
  void crash_after(const char* sql) const {
    std::map<std::string, std::string> left;
    {
      const auto connection = raw();
      connection->script(sql);
      for (const auto& entry : fs::directory_iterator(folder.path())) left[entry.path()] = read_file(entry);
    }
    for (const auto& [name, content] : left) std::ofstream(name) << content;
  }

  /// The hash of each file. The two that hold nothing lasting count only by being there.
  std::map<std::string, std::size_t> files() const {
    std::map<std::string, std::size_t> found;
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      const std::string name = entry.path().filename();
      const bool lasts = !name.ends_with("-shm") && !name.ends_with("-lock");
      found[name] = lasts ? std::hash<std::string>()(read_file(entry)) : 0;
    }
    return found;
  }

  void leave_only_an_empty_file() const {
    for (const auto& [name, hash] : files()) fs::remove(folder / name);
    replace("");
  }

  void expect_refusal(const std::string& reason) const {
    const auto before = files();
    EXPECT_THAT(refusal<StorageError>([&] { Engine({.database = file}); }), AllOf(HasSubstr(file), HasSubstr(reason)));
    EXPECT_EQ(files(), before);
  }
  void expect_refusal_of_backup_too(const std::string& reason) const {
    const auto before = files();
    expect_refusal(reason);
    EXPECT_THAT(refusal<StorageError>([&] { back_up_database(file, folder / "backup"); }), HasSubstr(reason));
    EXPECT_EQ(files(), before);
  }

  TempFolder folder;
  std::string file = folder / "test.db";
};

TEST_F(StoredFiles, ANewerOneIsRefusedAndLeftAloneAlsoAfterItsCrash) {
  make_ours();
  crash_after("PRAGMA user_version = 1000");
  ASSERT_GT(fs::file_size(file + "-wal"), 0);
  expect_refusal("written by a newer Sluice");
  raw()->script("PRAGMA wal_checkpoint(TRUNCATE)");
  fs::remove(file + "-wal");
  fs::remove(file + "-shm");
  expect_refusal("written by a newer Sluice");
}

TEST_F(StoredFiles, AForeignOneIsRefusedAndLeftAloneAlsoAfterItsCrash) {
  for (const char* sql : {
           "CREATE TABLE t (a)",
           "PRAGMA application_id = 7",
           "PRAGMA user_version = 1",
           "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
           "CREATE TABLE t (a); PRAGMA journal_mode = WAL; INSERT INTO t VALUES (1)",
           "CREATE TABLE t (a); PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (randomblob(200000))",
       }) {
    for (const bool has_crashed : {false, true}) {
      SCOPED_TRACE(std::string(sql) + (has_crashed ? ", and a crash" : ""));
      leave_only_an_empty_file();
      has_crashed ? crash_after(sql) : raw()->script(sql);
      expect_refusal_of_backup_too("is not a Sluice database");
    }
  }
}

TEST_F(StoredFiles, WhatIsNoDatabaseIsRefusedAndLeftAlone) {
  replace("\n");
  expect_refusal_of_backup_too("is not a Sluice database");
  for (const std::size_t size : {2, 99, 100, 5000}) {
    replace(std::string(size, 'x'));
    expect_refusal_of_backup_too("is not a database");
  }
  fs::remove(file);
  fs::create_directory(file);
  EXPECT_THAT(refusal<NotFound>([&] { Engine({.database = file}); }), HasSubstr("it is not a file"));
  EXPECT_TRUE(fs::is_empty(file));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(StoredFiles, OneThatIsCutShortIsRefusedAndLeftAlone) {
  const std::string whole = make_ours();
  for (const std::size_t size :
       {std::size_t{100}, page, whole.size() / 2, whole.size() - page, whole.size() - 512, whole.size() - 1}) {
    SCOPED_TRACE(size);
    replace(whole.substr(0, size));
    expect_refusal_of_backup_too("is damaged");
  }
}

TEST_F(StoredFiles, OneThatIsCutShortBesideItsLogIsRefusedAndLeftAlone) {
  make_ours();
  raw()->script("INSERT INTO setting VALUES ('padding', zeroblob(1000000))");
  crash_after("INSERT INTO setting VALUES ('last', x'00')");
  ASSERT_GT(fs::file_size(file + "-wal"), 0);
  fs::resize_file(file, 128 * page);
  expect_refusal_of_backup_too("cut short");
}

TEST_F(StoredFiles, AnEmptyOrMissingOneIsNewOnlyIfNoLogHasCommitsOfIt) {
  make_ours();
  crash_after("INSERT INTO setting VALUES ('last', x'00')");
  fs::rename(file, folder / "moved");
  EXPECT_THAT(refusal<StorageError>([&] { Engine({.database = file}); }), HasSubstr(file + "-wal has commits"));
  ASSERT_EQ(fs::file_size(file), 0);
  expect_refusal_of_backup_too(file + "-wal has commits");

  fs::rename(folder / "moved", file);
  EXPECT_EQ(raw()->integer("SELECT count(*) FROM setting WHERE name = 'last'"), 1);

  fs::resize_file(file, 0);
  fs::resize_file(file + "-wal", 0);
  EXPECT_EQ(Engine({.database = file}).runtime().instances().count(), 0);
}

TEST_F(StoredFiles, ABadHeaderIsRefusedAndLeftAlone) {
  const std::string whole = make_ours();
  using namespace std::string_literals;
  // SQLite's name, the page size, the version for reading, the payload fractions, the page count, the version of the
  // schema table, our format (twice), and the kind of the first page.
  for (const auto& [offset, bytes] : std::map<int, std::string>{{0, "s"},
                                                                {16, "\x11"},
                                                                {19, "\x09"},
                                                                {21, "\x01"},
                                                                {28, "\x01"},
                                                                {47, "\x7f"},
                                                                {60, "\xff"},
                                                                {63, "\0"s},
                                                                {100, "\x7f"}}) {
    SCOPED_TRACE(offset);
    replace(std::string(whole).replace(offset, bytes.size(), bytes));
    expect_refusal(offset == 47 ? "unsupported file format" : "damaged");
  }
}

TEST_F(StoredFiles, AnyGarbledPageIsFoundAndNoCallThatMeetsItChangesTheFile) {
  const std::string whole = make_ours();
  int refused_steps = 0;
  for (std::size_t offset = page; offset < whole.size(); offset += page) {
    SCOPED_TRACE(offset / page);
    replace(with_garbled_page(whole, offset));
    const auto before = files();
    try {
      TestEngine engine({.database = file});
      EXPECT_THAT(engine.insight().check(), ::testing::Contains(::testing::Field(&Finding::kind, "corrupt")));
      ++refused_steps;
      engine.runtime().trigger(Wait{.business_key = "key"});
      --refused_steps;
    } catch (const StorageError& error) {
      EXPECT_THAT(error.what(), AllOf(HasSubstr(file), HasSubstr("is damaged")));
      // Ids are reserved in a commit before the step's.
      if (files() != before) {
        EXPECT_EQ(read_file(file).substr(2 * page), with_garbled_page(whole, offset).substr(2 * page));
      }
    }
  }
  EXPECT_GT(refused_steps, 3);
}

TEST_F(StoredFiles, AGarbledOneIsNotUpgraded) {
  load_released_format("1", TestDatabase(file));
  const auto root = raw()->integer("SELECT rootpage FROM sqlite_schema WHERE name = 'account'").value();
  replace(with_garbled_page(read_file(file), (root - 1) * page));
  std::ofstream(file + "-lock").flush();
  expect_refusal("is damaged");
}

TEST_F(StoredFiles, AGarbledRecordIsRefusedAndLeftAlone) {
  make_ours();
  raw()->script("UPDATE execution SET state = x'ffffffffffffffffffffff' WHERE activity = 'a'");
  const auto before = files();
  {
    TestEngine engine({.database = file});
    EXPECT_THAT(refusal<StorageError>([&] { engine.runtime().trigger(Wait{.business_key = "key"}); }),
                HasSubstr("is damaged"));
    EXPECT_EQ(engine.insight().check().at(0).kind, "damaged");
  }
  EXPECT_EQ(files(), before);
}

TEST_F(StoredFiles, AnEmptyFileBecomesPrivateUnlessItsModeWasChosen) {
  for (const auto& [given, expected] : {std::pair(0644, 0600), std::pair(0666, 0600), std::pair(0660, 0660)}) {
    leave_only_an_empty_file();
    fs::permissions(file, static_cast<fs::perms>(given));
    const Engine engine({.database = file});
    for (const char* suffix : {"", "-wal", "-shm", "-lock"}) {
      EXPECT_EQ(static_cast<int>(fs::status(file + suffix).permissions()), expected) << suffix;
    }
  }
}

TEST_F(StoredFiles, NothingIsStoredOnceSqliteHasUndoneATransactionByItself) {
  Database database({file});
  const auto careless = [](Connection& connection) {
    connection.execute("INSERT INTO node VALUES (1, '', 0)");
    EXPECT_THROW(connection.execute("INSERT OR ROLLBACK INTO node VALUES (1, '', 0)"), StorageError);
    connection.execute("INSERT INTO node VALUES (2, '', 0)");
  };
  EXPECT_THAT(refusal<StorageError>([&] { database.write(careless); }), HasSubstr("has undone the transaction"));
  database.write([](Connection& connection) { EXPECT_EQ(connection.integer("SELECT count(*) FROM node"), 0); });
}

TEST_F(StoredFiles, TheLogStartsOverThoughReadersAlwaysOverlap) {
  Database database({file});
  std::atomic<int> commits = 0;
  std::atomic<int> turns = 0;
  // Each stays until the other has come, and for a commit too if one comes soon.
  const auto read = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      database.snapshot([&](Connection& connection) {
        connection.integer("SELECT count(*) FROM node");
        const int turn = ++turns;
        const int seen = commits;
        std::ignore = eventually([&] { return commits != seen; }, 20ms);
        EXPECT_TRUE(eventually([&] { return turns != turn || stop.stop_requested(); }));
      });
    }
  };
  std::stop_source stop;
  const std::jthread first(read, stop.get_token());
  const std::jthread second(read, stop.get_token());
  std::string bytes;
  std::uintmax_t longest = 0;
  bool has_shrunk = false;
  for (; commits < 150 && !has_shrunk; ++commits) {
    bytes.assign(std::size_t{2} << 20U, static_cast<char>(commits));
    database.write([&](Connection& connection) {
      connection.post("INSERT OR REPLACE INTO setting VALUES ('large', ?1)", {persistence::Blob{bytes}});
    });
    const std::uintmax_t size = fs::file_size(file + "-wal");
    has_shrunk = size <= std::exchange(longest, size);
  }
  stop.request_stop();
  EXPECT_TRUE(has_shrunk);
}

}  // namespace
}  // namespace sluice::test
