// `sluice serve` as an operator meets it: accounts, TLS, logs, metrics and a memory cap.
#include <future>
#include <sstream>

#include "certificate.hpp"
#include "loopback_service.hpp"
#include "served_test.hpp"

namespace sluice::test {
namespace {

using testing::StartsWith;

constexpr const char* starts = "runtime/process-instances";
constexpr const char* start_p = R"({"processDefinitionKey": "p"})";

class Operation : public ServedTest {
 protected:
  void serve(const std::string& xml, const Words& flags = {}, const Words& wrapper = {}) {
    launch(Words{"--deploy", write("p.bpmn", xml)} + flags, wrapper);
  }
};

TEST_F(Operation, TheCommandManagesTheAccountsOfARunningServer) {
  serve(two_waits());
  HttpClient ada(url_, "ada", json({"account", "create", "ada", "--role", "read,call"})["password"].text());
  EXPECT_EQ(ada.post(starts, start_p).status, 201);
  const Json token = json({"token", "create", "ada", "--label", "ci", "--ttl", "P1D"});
  const auto with_token = [&] {
    return HttpClient(url_).send("GET", starts, "", {"Authorization: Bearer " + token["token"].text()}).status;
  };
  EXPECT_EQ(with_token(), 200);
  EXPECT_THAT(column(json({"account", "list"})["data"], "roles"), ElementsAre("admin", "read,call"));
  EXPECT_THAT(run({"token", "list", "ada"}).out, AllOf(HasSubstr("ci"), Not(HasSubstr(token["token"].text()))));

  json({"token", "revoke", token["id"].text()});
  json({"account", "set-roles", "ada", "--role", "read"});
  EXPECT_TRUE(eventually([&] { return with_token() == 401 && ada.post(starts, start_p).status == 403; }));
  EXPECT_TRUE(
      json({"account", "set-password", "ada", "--password-file", write("pw", "a new one\n")})["password"].is_null());
  EXPECT_EQ(HttpClient(url_, "ada", "a new one").get(starts).status, 200);
  json({"account", "delete", "ada"});
  expect_failure(run({"token", "create", "ada"}), 3, "no account 'ada'");
  expect_failure(run({"account", "create", "bob", "--role", "root"}), 2, "root");
  expect_failure(run({"account", "create", "bob", "--role", "read", "--password-file", "-"}), 1, "8 to 1024");
}

TEST_F(Operation, CallbackUrlsAreHttpsWithACertificate) {
  make_certificate(folder_ / "s");
  serve(two_waits(), {"--tls-cert", folder_ / "s.crt", "--tls-key", folder_ / "s.key"});
  const Id execution = column(json({"start", "p"})["waits"], "id").at(0);
  const auto asked = admin().trust(folder_ / "s.crt").post("runtime/executions/" + execution + "/callback-url", "{}");
  const std::string callback = asked.json()["callbackUrl"].text();
  EXPECT_THAT(callback, AllOf(StartsWith("https://127.0.0.1:"), StartsWith(url_ + "callbacks/")));
  EXPECT_EQ(HttpClient(callback).trust(folder_ / "s.crt").post("", "{}").status, 200);
  EXPECT_EQ(server_->stop(), 0);
}

TEST_F(Operation, AFailedJobIsLoggedWithItsIdsAndCounted) {
  const LoopbackService silent;
  serve(one_job(), {"--config", write("s.toml", "[handlers.work]\ntimeout = 0.05\nurl = '" + silent.url() + "'")});
  const std::string trace = "0af7651916cd43dd8448eb211c80319c";
  const Json started =
      admin().send("POST", starts, start_p, {"traceparent: 00-" + trace + "-b7ad6b7169203331-01"}).json();
  const std::string series = R"(sluice_job_attempts_total{handler="work",outcome="failed"} 1)";
  EXPECT_TRUE(eventually([&] { return admin().get("management/metrics").body.contains(series); }));
  EXPECT_EQ(server_->stop(), 0);

  std::vector<Json> about_jobs;
  std::istringstream log(server_->err());
  for (std::string line; std::getline(log, line);) {
    if (const Json entry = Json::parse(line); !entry["jobId"].is_null()) about_jobs.push_back(entry);
  }
  ASSERT_FALSE(about_jobs.empty());
  EXPECT_EQ(about_jobs[0]["processInstanceId"], started["id"]);
  EXPECT_EQ(about_jobs[0]["traceId"], trace);
}

TEST_F(Operation, SigtermEndsALongPollAndFailsReadiness) {
  serve(two_waits(), {"--config", write("s.toml", "stop_delay = 'PT1H'")});
  auto waiting = std::async(std::launch::async, [&] {
    return admin().post(starts, R"({"processDefinitionKey": "p", "wait": {"timeout": "PT5M"}})").status;
  });
  ASSERT_TRUE(eventually([&] { return admin().get(starts).json()["total"] == 1; }));
  ::kill(server_->pid(), SIGTERM);
  EXPECT_EQ(waiting.get(), 202);
  EXPECT_EQ(HttpClient(url_).get("management/ready").status, 503);
  EXPECT_EQ(server_->stop(), 128 + SIGTERM);
}

TEST_F(Operation, ManyHeavyBodiesAtOnceFitUnderAMemoryCap) {
#ifdef SLUICE_SANITIZED
  GTEST_SKIP() << "a sanitizer reserves more address space than any cap";
#endif
  // Each parses to about 100 MB, and the threads' stacks reserve a third of the cap.
  serve(two_waits(), {}, {"prlimit", "--as=2000000000"});
  std::string body = R"({"v": [0)";
  for (int i = 0; i < 1'900'000; ++i) body += ",0";
  body += "]}";
  std::vector<std::future<HttpReply>> replies(40);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    replies[i] = std::async(std::launch::async, [&, i] {
      return i % 2 == 0 ? admin().post(starts, body) : HttpClient(url_).post("callbacks/made-up", body);
    });
  }
  for (auto& reply : replies) EXPECT_THAT(reply.get().status, testing::AnyOf(400, 404, 503));
  EXPECT_EQ(admin().post(starts, start_p).status, 201);
  EXPECT_THAT(server_->err(), Not(HasSubstr("bad_alloc")));
}

}  // namespace
}  // namespace sluice::test
