// Which commands upgrade a database of an earlier format.
#include "command_test.hpp"
#include "released_format.hpp"

namespace sluice::test {
namespace {

class UpgradeCommands : public CommandTest {
 protected:
  UpgradeCommands() {
    load_released_format("4", database_);
    db_ = database_.location();
  }

  TestDatabase database_{db_};
};

TEST_F(UpgradeCommands, ThoseThatChangeNothingRefuseAnOlderFormat) {
  std::vector<Words> commands{{"status"},
                              {"db", "check"},
                              {"db", "prune", "--older-than", "P1D", "--dry-run"},
                              {"definition", "stats", "waits"},
                              {"instance", "show", "K-1"},
                              {"deadletter", "show"},
                              {"deadletter", "retry", "--all", "--dry-run"},
                              {"start-trigger", "show", "inbox"},
                              {"start-trigger", "simulate", "inbox"},
                              {"start-request", "show", "1"}};
  for (const char* group : {"account", "audit", "deadletter", "definition", "index", "instance", "job", "message",
                            "start-request", "start-trigger", "stray-trigger", "token", "wait"}) {
    commands.push_back({group, "list"});
  }
  for (const Words& words : commands) {
    SCOPED_TRACE(testing::PrintToString(words));
    expect_failure(run(words), 4, "run `sluice db upgrade`");
  }
  if (!database_.is_postgresql()) {
    const std::string nowhere = "postgresql:///copy?host=" + std::string(folder_ / "none");
    expect_failure(sluice({"db", "copy", db_, nowhere}), 4, "run `sluice db upgrade`");
  }
  EXPECT_EQ(format_of(db_).stored, 4);
}

TEST_F(UpgradeCommands, UpgradeSaysWhatItDid) {
  const Json upgraded = json({"db", "upgrade"});
  EXPECT_EQ(upgraded["from"], 4);
  EXPECT_EQ(upgraded["to"], format_of(db_).current);
  EXPECT_THAT(run({"db", "upgrade"}).out, HasSubstr("already has format"));
  EXPECT_EQ(json({"deadletter", "list"})["total"], 1);
}

TEST_F(UpgradeCommands, OneThatChangesSomethingUpgrades) {
  EXPECT_TRUE(format_of(db_).is_outdated());
  EXPECT_EQ(json({"deadletter", "retry", "--all"})["count"], 1);
  EXPECT_FALSE(format_of(db_).is_outdated());
}

TEST_F(UpgradeCommands, NoneMakesADatabase) {
  const TestDatabase missing(folder_ / "missing.db");
  for (const Words& words : {Words{"db", "upgrade"}, Words{"status"}}) {
    expect_failure(sluice(words + Words{"--db", missing.location()}), 3, "there is no");
  }
}

}  // namespace
}  // namespace sluice::test
