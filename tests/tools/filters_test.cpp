// `--where`, which passes any filter on to a query.
#include "command_test.hpp"

namespace sluice::test {
namespace {

using Where = CommandTest;

TEST_F(Where, IsSplitAtTheFirstEqualsSignAndMayBeRepeated) {
  deploy(two_waits());
  for (const std::string amount : {"50", "150", "250"})
    start({"p", "--business-key", amount, "--var", "amount:=" + amount});
  const auto keys = [&](const Words& words) {
    return column(json(Words{"instance", "list"} + words)["data"], "businessKey");
  };
  EXPECT_THAT(keys({"--where", "variable=amount>100"}), testing::UnorderedElementsAre("150", "250"));
  EXPECT_THAT(keys({"--where", "variable=amount>100", "--where", "variable=amount<=150"}), ElementsAre("150"));
  EXPECT_EQ(json({"wait", "list", "--where", "variable=amount=50"})["total"], 1);
  EXPECT_EQ(json({"definition", "list", "--where", "key=other"})["total"], 0);
  EXPECT_EQ(json({"job", "list", "--state", "suspended"})["total"], 0);
}

TEST_F(Where, SelectsDeadLettersButNeverAllByMistake) {
  add_dead_letter("p", "down");
  const Id other = add_dead_letter("q", "down");
  for (const char* condition : {"handler", "handler=", "=work"}) {
    expect_failure(run({"deadletter", "delete", "--where", condition}), 2, "NAME=VALUE");
  }
  expect_failure(run({"deadletter", "delete", "--where", "colour=red"}), 1, "colour");
  EXPECT_EQ(json({"deadletter", "delete", "--where", "processDefinitionKey=p"})["count"], 1);
  EXPECT_THAT(column(json({"deadletter", "list"})["data"], "id"), ElementsAre(other));
}

}  // namespace
}  // namespace sluice::test
