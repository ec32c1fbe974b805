// SLUICE_SIMULATION_SEED=N runs one seed alone and prints its whole trace. SLUICE_SIMULATION_FAILURES=N goes on until N
// seeds have failed, and SLUICE_SIMULATION_FIRST=N has the long run begin at another seed.
#include "simulation.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "coverage.hpp"
#include "environment.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test::simulation {
namespace {

/// A new database with its nodes.
struct Site {
  TempFolder folder;
  TestDatabase database{folder / "simulation.db"};
  Cluster cluster{database.location()};
};

std::string lines(const std::vector<std::string>& all, std::size_t most = SIZE_MAX) {
  std::string text;
  for (std::size_t at = all.size() - std::min(most, all.size()); at < all.size(); ++at) text += all[at] + '\n';
  return text;
}

class Simulated : public ::testing::Test {
 protected:
  /// Syncing would take most of the time, so SQLite's files are kept in memory where that is possible.
  static void SetUpTestSuite() {
    if (::access("/dev/shm", W_OK) == 0)
      ::setenv("TMPDIR", "/dev/shm", 1);  // NOLINT(concurrency-mt-unsafe): no threads yet
  }

  /// Calls `check` with the seeds from `first` on, while `goes_on` and until one fails.
  void each_seed(std::uint64_t first, const std::function<bool()>& goes_on,
                 const std::function<void(std::uint64_t)>& check) {
    if (only_seed) return check(std::stoull(*only_seed));
    const int most_failures = number_from_environment("SLUICE_SIMULATION_FAILURES", 1);
    for (; goes_on() && failures_ < most_failures; ++seeds) check(first + seeds);
    fmt::print("{} seeds, {} actions, {} committed steps\n", seeds, actions_, steps);
  }
  void each_seed(std::uint64_t first, std::int64_t count, const std::function<void(std::uint64_t)>& check) {
    each_seed(first, [&] { return seeds < count; }, check);
  }

  Journal run(std::uint64_t seed, Mode mode, bool on_a_new_database = false) {
    // Opening one costs more than a run does, but deleted definitions pile up in it.
    if (!site_ || on_a_new_database || ++runs_ % 100 == 0) site_.emplace();
    Journal journal = Simulation(site_->cluster, seed, mode).run();
    actions_ += journal.actions;
    steps += journal.steps;
    covered_.merge(journal.covered);
    if (only_seed) fmt::print("{}\n", lines(journal.trace));
    if (!journal.problems.empty()) fail(seed, journal, lines(journal.problems, 10));
    return journal;
  }

  void expect_alike(std::uint64_t seed, const Journal& one, const Journal& other) {
    const auto [here, there] = std::ranges::mismatch(one.trace, other.trace);
    if (here == one.trace.end() && there == other.trace.end()) return;
    fail(seed, one,
         fmt::format("the runs part at line {}:\n{}\n{}\n", here - one.trace.begin() + 1,
                     here != one.trace.end() ? *here : "(the end)", there != other.trace.end() ? *there : "(the end)"));
  }

  void expect_coverage() {
    if (only_seed || HasFailure()) return;
    std::vector<std::string> missed;
    for (const char* each : required_coverage) {
      if (!covered_.contains(each)) missed.emplace_back(each);
    }
    EXPECT_THAT(missed, ::testing::IsEmpty()) << "no seed has reached these";
  }

  const std::optional<std::string> only_seed = text_from_environment("SLUICE_SIMULATION_SEED");
  std::int64_t seeds = 0;
  std::int64_t steps = 0;

 private:
  void fail(std::uint64_t seed, const Journal& journal, const std::string& problems) {
    const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
    ADD_FAILURE() << fmt::format(
        "seed {}: {}\n{}\n\nTo see it again: SLUICE_SIMULATION_SEED={} simulation_test --gtest_filter={}.{}", seed,
        problems, journal.model, seed, test->test_suite_name(), test->name());
    ++failures_;
    site_.reset();
  }

  std::optional<Site> site_;
  std::set<std::string> covered_;
  std::int64_t actions_ = 0;
  int runs_ = 0;
  int failures_ = 0;
};

/// In several tests, so that they run side by side.
class Seeds : public Simulated, public ::testing::WithParamInterface<int> {};

TEST_P(Seeds, NothingIsLostOrDoneTwiceAndAllWorkDrains) {
  constexpr int count = 500;
  each_seed(GetParam() * count, count, [&](std::uint64_t seed) { run(seed, Mode::cluster); });
  expect_coverage();
}
INSTANTIATE_TEST_SUITE_P(Simulated, Seeds, ::testing::Range(0, 4));

TEST_F(Simulated, ARunWithReloadsEqualsOneWithout) {
  each_seed(10'000, number_from_environment("SLUICE_SIMULATION_PAIRS", 150), [&](std::uint64_t seed) {
    const Journal steady = run(seed, Mode::steady);
    expect_alike(seed, steady, run(seed, Mode::reloading));
  });
}

TEST_F(Simulated, ASeedGivesTheSameTraceOnANewAndOnAUsedDatabase) {
  each_seed(20'000, 30, [&](std::uint64_t seed) {
    const Journal used = run(seed, Mode::cluster);
    expect_alike(seed, used, run(seed, Mode::cluster, true));
  });
}

TEST_F(Simulated, AGivenNumberOfStepsKeepsEveryPromise) {
  const auto wanted = number_from_environment<std::int64_t>("SLUICE_SIMULATION_STEPS", 1000);
  const auto first = number_from_environment<std::int64_t>("SLUICE_SIMULATION_FIRST", 100'000);
  each_seed(first, [&] { return steps < wanted; }, [&](std::uint64_t seed) { run(seed, Mode::cluster); });
}

}  // namespace
}  // namespace sluice::test::simulation
