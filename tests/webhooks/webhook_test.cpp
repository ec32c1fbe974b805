// What a delivery to a webhook starts, and what its sender is told.
#include <future>
#include <latch>
#include <set>

#include "node.hpp"

namespace sluice::test {
namespace {

class Deliveries : public NodeTest {
 protected:
  Variables variables_of(const Json& receipt) {
    return engine.history().variables_of(receipt["processInstanceId"].text());
  }
};

class WebhookContent : public Deliveries {
 protected:
  WebhookReply receive(const std::string& type, const std::string& body, const std::string& method = "POST") {
    const auto header = [&](const std::string& name) {
      return name == "Authorization" ? "Bearer open-sesame" : (name == "Content-Type" ? type : "");
    };
    return triggers.receive({method, "/connectors/hook", header, [&] { return body; }});
  }
  Value body_of(const std::string& type, const std::string& body) {
    return variables_of(receive(type, body).body).at("body");
  }
};

TEST_F(Deliveries, OneSentFiveTimesAndTwoAtOnceToTwoNodesStartsOneInstance) {
  Node other(database.location());
  for (Node* node : {static_cast<Node*>(this), &other}) {
    node->add_webhook("hook", std::string(token_element) + "<idheader>X-Delivery</idheader>");
  }
  for (int round = 1; round <= 10; ++round) {
    const std::vector<std::string> headers{right_token, "X-Delivery: d" + std::to_string(round)};
    Node& twin = round % 2 == 0 ? other : static_cast<Node&>(*this);
    std::latch ready(2);
    auto second = std::async(std::launch::async, [&] {
      ready.arrive_and_wait();
      return twin.deliver("hook", "{}", headers);
    });
    ready.arrive_and_wait();
    const std::vector replies{deliver("hook", "{}", headers), second.get(), other.deliver("hook", "{}", headers),
                              deliver("hook", "{}", headers), other.deliver("hook", "{}", headers)};
    std::multiset<int> statuses;
    for (const HttpReply& reply : replies) {
      statuses.insert(reply.status);
      EXPECT_EQ(reply.json()["repeat"], reply.status == 200);
      EXPECT_EQ(reply.json()["processInstanceId"].text(), replies[0].json()["processInstanceId"].text());
    }
    EXPECT_THAT(statuses, testing::ElementsAre(200, 200, 200, 200, 202));
    EXPECT_EQ(instances(), round);
  }
  EXPECT_THAT(deliver("hook", "{}"), IsError(400, "X-Delivery"));
}

TEST_F(Deliveries, AnExpressionTellsRepeatsForEachPath) {
  add_webhook("hook", std::string(token_element) + "<path>{shop}</path><idexpression>${body.order}</idexpression>");
  EXPECT_EQ(deliver("north", R"({"order":7,"try":1})").status, 202);
  EXPECT_EQ(deliver("north", R"({"order":7,"try":2})").status, 200);
  EXPECT_EQ(deliver("south", R"({"order":7})").status, 202);
  for (const char* body : {"{}", "3", ""}) EXPECT_THAT(deliver("north", body), IsError(400, "lacks the id"));
  EXPECT_EQ(instances(), 2);
}

TEST_F(Deliveries, WithoutAnIdEachIsNew) {
  add_webhook("hook", token_element);
  for (const int status : {202, 200}) {
    EXPECT_EQ(deliver("hook", "{}").status, 202);
    EXPECT_EQ(deliver("hook", "{}", {right_token, "Idempotency-Key: k"}).status, status);
  }
  EXPECT_EQ(instances(), 3);
}

TEST_F(Deliveries, OneThatIsSetAsideIsAcceptedWithoutItsCause) {
  add_webhook("hook", token_element, "absent");
  const HttpReply reply = deliver("hook", "{}");
  EXPECT_EQ(reply.status, 202);
  EXPECT_EQ(reply.json()["status"], "setAside");
  EXPECT_THAT(reply.body, Not(HasSubstr("absent")));
  EXPECT_THAT(triggers.request(reply.json()["id"].text()).error, HasSubstr("absent"));
}

TEST_F(Deliveries, AFullOrPausedWebhookSaysWhenToComeBack) {
  add_webhook("hook", std::string(token_element) + "<maxrunning>1</maxrunning>");
  const Id first = deliver("hook", "{}").json()["processInstanceId"].text();
  HttpClient client(origin);
  EXPECT_EQ(client.send("POST", "/connectors/hook", "{}", {right_token}).status, 429);
  EXPECT_EQ(client.header("Retry-After"), "5");
  finish(first);
  triggers.pause("hook");
  EXPECT_EQ(client.send("POST", "/connectors/hook", "{}", {right_token}).status, 503);
  EXPECT_EQ(client.header("Retry-After"), "30");
  triggers.resume("hook");
  EXPECT_TRUE(eventually([&] { return deliver("hook", "{}").status == 202; }));
  EXPECT_EQ(instances(), 2);
}

TEST_F(Deliveries, AWaitingReplyHasTheResultOrEndsWithTheTimeOrTheServer) {
  add_webhook("brief", std::string(token_element) + "<wait>PT0.01S</wait>");
  add_webhook("patient", std::string(token_element) + "<wait>PT5M</wait>");
  auto answered = std::async(std::launch::async, [&] { return deliver("patient", "{}"); });
  ASSERT_TRUE(eventually([&] { return instances() == 1; }));
  finish(engine.history().instances().single().id, {{"price", Value::decimal("1.10")}});
  const HttpReply reply = answered.get();
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.json()["result"]["price"].text(), "1.10");

  const HttpReply timed_out = deliver("brief", "{}");
  auto cut_short = std::async(std::launch::async, [&] { return deliver("patient", "{}"); });
  ASSERT_TRUE(eventually([&] { return instances() == 3; }));
  server->begin_stop();
  for (const HttpReply& unfinished : {timed_out, cut_short.get()}) {
    EXPECT_EQ(unfinished.status, 202);
    EXPECT_EQ(unfinished.json()["status"], "running");
    EXPECT_TRUE(unfinished.json()["result"].is_null());
  }
}

TEST_F(WebhookContent, ALiteralBeatsAParameterAndOnePathHasOneTrigger) {
  const auto at = [](const std::string& path) { return token_element + ("<path>" + path + "</path>"); };
  add_webhook("any", at("{shop}/orders"));
  add_webhook("north", at("/connectors/north/{what}"));
  add_webhook("Späte Post", token_element);
  const auto taker = [&](const std::string& path) {
    return triggers.request(deliver(path, "{}").json()["id"].text()).trigger;
  };
  EXPECT_EQ(taker("north/orders"), "north");
  EXPECT_EQ(taker("south/orders/"), "any");
  EXPECT_EQ(taker("Sp%C3%A4te%20Post"), "Späte Post");
  for (const char* path : {"south/bills", "north", "north/orders/7", ""}) EXPECT_EQ(deliver(path, "{}").status, 404);

  triggers.install(Resource{"late.xml", trigger_xml("again", "webhook", at("{other}/orders"))});
  EXPECT_TRUE(eventually([&] { return triggers.get("again").state == StartTrigger::State::error; }));
  EXPECT_EQ(taker("south/orders"), "any");
}

TEST_F(WebhookContent, GivesTheChosenHeadersTheQueryAndThePath) {
  add_webhook("hook", std::string(token_element) +
                          "<path>in/{order}</path><header>X-Event</header><header>X-No</header>"
                          "<businesskey>${path.order}</businesskey>");
  const Json receipt =
      deliver("in/A%2F1+2?tag=a&tag=b+c&n=1", "{}", {right_token, "x-event: paid", "X-Other: no"}).json();
  const Variables variables = variables_of(receipt);
  EXPECT_EQ(variables.at("headers").to_string(), R"({"X-Event":"paid","X-No":null})");
  EXPECT_EQ(variables.at("query").to_string(), R"({"n":"1","tag":["a","b c"]})");
  EXPECT_EQ(engine.history().instances().single().business_key, "A/1+2");
  EXPECT_THAT(to_json(variables).dump() + log(), Not(HasSubstr("open-sesame")));
}

TEST_F(WebhookContent, ReadsTheBodyByItsType) {
  add_webhook("hook", token_element);
  const std::string exact = R"({"z":1.10,"a":12345678901234567890.01})";
  const std::string form = "application/x-www-form-urlencoded";
  for (const std::string& type : {std::string("Application/JSON; charset=utf-8"), std::string("a/b+json"), form}) {
    EXPECT_EQ(body_of(type, exact), Value(Json::parse(exact)));
  }
  EXPECT_EQ(body_of(form, "a=%C3%A4+b&c&d=5%").to_string(), R"({"a":"ä b","c":"","d":"5%"})");
  EXPECT_EQ(body_of("application/xml", "<a/>"), Value("<a/>"));
  EXPECT_EQ(body_of("text/plain", "\xE4"), Value::bytes("\xE4"));
  EXPECT_EQ(body_of("application/pdf", "%PDF"), Value::bytes("%PDF"));
  EXPECT_EQ(body_of("application/json", ""), Value());

  const std::int64_t before = instances();
  EXPECT_EQ(receive("application/json", "{").status, 400);
  EXPECT_EQ(receive("application/json", std::string(100'000, '[')).status, 400);
  EXPECT_EQ(receive(form, "a=%E4").status, 400);
  EXPECT_EQ(receive(form, std::string(10'000, '&')).status, 413);
  EXPECT_EQ(receive("", "", "GET").status, 405);
  HttpClient client(origin);
  EXPECT_EQ(client.get("/connectors/hook").status, 405);
  EXPECT_EQ(client.header("Allow"), "POST, PUT");
  EXPECT_EQ(deliver("hook", std::string(rest::Limits().callback_body_bytes + 1, ' ')).status, 413);
  EXPECT_EQ(instances(), before);
  EXPECT_EQ(client.send("PUT", "/connectors/hook", "{}", {right_token}).status, 202);
}

}  // namespace
}  // namespace sluice::test
