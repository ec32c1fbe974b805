#include "api_fixture.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;

class BatchApi : public ApiTest {
 protected:
  void SetUp() override { engine.deploy(two_waits()); }

  HttpReply start_all(const std::string& items, const std::vector<std::string>& headers = {}) {
    return client.send("POST", "runtime/process-instances/batch", R"({"starts":[)" + items + "]}", headers);
  }

  const std::string one = R"({"processDefinitionKey":"p","businessKey":"A"})";
};

TEST_F(BatchApi, EachCallGetsTheReplyThatItWouldAlone) {
  const Json started = expect(200, start_all(one + R"(,{"processDefinitionKey":"q"},{"processDefinitionKey":"p"})"));
  EXPECT_EQ(started["failed"], 1);
  EXPECT_THAT(column(started["results"], "status"), ElementsAre("201", "400", "201"));
  EXPECT_EQ(started["results"].items()[0]["body"]["businessKey"], "A");
  EXPECT_THAT(started["results"].items()[1]["body"]["exception"].text(), testing::HasSubstr("'q'"));

  const Id other = started["results"].items()[2]["body"]["id"].text();
  const std::string by_id = R"({"executionId":")" + execution_at(other, "a") + R"(","variables":{"n":1}})";
  const std::string by_key = R"({"businessKey":"A"})";
  const Json moved = expect(200, client.post("runtime/trigger/batch", R"({"triggers":[)" + by_id + "," + by_id + "," +
                                                                          by_key + "," + by_key + "]}"));
  EXPECT_THAT(column(moved["results"], "status"), ElementsAre("200", "404", "200", "204"));
  EXPECT_EQ(moved["results"].items()[0]["body"]["activityId"], "b");
  EXPECT_EQ(engine.runtime().variable(other, "n"), Value(1));
}

TEST_F(BatchApi, AMalformedCallRefusesThemAll) {
  EXPECT_THAT(start_all(one + ",{}"), IsError(400, "starts[1]: give exactly one"));
  EXPECT_THAT(start_all(one + ",7"), IsError(400, "starts[1]: it must be an object"));
  EXPECT_THAT(start_all(R"({"processDefinitionKey":"p","wait":{}})"), IsError(400, "cannot wait"));
  EXPECT_THAT(client.post("runtime/trigger/batch", R"({"triggers":[{"executionId":"1-2","activityId":"a"}]})"),
              IsError(400, "triggers[0]: the body has an unknown member 'activityId'"));
  EXPECT_THAT(start_all(R"({"processDefinitionKey":"p","idempotency_key":"k"})"), IsError(400, "'idempotencyKey'?"));
  EXPECT_THAT(start_all(one + R"(,{"processDefinitionKey":"p","idempotencyKey":")" + std::string(256, 'k') + "\"}"),
              IsError(400, "starts[1]: an idempotency key has at most 255 bytes"));
  EXPECT_THAT(start_all(one, {"Idempotency-Key: " + std::string(221, 'k')}), IsError(400, "at most 220 bytes"));
  std::string too_many = one;
  for (int i = 0; i < 1000; ++i) too_many += "," + one;
  EXPECT_THAT(start_all(too_many), IsError(400, "at most 1000"));
  EXPECT_EQ(engine.runtime().instances().count(), 0);
}

TEST_F(BatchApi, AKeyCoversEachCallUnlessItHasItsOwn) {
  const std::string with_own = R"({"processDefinitionKey":"p","idempotencyKey":"own"})";
  const std::string items = one + "," + one + "," + with_own;
  const Json first = expect(200, start_all(items, {"Idempotency-Key: k"}));
  EXPECT_EQ(expect(200, start_all(items, {"Idempotency-Key: k"})), first);
  EXPECT_EQ(expect(200, start_all(with_own))["results"].items().at(0), first["results"].items().at(2));
  expect(200, start_all(with_own + "," + one + "," + one, {"Idempotency-Key: k"}));
  EXPECT_EQ(engine.runtime().instances().count(), 3);
}

}  // namespace
}  // namespace sluice::test
