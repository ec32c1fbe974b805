#include "command_test.hpp"

namespace sluice::test {
namespace {

class Batches : public CommandTest {
 protected:
  void SetUp() override { deploy(two_waits()); }
  Json running() const { return json({"instance", "list"})["total"]; }
};

TEST_F(Batches, AFileFromWindowsStartsItsInstancesOnceForAKey) {
  const std::string file = write("orders.jsonl",
                                 "\xEF\xBB\xBF{\"businessKey\": \"A\", \"variables\": {\"n\": 1}}\r\n"
                                 "\r\n{\"businessKey\": 17}");
  const Json first = json({"batch", "start", "p", file, "--idempotency-key", "k"});
  EXPECT_THAT(column(first["results"], "line"), ElementsAre("1", "3"));
  EXPECT_EQ(json({"batch", "start", "p", file, "--idempotency-key", "k"}), first);
  EXPECT_EQ(running(), 2);
  EXPECT_EQ(Engine({.database = db_}).runtime().variable(column(first["results"], "id")[0], "n"), Value(1));
}

TEST_F(Batches, AFileThatIsEditedAndRunAgainRepeatsNoLine) {
  const auto run_with = [&](const std::string& lines) {
    json({"batch", "start", "p", write("a", lines), "--idempotency-key", "k"});
    return running();
  };
  const std::string a = "{\"businessKey\": \"A\"}\n";
  EXPECT_EQ(run_with(a + "{}\n{}\n"), 3);
  EXPECT_EQ(run_with("\n{ }\n{\"name\": \"new\"}\n{}\n" + a), 4);
  EXPECT_EQ(run_with(a), 4);
}

TEST_F(Batches, AFileFromPowerShellIsRead) {
  std::string bytes = "\xFF\xFE";
  for (const char c : std::string("{\"businessKey\": \"\xE4\"}\r\n")) bytes += {c, '\0'};
  json({"batch", "start", "p", write("a", bytes)});
  EXPECT_THAT(column(json({"instance", "list"})["data"], "businessKey"), ElementsAre("ä"));
}

TEST_F(Batches, AMalformedLineChangesNothing) {
  expect_failure(run({"batch", "start", "p", write("a", "{}\n{\"bussinessKey\": 1}\n")}), 1, "a:2: there is no member");
  expect_failure(run({"batch", "start", "p", write("a", "{}\n{]}\n")}), 1, "a:2: bad JSON");
  expect_failure(run({"batch", "start", "p", write("a", "[\n{}\n]")}), 1, "each line must be one whole JSON object");
  expect_failure(run({"batch", "start", "p", write("a", "[{}]")}), 1, "a:1: each line must be one whole JSON object");
  expect_failure(run({"batch", "start", "p", write("a", "{}\n{\"name\": \"\xE4\"}")}), 1, "line 2 is not text");
  expect_failure(run({"batch", "trigger", write("a", "{}\n")}), 1, "a:1: give either 'executionId'");
  expect_failure(run({"batch", "start", "unknown", write("a", "{}\n")}), 3, "unknown");
  EXPECT_EQ(running(), 0);
}

TEST_F(Batches, ACsvFileIsNamedAsSuchBesideTheFormatExpected) {
  for (const char* csv : {"businessKey,amount\nA,1\n", "\"businessKey\";\"amount\"\r\n", "17\t42\n"}) {
    expect_failure(run({"batch", "start", "p", write("a.csv", csv)}), 1,
                   "a.csv:1: this looks like CSV, but a batch is JSON Lines");
  }
  EXPECT_EQ(running(), 0);
}

TEST_F(Batches, AKeyThatIsTooLongChangesNothing) {
  const auto with_key = [&](std::size_t size) {
    return write("a", "{}\n{\"idempotencyKey\": \"" + std::string(size, 'k') + "\"}\n");
  };
  expect_failure(run({"batch", "start", "p", with_key(256)}), 1, "a:2: an idempotency key has at most 255 bytes");
  expect_failure(run({"batch", "start", "p", with_key(1), "--idempotency-key", std::string(221, 'k')}), 2,
                 "at most 220 bytes");
  EXPECT_EQ(running(), 0);
  json({"batch", "start", "p", with_key(255), "--idempotency-key", std::string(220, 'k')});
  EXPECT_EQ(running(), 2);
}

TEST_F(Batches, ATriggerThatFailsIsNamedByItsLineAndTheOthersAreAudited) {
  start({"p", "--business-key", "A"});
  const std::string answer = "{\"businessKey\": \"A\"}\n";
  const Outcome outcome = run({"batch", "trigger", write("a", answer + "{\"businessKey\": \"B\"}\n" + answer)});
  expect_failure(outcome, 1, "1 of the lines failed");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("a:2: nothing waits"), HasSubstr("Triggered 2 of 3.")));
  EXPECT_EQ(running(), 0);
  EXPECT_EQ(json({"audit", "list"})["total"], 2);
}

}  // namespace
}  // namespace sluice::test
