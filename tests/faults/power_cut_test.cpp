// Cuts the power just before each sync and just after each acknowledgement, and goes on from what the disk then holds.
// SLUICE_POWER_CUTS says how often at each of those moments, and SLUICE_FAULT_SEED chooses what is lost.
#include <fmt/core.h>

#include "environment.hpp"
#include "faulty_database.hpp"
#include "persistence/database/database.hpp"
#include "released_format.hpp"
#include "scenario.hpp"
#include "story.hpp"

namespace sluice::test {
namespace {

using persistence::Connection;

class PowerCuts : public ::testing::Test {
 protected:
  using Recovery = std::function<void(const std::string& file)>;

  /// The first cut loses all that is not synced. In the others, more or less of it has arrived.
  void cut(const std::string& moment, const Recovery& recover) {
    constexpr std::array chances{0.5, 0.98, 1.0};
    for (int each = 0; each < cuts_each_time && !HasFailure(); ++each, ++cuts) {
      const TempFolder after;
      database.disk.cut_power(after.path(), each == 0 ? 0 : chances.at(torn++ % chances.size()), random);
      // This thread may be in the middle of a commit.
      std::jthread([&] {
        SCOPED_TRACE(fmt::format("SLUICE_FAULT_SEED={}, cut {}, {}", seed, cuts, moment));
        EXPECT_NO_THROW(recover(after / "faulty.db"));
      }).join();
    }
  }

  static void go_on(const Story& crashed, std::size_t acknowledged, const std::string& file) {
    Story story(crashed, file);
    const std::vector<Act>& acts = story.acts();
    acts.front().call();
    persistence::open_sqlite(file, 5s, nullptr)->script("UPDATE node SET expires = 0");
    for (std::size_t at = 0; at < acts.size(); ++at) {
      const Act& act = acts[at];
      const bool is_in_doubt = at == acknowledged && act.kind == Act::Kind::single;
      if (at >= acknowledged && !(is_in_doubt && act.has_happened())) act.call();
      ASSERT_TRUE(act.has_happened()) << "'" << act.name << (at < acknowledged ? "' was lost" : "' did not happen");
    }
    story.expect_the_end();
  }

  void tell(Story::Plot plot) {
    std::optional<Story> story(std::in_place, plot, database.location());
    const Story* told = &*story;
    std::size_t acknowledged = 0;
    const Recovery recover = [&](const std::string& file) { go_on(*told, acknowledged, file); };
    database.disk.watch_syncs([&] { cut("before a sync", recover); });
    for (const Act& act : story->acts()) {
      act.call();
      ++acknowledged;
      cut(fmt::format("after the act '{}'", act.name), recover);
    }
    const Story ended(*story, database.location());
    told = &ended;
    story.reset();
    cut("after closing", recover);
  }

  void TearDown() override { fmt::print("{} power cuts\n", cuts); }

  const int cuts_each_time = number_from_environment("SLUICE_POWER_CUTS", 2);
  const int seed = number_from_environment("SLUICE_FAULT_SEED", 1);
  std::mt19937 random{static_cast<unsigned>(seed)};
  int cuts = 0;
  std::size_t torn = 0;
  FaultyDatabase database;
};

TEST_F(PowerCuts, LoseNothingThatWasAcknowledged) { tell(Story::Plot::order); }

TEST_F(PowerCuts, LeaveAnUpgradeDoneOrUndone) {
  load_released_format("1-more", database.direct);
  tell(Story::Plot::upgrade);
}

// One commit outgrows SQLite's cache and rewrites pages that it has spilled to the log. The others fill the log, so
// that it is copied into the file and starts over.
TEST_F(PowerCuts, LeaveLargeCommitsWholeThroughCheckpoints) {
  constexpr std::array kilobytes{9000, 2100, 2100, 300};
  const auto value_of = [&](std::int64_t commit, char fill) {
    return std::string(kilobytes.at(commit) * std::size_t{1000}, static_cast<char>(fill + commit));
  };
  std::int64_t acknowledged = 0;
  const Recovery recover = [&](const std::string& file) {
    persistence::Database({file}).read([&](Connection& connection) {
      connection.query("PRAGMA integrity_check", {}, [](persistence::Row& row) { EXPECT_EQ(row.text(), "ok"); });
      const std::int64_t stored = connection.integer("SELECT count(*) FROM node").value();
      EXPECT_THAT(stored, ::testing::AnyOf(acknowledged, acknowledged + 1));
      std::int64_t found = 0;
      connection.query("SELECT value FROM setting ORDER BY name", {},
                       [&](persistence::Row& row) { EXPECT_TRUE(row.bytes() == value_of(found++, 'a')); });
      EXPECT_EQ(found, stored);
    });
  };
  database.disk.watch_syncs([&] { cut("before a sync", recover); });
  persistence::Database live({database.location()});
  for (; acknowledged < std::ssize(kilobytes); ++acknowledged) {
    live.write([&](Connection& connection) {
      connection.post("INSERT INTO node VALUES (?1, '', 0)", {acknowledged});
      for (const char fill : {'A', 'a'}) {
        connection.post("INSERT OR REPLACE INTO setting VALUES (?1, ?2)",
                        {std::to_string(acknowledged), persistence::Blob{value_of(acknowledged, fill)}});
      }
    });
  }
  cut("at the end", recover);
}

// SQLite forgets a commit whose sync has failed, but its log still has it.
TEST_F(PowerCuts, CanBringBackACommitOfUnknownOutcomeWhichIsSafeToSendAgain) {
  database.disk.watch_syncs([] {});
  TestEngine engine({.database = database.location()});
  engine.deploy(model(line(receive("a"), {"a"})));
  engine.runtime().start("p", {.idempotency_key = "first"});
  // The commit's pages are gathered into one write, so the second change is its sync.
  database.injector.arm(Fault::unconfirmed, 2);
  EXPECT_THROW(engine.runtime().start("p", {.idempotency_key = "k"}), OutcomeUnknown);
  EXPECT_EQ(engine.runtime().instances().count(), 1);
  cut("after the failure", [](const std::string& file) {
    TestEngine after({.database = file});
    EXPECT_EQ(after.runtime().instances().count(), 2);
    after.runtime().start("p", {.idempotency_key = "k"});
    EXPECT_EQ(after.runtime().instances().count(), 2);
  });
}

}  // namespace
}  // namespace sluice::test
