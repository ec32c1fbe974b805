#include "command_test.hpp"

namespace sluice::test {
namespace {

using Benchmark = CommandTest;

TEST_F(Benchmark, VerifiesAndPrintsTheWorkloadsThatAreShortAndNeedNoLoadGenerator) {
  const Words names{"triggerable", "receive",  "straight", "jobs",   "callback",
                    "worker",      "handover", "loop",     "launch", "idle"};
  const Words command{SLUICE_BINARY_DIR "/sluice-benchmark", "--dir", folder_.path()};
  const Outcome outcome = run_program(command + Words{"--seconds", "0.3", "--rounds", "1"} + names);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  for (const std::string& name : names + Words{"floor/1 ", "floor/16"})
    EXPECT_THAT(outcome.out, HasSubstr('\n' + name));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  expect_failure(run_program(command + Words{"unknown"}), 2, "triggerable/16");
}

}  // namespace
}  // namespace sluice::test
