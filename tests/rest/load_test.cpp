// Limits on what clients may take, and what the server says of itself.
#include <future>
#include <list>

#include "own_server.hpp"
#include "raw_client.hpp"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::size_t kilobyte = 1024;

class Load : public OwnServerTest {
 protected:
  static std::string long_poll() {
    const std::string body = R"({"topic":"t","workerId":"w","lockDuration":"PT1M","waitTime":"PT1M"})";
    return post_head("/external-job-api/acquire/jobs", body.size()) + body;
  }
  static std::string start_with(const std::string& value) {
    return R"({"processDefinitionKey":"p","variables":{"v":)" + value + "}}";
  }
  static std::string text_of(std::size_t size) { return '"' + std::string(size, 'x') + '"'; }
  bool long_polls_become(int count) const {
    return eventually([&] { return metric("sluice_http_long_polls") == count; });
  }
};

TEST_F(Load, WorkPastTheCapIsRefusedButProbesAreAnswered) {
  std::promise<void> entered;
  std::promise<void> released;
  engine.handlers().add("work", [&](Task&) {
    entered.set_value();
    released.get_future().wait();
  });
  engine.deploy(model(line(R"(<serviceTask id="a" flowable:class="work"/>)", {"a"}), "slow"));
  serve({.limits = {.requests = 1}});
  auto first =
      std::async(std::launch::async, [&] { return admin().post(starts, R"({"processDefinitionKey":"slow"})"); });
  entered.get_future().wait();

  HttpClient client = admin();
  EXPECT_THAT(client.post(starts, start_p), IsError(503, "being worked on"));
  EXPECT_EQ(client.header("Retry-After"), "1");
  EXPECT_EQ(HttpClient(origin).get("/ready").status, 200);
  released.set_value();
  EXPECT_EQ(first.get().status, 201);
  EXPECT_EQ(client.post(starts, start_p).status, 201);
}

TEST_F(Load, LongPollsAndSlowBodiesAreNoWorkAndLongPollsHaveACap) {
  serve({.limits = {.requests = 3, .long_polls = 5}});
  std::list<RawClient> clients;
  for (int i = 1; i <= 5; ++i) {
    std::string slow = post_head("/process-api/runtime/process-instances", 100);
    slow.insert(slow.size() - 2, "Expect: 100-continue\r\n");
    ASSERT_EQ(clients.emplace_back(port).ask(slow).status, 100);
    clients.emplace_back(port).send(long_poll());
    ASSERT_TRUE(long_polls_become(i));
  }
  EXPECT_EQ(admin().post(starts, start_p).status, 201);
  EXPECT_THAT(RawClient(port).ask(long_poll()).head, AllOf(HasSubstr(" 503 "), HasSubstr("Retry-After")));
  clients.clear();
  EXPECT_TRUE(long_polls_become(0));
}

TEST_F(Load, StoppingFailsReadinessAndEndsLongPollsButAnswersCalls) {
  serve();
  RawClient worker(port);
  worker.send(long_poll());
  ASSERT_TRUE(long_polls_become(1));
  server->begin_stop();
  EXPECT_EQ(worker.reply().body, "[]");
  EXPECT_EQ(RawClient(port).ask(long_poll()).status, 503);
  EXPECT_THAT(HttpClient(origin).get("/ready"), IsError(503, "stopping"));
  EXPECT_EQ(HttpClient(origin).get("/health").status, 200);
  EXPECT_EQ(HttpClient(base).post(new_callback(), "{}").status, 200);
}

TEST_F(Load, LargeBodiesShareAnAllowanceThatSmallOnesAndCallbacksDoNotNeed) {
  serve({.limits = {.total_body_bytes = 400 * kilobyte}});
  const std::string large = start_with(text_of(500 * kilobyte));
  std::optional<RawClient> holder;
  // A short body that is all values weighs as much as a long text.
  std::string zeros = "[0";
  for (int i = 0; i < 2000; ++i) zeros += ",0";
  const std::string heavy = start_with(zeros + "]");
  EXPECT_TRUE(eventually([&] {
    if (!holder || holder->has_input()) {
      holder.emplace(port).send(post_head("/process-api/runtime/process-instances", large.size() + 1) + large);
    }
    return admin().post(starts, heavy).status == 503;
  }));
  EXPECT_EQ(admin().post(starts, start_p).status, 201);
  EXPECT_EQ(HttpClient(base).post(new_callback(), "{\"v\":" + text_of(200 * kilobyte) + "}").status, 200);
  holder.reset();
  EXPECT_TRUE(eventually([&] { return admin().post(starts, large).status == 201; }));
}

TEST_F(Load, ACallbacksBodyHasALimitOfItsOwn) {
  serve({.limits = {.callback_body_bytes = kilobyte}});
  const std::string body = "{\"v\":" + text_of(kilobyte) + "}";
  EXPECT_THAT(HttpClient(base).post(new_callback(), body), IsError(413, "1024 bytes"));
  EXPECT_EQ(HttpClient(base).send("POST", new_callback(), body, {"Transfer-Encoding: chunked"}).status, 413);
  EXPECT_EQ(admin().post(starts, start_with(text_of(kilobyte))).status, 201);
}

TEST_F(Load, DepthAndVariableSizeHaveLimits) {
  serve({.limits = {.body_bytes = 2 * Value::max_size}});
  EXPECT_THAT(admin().post(starts, start_with(std::string(1'000'000, '['))), IsError(400, "200"));
  EXPECT_THAT(admin().post(starts, start_with(text_of(Value::max_size + 1))), IsError(400, "64 MiB"));
}

using Monitoring = OwnServerTest;

TEST_F(Monitoring, CountsRequestsByPatternAndShowsTheBacklog) {
  serve();
  engine.deploy(model(line(R"(<serviceTask id="a" flowable:async="true" flowable:class="work"/>)", {"a"}), "job"));
  engine.runtime().start("job");
  for (const char* path : {"runtime/tasks/1", "runtime/tasks/2", "made/up"}) admin().get(path);
  EXPECT_EQ(metric(R"(sluice_http_requests_total{method="GET",route="runtime/tasks/{id}",status="404"})"), 2);
  EXPECT_EQ(metric(R"(sluice_http_request_duration_seconds_count{method="other",route="unmatched"})"), 1);
  EXPECT_EQ(metric("sluice_instances_started_total"), 1);
  EXPECT_EQ(metric("sluice_jobs_due"), 1);
  EXPECT_EQ(metric("sluice_dead_letters"), 0);
  EXPECT_EQ(HttpClient(origin).get("/metrics").status, 401);
}

TEST_F(Monitoring, NeitherLogNorMetricsHoldATicket) {
  serve({.log_requests = true});
  const std::string path = new_callback();
  const std::string trace = "0af7651916cd43dd8448eb211c80319c";
  EXPECT_EQ(HttpClient(base).send("POST", path, "{}", {"traceparent: 00-" + trace + "-b7ad6b7169203331-01"}).status,
            200);
  for (const std::string& wrong : {path + "/x", "x" + path, "%63" + path.substr(1)}) admin().post(wrong, "{}");
  EXPECT_THAT(log(), AllOf(HasSubstr("POST callbacks/{ticket} 200"), HasSubstr(trace)));
  EXPECT_THAT(log() + admin().get("management/metrics").body, Not(HasSubstr(path.substr(path.rfind('.')))));
}

}  // namespace
}  // namespace sluice::test
