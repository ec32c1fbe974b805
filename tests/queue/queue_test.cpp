#include <pthread.h>

#include <array>

#include "../../tools/support/relay.hpp"
#include "broker.hpp"
#include "source_test.hpp"

namespace sluice::test {
namespace {

using namespace std::string_literals;

/// A method's frame has its size, its class and its number in a row.
const std::string basic_ack = "\0\0\0\x0D\0\x3C\0\x50"s;
const std::string queue_declare = "\0\x32\0\x0A"s;
const std::string basic_consume = "\0\x3C\0\x14"s;

/// The trigger reaches the broker through a relay, unencrypted.
class Queue : public SourceTest {
 protected:
  explicit Queue(const std::string& type = "classic") : queue_(type) {
    usual_.insert({{"class", "queue"},
                   {"host", "127.0.0.1"},
                   {"port", std::to_string(relay_.port())},
                   {"allowplaintext", "true"},
                   {"user", "sluice"},
                   {"password", "open-sesame"},
                   {"queue", queue_.name()}});
  }
  ~Queue() override { triggers_.shut_down(); }

  Words bodies() { return values_of("queue.body"); }
  void await_ready(int count) {
    ASSERT_TRUE(eventually([&] { return queue_.ready() == count; })) << queue_.ready();
  }
  void await_freeze() {
    ASSERT_TRUE(eventually([&] { return relay_.has_frozen(); })) << logged();
  }
  /// Stops the trigger, which gives back what it has not acknowledged.
  void expect_left(int count) {
    triggers_.shut_down();
    ASSERT_TRUE(eventually([&] { return queue_.consumers() == 0; }));
    await_ready(count);
  }

  TestQueue queue_;
  tools::Relay relay_{Broker::shared().port};
};

class EachQueueType : public Queue, public testing::WithParamInterface<std::string> {
 protected:
  EachQueueType() : Queue(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(Queue, EachQueueType, testing::Values("classic", "quorum"),
                         [](const auto& info) { return info.param; });

TEST_F(Queue, GivesTheBodyThePropertiesAndTheHeaders) {
  std::array inner{text_entry("a", "b")};
  std::array headers{
      text_entry("X-Order-Id", "A-17"),
      amqp_table_entry_t{bytes_of("tries"), {.kind = AMQP_FIELD_KIND_I32, .value = {.i32 = 3}}},
      amqp_table_entry_t{bytes_of("price"), {.kind = AMQP_FIELD_KIND_DECIMAL, .value = {.decimal = {2, 110}}}},
      amqp_table_entry_t{bytes_of("more"), {.kind = AMQP_FIELD_KIND_TABLE, .value = {.table = {1, inner.data()}}}}};
  queue_.publish(R"({"sum":5})", "json",
                 {._flags = AMQP_BASIC_HEADERS_FLAG | AMQP_BASIC_CORRELATION_ID_FLAG | AMQP_BASIC_TIMESTAMP_FLAG,
                  .headers = {headers.size(), headers.data()},
                  .correlation_id = bytes_of("c"),
                  .timestamp = 1'767'225'600});
  const auto typed = [](const char* type) {
    return amqp_basic_properties_t{._flags = AMQP_BASIC_CONTENT_TYPE_FLAG, .content_type = bytes_of(type)};
  };
  queue_.publish("42", "text");
  queue_.publish("42", "number", typed("application/json"));
  queue_.publish("{broken", "broken", typed("application/json"));
  queue_.publish("K\xF6ln", "latin", typed("text/plain; charset=ISO-8859-1"));
  queue_.publish("\xFF\0"s, "bytes");
  queue_.publish("", "empty");
  queue_.publish(std::string(300'000, 'x'), "long");
  run({{"businesskey", "${queue.header.x-order-id == null ? 'none' : queue.header.x-order-id}"}});
  await_starts(8);

  const Variables expected{{"queue.body", Json::parse(R"({"sum":5})")},
                           {"queue.name", queue_.name()},
                           {"queue.routingKey", queue_.name()},
                           {"queue.correlationId", "c"},
                           {"queue.replyTo", nullptr},
                           {"queue.redelivered", false},
                           {"queue.timestamp", parse_time("2026-01-01")},
                           {"queue.header.tries", 3},
                           {"queue.header.price", Value::decimal("1.10")},
                           {"queue.header.more", Json::parse(R"({"a":"b"})")}};
  EXPECT_THAT(started_with("queue.messageId", "json"), testing::IsSupersetOf(expected));
  EXPECT_EQ(engine_.history().instances().business_key("A-17").count(), 1);
  const Variables bodies{{"text", "42"},
                         {"number", 42},
                         {"broken", "{broken"},
                         {"latin", "Köln"},
                         {"bytes", Value::bytes("\xFF\0"s)},
                         {"empty", ""},
                         {"long", std::string(300'000, 'x')}};
  for (const auto& [id, body] : bodies) EXPECT_EQ(started_with("queue.messageId", id)["queue.body"], body) << id;
  expect_left(0);
}

TEST_F(Queue, VerifiesTlsAndSendsNoPlainPasswordUnlessAllowed) {
  expect_refusal({{"protocol", "amqp"}, {"allowplaintext", ""}}, "would send the password unencrypted");
  queue_.publish("a");
  usual_.erase("allowplaintext");
  run({{"timeout", "PT2S"}});
  await_failure("amqps://");
  ASSERT_TRUE(eventually([&] { return !relay_.sessions().empty(); }));
  EXPECT_THAT(relay_.sessions().front().sent, Not(HasSubstr("sesame")));

  usual_["port"] = std::to_string(Broker::shared().tls_port);
  run();
  await_failure("certificate");
  usual_["cafile"] = Broker::shared().folder + "/server.crt";
  run({{"host", "localhost"}});
  await_failure("localhost");
  EXPECT_THAT(triggers_.get("t").last_error, HasSubstr("certificate"));
  run({{"password", "not-the-password"}});
  await_failure("ACCESS_REFUSED");
  run({{"vhost", "missing"}});
  await_failure("vhost missing not found");
  EXPECT_EQ(starts(), 0);
  run();
  await_starts(1);
}

TEST_P(EachQueueType, AKillBetweenTheCommitAndTheAcknowledgementStartsNothingTwice) {
  queue_.publish("named", "1");
  for (int twin = 0; twin < 6; ++twin) queue_.publish("tick");
  await_ready(7);
  relay_.freeze_at(basic_ack);
  const auto server = serve({{"prefetch", "3"}});
  await_freeze();
  EXPECT_GT(starts(), 0);
  server->stop(SIGKILL);
  await_ready(7);

  run();
  queue_.publish("last");
  ASSERT_TRUE(eventually([&] { return std::ranges::count(bodies(), "last") == 1; })) << logged();
  EXPECT_THAT(bodies(), ElementsAre("last", "named", "tick", "tick", "tick", "tick", "tick", "tick"));
  expect_left(0);
}

TEST_F(Queue, AFaultJustAfterTheAcknowledgementLosesNoEqualMessage) {
  run({{"prefetch", "2"}});
  ASSERT_TRUE(eventually([&] { return queue_.consumers() == 1; }));
  relay_.freeze_at(queue_declare);
  for (int twin = 0; twin < 5; ++twin) queue_.publish("tick");
  await_freeze();
  triggers_.shut_down();
  triggers_.start();
  queue_.publish("last");
  ASSERT_TRUE(eventually([&] { return std::ranges::count(bodies(), "last") == 1; })) << logged();
  EXPECT_EQ(starts(), 6);
}

TEST_F(Queue, AMessageIsARepeatIfItsIdAndItsBodyAre) {
  for (const auto& [body, id] : {std::pair{"a", "1"}, {"a", "1"}, {"a", "2"}, {"b", "1"}}) queue_.publish(body, id);
  run();
  await_starts(3);
  expect_left(0);
  EXPECT_THAT(bodies(), ElementsAre("a", "a", "b"));
}

TEST_P(EachQueueType, TakesManyWithAndWithoutIds) {
  for (int number = 0; number < 500; ++number) queue_.publish("same", number < 250 ? std::to_string(number) : "");
  run({{"prefetch", "40"}});
  await_starts(500);
  expect_left(0);
  EXPECT_EQ(starts(), 500);
}

TEST_F(Queue, AtItsCapItHoldsNoMessageAndKeepsItsConnection) {
  for (const char* id : {"1", "2", "3", "4"}) queue_.publish(id, id);
  run({{"maxrunning", "2"}, {"heartbeat", "PT2S"}});
  await_starts(2);
  // The broker ends a connection after three silent heartbeats.
  std::this_thread::sleep_for(std::chrono::seconds(7));
  EXPECT_EQ(queue_.ready(), 2);
  EXPECT_EQ(triggers_.get("t").state, StartTrigger::State::full);
  engine_.runtime().trigger(engine_.runtime().executions().activity_id("wait").list().at(0).id);
  await_starts(3);
  EXPECT_THAT(relay_.sessions(), IsEmpty());
  expect_left(1);
}

TEST_F(Queue, ReconnectsWhenTheBrokerFallsSilentOrTheQueueIsDeleted) {
  relay_.freeze_at(basic_ack);
  queue_.publish("a", "1");
  run({{"heartbeat", "PT1S"}});
  await_failure("amqp://");
  queue_.publish("b", "2");
  await_starts(2);

  queue_.remove();
  await_failure(queue_.name());
  queue_.declare();
  queue_.publish("c", "3");
  await_starts(3);
  EXPECT_THAT(bodies(), ElementsAre("a", "b", "c"));
}

TEST_F(Queue, ASilentBrokerDoesNotHoldUpAStop) {
  for (const std::string& point : {"AMQP"s, basic_consume}) {
    relay_.freeze_at(point);
    run({{"timeout", "PT1H"}, {"heartbeat", "PT2M"}});
    await_freeze();
    triggers_.shut_down();
  }
}

TEST_P(EachQueueType, AnOversizedMessageStaysInTheQueueAndBlocksNothing) {
  queue_.publish(std::string(200, 'x'));
  queue_.publish(std::string(200, 'y'), "y");
  queue_.publish("small");
  run({{"maxsize", "100"}, {"prefetch", "1"}});
  await_starts(1);
  const auto aside = set_aside();
  ASSERT_EQ(aside.size(), 2);
  EXPECT_THAT(aside[0].error, HasSubstr("larger than the 100 bytes"));
  expect_left(2);

  triggers_.discard(triggers_.requests().where("label", "y").single().id);
  triggers_.start();
  queue_.publish("next");
  await_starts(2);
  expect_left(1);
  run();
  await_starts(3);
  EXPECT_THAT(bodies(), ElementsAre("next", "small", std::string(200, 'x')));
}

TEST_F(Queue, DeeplyNestedHeadersDoNotOverflowASmallStack) {
  // What threads get under `ulimit -s unlimited`.
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, std::size_t{2} << 20U);
  ASSERT_EQ(::pthread_setattr_default_np(&attributes), 0);
  ::pthread_attr_destroy(&attributes);

  std::vector<amqp_field_value_t> arrays(26'000, {.kind = AMQP_FIELD_KIND_ARRAY, .value = {.array = {}}});
  for (std::size_t at = 1; at < arrays.size(); ++at) arrays[at].value.array = {1, &arrays[at - 1]};
  amqp_table_entry_t header{bytes_of("deep"), arrays.back()};
  queue_.publish("deep", "1", {._flags = AMQP_BASIC_HEADERS_FLAG, .headers = {1, &header}});
  queue_.publish("plain", "2");
  run();
  await_starts(1);
  ASSERT_EQ(set_aside().size(), 1);
  EXPECT_THAT(set_aside().front().error, HasSubstr("tables and arrays"));
}

TEST_F(Queue, ASimulationConsumesNothing) {
  for (int twin = 0; twin < 3; ++twin) queue_.publish("tick");
  install({{"prefetch", "2"}});
  EXPECT_EQ(triggers_.simulate("t", {.limit = 1}).size(), 1);
  await_ready(3);
  EXPECT_EQ(triggers_.simulate("t").size(), 3);
  await_ready(3);
  EXPECT_EQ(starts(), 0);
  triggers_.start();
  await_starts(3);
}

}  // namespace
}  // namespace sluice::test
