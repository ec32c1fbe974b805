// Passwords, tokens and guessing, and what a proxy or TLS changes.
#include <list>

#include "certificate.hpp"
#include "own_server.hpp"
#include "raw_client.hpp"
#include "rest/api/turns.hpp"
#include "rest/http/message.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;
using Login = OwnServerTest;

constexpr const char* anything = "management/engine";

std::string guess(const std::string& user, int number) {
  const Value credentials = Value::bytes(user + ":guess-" + std::to_string(number));
  return "GET /metrics HTTP/1.1\r\nHost: h\r\nAuthorization: Basic " + credentials.to_json().text() + "\r\n\r\n";
}

TEST_F(Login, ChangesToAnAccountReachTheServer) {
  serve();
  engine.accounts().create("ada", {.read = true}, "first password");
  const IssuedToken issued = engine.accounts().issue_token("ada");
  HttpClient ada(base, "ada", "first password");
  const auto with_token = [&] {
    return HttpClient(base).send("GET", anything, "", {"Authorization: bearer " + issued.secret});
  };
  EXPECT_EQ(ada.get(anything).status, 200);
  EXPECT_EQ(with_token().status, 200);

  engine.accounts().set_roles("ada", {.call = true});
  EXPECT_TRUE(eventually([&] { return ada.get(anything).status == 403 && with_token().status == 403; }));
  engine.accounts().set_password("ada", "second password");
  engine.accounts().revoke_token(issued.token.id);
  EXPECT_TRUE(eventually([&] { return ada.get(anything).status == 401 && with_token().status == 401; }));
  HttpClient renewed(base, "ada", "second password");
  EXPECT_EQ(renewed.post(starts, start_p).status, 201);
  engine.accounts().remove("ada");
  EXPECT_TRUE(eventually([&] { return renewed.post(starts, start_p).status == 401; }));
}

TEST_F(Login, APoolThatLogsInAtOnceIsAdmitted) {
  serve();
  engine.accounts().create("ada", {.read = true}, "guess-12");
  std::list<RawClient> pool;
  for (int i = 0; i < 200; ++i) pool.emplace_back(port).send(guess("ada", 12));
  for (RawClient& client : pool) ASSERT_EQ(client.reply().status, 200);
}

TEST_F(Login, AFloodOfGuessesIsRefusedAndLocksOutNobody) {
  serve();
  for (const char* name : {"ada", "bob"}) engine.accounts().create(name, {.read = true}, "right password");
  const std::string token = "Authorization: Bearer " + engine.accounts().issue_token("ada").secret;
  ASSERT_EQ(admin().get(anything).status, 200);
  std::list<RawClient> flood;
  for (int i = 0; i < 400; ++i) flood.emplace_back(port).send(guess(i % 2 == 0 ? "ada" : "admin", i));
  const std::string refused = R"(sluice_http_requests_total{method="GET",route="management/metrics",status="429"})";
  EXPECT_TRUE(eventually([&] { return metric(refused) > 0; }));

  EXPECT_EQ(admin().get(anything).status, 200);
  EXPECT_EQ(HttpClient(base, "bob", "right password").get(anything).status, 200);
  EXPECT_EQ(HttpClient(base, "ada", "right password").from("127.0.0.2").get(anything).status, 200);
  EXPECT_EQ(HttpClient(base).send("GET", anything, "", {token}).status, 200);
  EXPECT_TRUE(eventually([&] { return log().contains("a login as 'ada' from 127.0.0.1 failed"); }));
  EXPECT_THAT(log(), Not(HasSubstr("guess-")));

  server->begin_stop();
  for (RawClient& client : flood) ASSERT_THAT(client.reply().status, testing::AnyOf(401, 429, 503));
}

TEST_F(Login, GuessesInParallelAreCheckedNoFaster) {
  serve();
  const auto start = std::chrono::steady_clock::now();
  std::list<RawClient> clients;
  for (int i = 0; i < 10; ++i) clients.emplace_back(port).send(guess("admin", i));
  for (RawClient& client : clients) EXPECT_EQ(client.reply().status, 401);
  // A lower bound, which a slow machine cannot break.
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
  EXPECT_EQ(metric("sluice_failed_logins_total"), 10);
}

TEST(Turns, AFullLineRefusesAndHoldsUpNoOther) {
  rest::Turns turns(1);
  {
    const rest::Turns::Turn first(turns, "a");
    EXPECT_THROW(rest::Turns::Turn(turns, "a"), rest::http::Refusal);
    EXPECT_FALSE(rest::Turns::Turn(turns, "b").has_waited());
  }
  EXPECT_FALSE(rest::Turns::Turn(turns, "a").has_waited());
}

TEST_F(Login, ForwardedHeadersCountOnlyBehindAProxy) {
  const auto link = [&](const std::string& header) {
    return admin().send("POST", starts, start_p, {header}).json()["url"].text();
  };
  serve({.log_requests = true});
  EXPECT_THAT(link("X-Forwarded-Proto: https"), StartsWith(base));
  link("X-Forwarded-For: 192.0.2.1");
  EXPECT_THAT(log(), Not(HasSubstr("192.0.2.1")));

  serve({.public_url = "https://flow.example/engine", .behind_proxy = true, .log_requests = true});
  EXPECT_THAT(link("X-Forwarded-Proto: https"), StartsWith("https://127.0.0.1:"));
  EXPECT_THAT(link("Host: flow.example"), StartsWith("https://flow.example/engine/process-api/"));
  EXPECT_THAT(link("Origin: https://flow.example"), StartsWith(base));
  EXPECT_EQ(admin().send("POST", starts, start_p, {"Origin: http://flow.example"}).status, 403);
  link("X-Forwarded-For: 192.0.2.1, 192.0.2.2:555");
  link("X-Forwarded-For: 2001:db8:1:2:3:4:5:6");
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("at 192.0.2.2"), HasSubstr("at 2001:db8:1:2::/64")));
}

class Tls : public OwnServerTest {
 protected:
  Tls() { make_certificate(folder / "a"); }

  TempFolder folder;
  rest::TlsFiles files{folder / "a.crt", folder / "a.key"};
};

TEST_F(Tls, CarriesLargeBodiesBothWaysAndLinksWithHttps) {
  serve({}, files);
  HttpClient client = admin();
  client.trust(files.certificate);
  for (const std::size_t size : {1, 8000, 12'000, 5'000'000}) {
    const std::string text(size, 'x');
    const Json started =
        client.post(starts, R"({"processDefinitionKey":"p","variables":{"v":")" + text + "\"}}").json();
    EXPECT_THAT(started["url"].text(), StartsWith("https://127.0.0.1:"));
    EXPECT_TRUE(client.get(std::string(starts) + '/' + started["id"].text() + "/variables/v").json()["value"] == text);
  }
}

TEST_F(Tls, TellsAPlainClientAndOutlivesOddOnes) {
  serve({}, files);
  EXPECT_THAT(RawClient(port).ask("GET /health HTTP/1.1\r\nHost: h\r\n\r\n").body, HasSubstr("use https://"));
  EXPECT_EQ(RawClient(port).ask(std::string(100, '\xff')).status, 0);
  RawClient stalled(port);
  stalled.send("\x16\x03\x01");
  EXPECT_EQ(admin().trust(files.certificate).get(anything).status, 200);
  server.reset();
  EXPECT_TRUE(stalled.closed());
}

TEST_F(Tls, AClientPastTheCapGetsA503) {
  serve({.limits = {.connections = 1}}, files);
  const RawClient first(port);
  EXPECT_THAT(admin().trust(files.certificate).get(anything), IsError(503, "connections"));
}

TEST_F(Tls, UnusableFilesAreNamed) {
  make_certificate(folder / "b");
  const auto expect_refusal = [&](const rest::TlsFiles& given, const std::string& cause) {
    EXPECT_THAT([&] { serve({}, given); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  };
  expect_refusal({files.certificate, folder / "b.key"}, "b.key");
  expect_refusal({folder / "absent", files.key}, "No such file");
  expect_refusal({files.key, files.key}, "PEM certificate");
  expect_refusal({.certificate = files.certificate}, "both");
}

}  // namespace
}  // namespace sluice::test
