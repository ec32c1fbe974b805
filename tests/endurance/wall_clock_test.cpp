// The machine's clock jumps under running servers. On PostgreSQL it does not count, as PostgresqlClocks shows.
#include <list>

#include "../cluster/outside.hpp"
#include "elements.hpp"
#include "eventually.hpp"
#include "faketime.hpp"
#include "server.hpp"

namespace sluice::test {
namespace {

constexpr std::chrono::seconds year = std::chrono::days(365);

class WallClock : public testing::Test {
 protected:
  void SetUp() override {
    set_clock(0s);
    const std::string call = node("serviceTask", "call", "", "flowable:async='true' flowable:class='work'");
    std::ofstream(folder_ / "p.bpmn") << declared(
        line(call, {"call"}),
        process(node("startEvent", "s") + catches("pause", timer("PT1H")) + flow("s", "pause"), "timer"));
    std::ofstream(folder_ / "sluice.toml") << fmt::format(
        "executor.lease = 2\n[handlers.work]\nurl = '{}'\ntimeout = 150\nrequest_headers = {{ X-Node = '0' }}\n",
        outside.url());
  }

  /// Relative to the real one.
  void set_clock(std::chrono::seconds offset) const {
    std::ofstream(folder_ / "clock.new") << fmt::format("{:+}\n", offset.count());
    std::filesystem::rename(folder_ / "clock.new", folder_ / "clock");
  }

  /// Starts one more server on the file, and returns its base URL.
  std::string serve() {
    return await_base_url(servers.emplace_back(
        std::vector<std::string>{sluice_program(), "serve", "--db", folder_ / "test.db", "--port=0", "--config",
                                 folder_ / "sluice.toml", "--deploy", folder_ / "p.bpmn"},
        with_faketime({"SLUICE_ADMIN_PASSWORD=secret-for-tests", "FAKETIME_TIMESTAMP_FILE=" + folder_ / "clock",
                       "FAKETIME_NO_CACHE=1"})));
  }

  static HttpClient admin(const std::string& base) { return HttpClient(base, "admin", "secret-for-tests"); }
  static void start(const std::string& base, const std::string& key) {
    const std::string body = fmt::format(R"({{"processDefinitionKey":"{}"}})", key);
    EXPECT_EQ(admin(base).post("runtime/process-instances", body).status, 201);
  }
  [[nodiscard]] static bool drains(const std::string& base) {
    HttpClient client = admin(base);
    return eventually([&] {
      std::this_thread::sleep_for(50ms);
      return client.get("runtime/process-instances").json()["total"] == 0;
    });
  }
  void hold_calls() {
    outside.hold([](const Outside::Call&) { return true; });
  }
  [[nodiscard]] bool gets_calls(std::size_t count) {
    return eventually([&] { return outside.calls().size() == count; });
  }

 private:
  TempFolder folder_;

 protected:
  std::list<ChildProcess> servers;
  Outside outside;
};

TEST_F(WallClock, LiveServersKeepTheirJobsWhenItJumps) {
  const std::array bases{serve(), serve()};
  hold_calls();
  for (const std::string& base : bases) start(base, "p");
  ASSERT_TRUE(gets_calls(2));
  for (const std::chrono::seconds offset : {10s, -year, year}) {
    set_clock(offset);
    // Two heartbeats.
    std::this_thread::sleep_for(1100ms);
  }
  outside.hold(nullptr);
  EXPECT_TRUE(drains(bases[0]));
  EXPECT_EQ(outside.calls().size(), 2);
}

TEST_F(WallClock, TheJobsOfADeadServerResumeAfterItHasGoneBack) {
  hold_calls();
  start(serve(), "p");
  ASSERT_TRUE(gets_calls(1));
  servers.front().stop(SIGKILL);
  outside.hold(nullptr);
  set_clock(-year);
  EXPECT_TRUE(drains(serve()));
}

TEST_F(WallClock, TimersAndSessionsFollowItAndALongPollDoesNot) {
  const std::string base = serve();
  HttpClient login = admin(base);
  ASSERT_EQ(login.send("POST", "session", "", {"Sluice-Session: login"}).status, 201);
  const std::string cookie = login.header("Set-Cookie");
  const auto session_status = [&] {
    const std::string sent = "Cookie: " + cookie.substr(0, cookie.find(';'));
    return HttpClient(base).send("GET", "session", "", {"Sluice-Session: cookie", sent}).status;
  };
  start(base, "timer");

  std::jthread jump([&] {
    std::this_thread::sleep_for(200ms);
    set_clock(-year);
  });
  const std::string wait = R"({"processDefinitionKey":"timer","wait":{"timeout":"PT0.6S"}})";
  EXPECT_EQ(login.post("runtime/process-instances", wait).status, 202);
  jump.join();
  EXPECT_EQ(session_status(), 200);
  EXPECT_EQ(login.get("management/overview").json()["running"], 2);

  set_clock(year);
  EXPECT_TRUE(drains(base));
  EXPECT_TRUE(eventually([&] { return session_status() == 401; }));
  EXPECT_EQ(servers.front().stop(), 0);
}

}  // namespace
}  // namespace sluice::test
