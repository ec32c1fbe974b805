// Copies of a SQLite file that is in use.
#include <filesystem>
#include <fstream>
#include <sluice/databases.hpp>
#include <thread>

#include "process.hpp"
#include "stored.hpp"
#include "traffic.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;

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

}  // namespace
}  // namespace sluice::test
