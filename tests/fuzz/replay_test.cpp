// Every seed, and every input that has found a fault, goes through its target.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "read_file.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

namespace fs = std::filesystem;

class Replay : public testing::TestWithParam<std::string_view> {};

TEST_P(Replay, KeptInputsBreakNoPromise) {
  const Target& target = *std::ranges::find(targets, GetParam(), &Target::name);
  int count = 0;
  for (const auto& entry : fs::directory_iterator(fs::path(SLUICE_SOURCE_DIR) / "tests/fuzz/inputs" / target.name)) {
    const std::string input = test::read_file(entry.path());
    EXPECT_NO_THROW(target.run(input)) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

std::vector<std::string_view> names() {
  std::vector<std::string_view> all(targets.size());
  std::ranges::transform(targets, all.begin(), &Target::name);
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Replay, testing::ValuesIn(names()),
                         [](const auto& each) { return std::string(each.param); });

}  // namespace
}  // namespace sluice::fuzz
