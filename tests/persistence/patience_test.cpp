#include "persistence/database/patience.hpp"

#include <gtest/gtest.h>

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using persistence::Patience;

Patience after_commits_of(Patience::Clock::duration time, std::size_t writers) {
  Patience patience;
  for (int commit = 0; commit < 200; ++commit) patience.note_commit(time);
  patience.expect(writers);
  return patience;
}

TEST(Patience, AWriterWhoIsAloneNeverWaits) {
  for (const std::size_t writes : {0, 1}) EXPECT_EQ(after_commits_of(1ms, 1).left(writes), 0ms);
}

TEST(Patience, EndsWhenMostHaveComeBack) {
  const Patience patience = after_commits_of(1ms, 16);
  EXPECT_GT(patience.left(12), 990us);
  EXPECT_EQ(patience.left(13), 0ms);
}

TEST(Patience, LastsOneCommitInAllAndNeverLong) {
  Patience patience = after_commits_of(1ms, 16);
  patience.spend(600us);
  EXPECT_LE(patience.left(2), 400us);
  EXPECT_LE(after_commits_of(1s, 16).left(1), 2ms);
}

TEST(Patience, RestsAfterWaitingInVain) {
  Patience patience = after_commits_of(1ms, 16);
  patience.spend(1ms);
  for (int commit = 0; commit < 4; ++commit) {
    patience.expect(16);
    EXPECT_EQ(patience.left(1), 0ms);
  }
  patience.expect(16);
  EXPECT_GT(patience.left(1), 990us);
}

}  // namespace
}  // namespace sluice::test
