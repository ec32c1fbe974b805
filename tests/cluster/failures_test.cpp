// A node or the database fails under load.
#include <iterator>
#include <map>
#include <sstream>

#include "cluster.hpp"

namespace sluice::test {
namespace {

/// Callers that start instances until told to stop. As a careful caller does, each sends a request that got a 503 or no
/// answer to the next node, with the same key.
class Load {
 public:
  explicit Load(const std::function<HttpClient(int)>& connect) {
    for (int i = 0; i < std::ssize(threads_); ++i) {
      threads_.at(i) = std::jthread([this, connect, i](const std::stop_token& stop) {
        std::array http{connect(0), connect(1), connect(2)};
        for (int count = 0; !stop.stop_requested(); ++count) insist(http, i, fmt::format("load-{}-{}", i, count));
      });
    }
    EXPECT_TRUE(goes_on());
  }

  /// Waits for some more starts to be acknowledged.
  bool goes_on() {
    return eventually([&, wanted = acknowledged_ + 50] { return acknowledged_ >= wanted; });
  }
  int refusals() const { return refusals_; }

  /// Returns the id that was acknowledged for each business key.
  std::map<std::string, std::string> finish() {
    threads_ = {};
    return ids_;
  }

 private:
  void insist(std::array<HttpClient, node_count>& http, int node, const std::string& key) {
    const auto is_settled = [&] {
      // The pause keeps the backlog within what a slow machine can work off.
      std::this_thread::sleep_for(10ms);
      const HttpReply reply = attempt(http.at(node++ % node_count), key);
      if (reply.status == 503) ++refusals_;
      if (reply.status == 0 || reply.status == 503) return false;
      const Json id = expect(201, reply)["id"];
      const std::lock_guard lock(mutex_);
      if (!id.is_null()) ids_[key] = id.text();
      return true;
    };
    EXPECT_TRUE(eventually(is_settled, 60s)) << key;
    ++acknowledged_;
  }

  static HttpReply attempt(HttpClient& http, const std::string& key) {
    try {
      return start_once(http, key);
    } catch (const std::runtime_error&) {
      return {};
    }
  }

  std::mutex mutex_;
  std::map<std::string, std::string> ids_;
  std::atomic<int> acknowledged_ = 0;
  std::atomic<int> refusals_ = 0;
  std::array<std::jthread, std::size_t{2} * node_count> threads_;
};

class PostgresqlFailure : public ClusterTest {
 protected:
  Load load() const {
    return Load([this](int node) { return client(node); });
  }

  bool has_ended(int node, const std::string& key) const {
    return total(node, "history/historic-process-instances?finished=true&businessKey=" + key) == 1;
  }

  /// Exactly the instances that were acknowledged exist, and they all end.
  void expect_to_finish(int node, const std::map<std::string, std::string>& acknowledged) const {
    expect_all_to_finish(node, static_cast<int>(acknowledged.size()));
    std::map<std::string, std::string> stored;
    while (stored.size() < acknowledged.size()) {
      const Json page = get(node, fmt::format("history/historic-process-instances?size=5000&start={}", stored.size()));
      ASSERT_FALSE(page["data"].items().empty());
      for (const Json& row : page["data"].items())
        ASSERT_TRUE(stored.emplace(row["businessKey"].text(), row["id"].text()).second);
    }
    EXPECT_EQ(stored, acknowledged);
  }
};

TEST_F(PostgresqlFailure, TheOthersFinishTheWorkOfAKilledNode) {
  serve(one_call());
  Load callers = load();
  const auto is_from_victim = [](const Outside::Call& call) { return call.node == 0; };
  outside.hold(is_from_victim);
  ASSERT_TRUE(eventually([&, enough = outside.calls(is_from_victim).size() + 20] {
    return outside.calls(is_from_victim).size() >= enough;
  }));
  nodes[0].process->stop(SIGKILL);
  const auto killed = Clock::now();

  const std::string older = ask("SELECT string_agg(root::text, ',') FROM sluice.job");
  const auto is_recovered = [&] {
    std::this_thread::sleep_for(100ms);
    return ask("SELECT count(*) FROM sluice.execution WHERE root IN (" + older + ")") == "0";
  };
  EXPECT_TRUE(eventually(is_recovered, 15s));
  report_time("From the kill to the end of its last instance", killed);
  EXPECT_TRUE(callers.goes_on());
  expect_to_finish(1, callers.finish());
}

TEST_F(PostgresqlFailure, APausedNodeCannotCommitItsStaleResult) {
  serve(one_call(), "executor.lease = 2");
  Load callers = load();
  const auto is_watched = [](const Outside::Call& call) { return call.business_key == "watched"; };
  outside.hold(is_watched);
  const std::string id = start(0, "watched");
  ASSERT_TRUE(eventually([&] { return !outside.calls(is_watched).empty(); }));
  const int stale = outside.calls(is_watched).front().node;
  const ChildProcess& paused = *nodes.at(stale).process;
  pause_program(paused);
  const auto since = Clock::now();

  // Its answer is there when it wakes, while the node that took over still waits for its own.
  outside.hold([=](const Outside::Call& call) { return is_watched(call) && call.node != stale; });
  EXPECT_TRUE(eventually([&] { return outside.calls(is_watched).size() == 2; }));
  report_time("From the pause to another node's call", since);
  EXPECT_TRUE(callers.goes_on());
  ::kill(paused.pid(), SIGCONT);
  EXPECT_TRUE(eventually([&] { return paused.err().contains("has lost its jobs"); }));
  EXPECT_TRUE(callers.goes_on());
  auto acknowledged = callers.finish();
  EXPECT_FALSE(has_ended(stale, "watched"));

  outside.hold(nullptr);
  acknowledged["watched"] = id;
  expect_to_finish(stale, acknowledged);
  const auto calls = outside.calls(is_watched);
  ASSERT_EQ(calls.size(), 2);
  const Json variables = get(stale, "history/historic-variable-instances?processInstanceId=" + id)["data"];
  EXPECT_EQ(variables.items().at(0)["variable"]["value"], calls[1].node);
}

/// On a PostgreSQL server of its own, where a transaction that asks for a standby's confirmation never gets it.
class PostgresqlCrash : public PostgresqlFailure {
 protected:
  void SetUp() override {
    control({"start", "--tied", handle_, "fsync=off", "synchronous_commit=local", "synchronous_standby_names=absent"});
    std::getline(std::ifstream(handle_), url_);
  }
  void TearDown() override {
    PostgresqlFailure::TearDown();
    control({"stop", handle_});
  }

  std::string url() const override { return url_; }
  void crash() const { control({"crash", handle_}); }
  void resume() const { control({"resume", handle_}); }
  /// The postmaster, and the backends of our nodes.
  std::vector<pid_t> server_processes() const {
    std::istringstream text(
        ask("SELECT split_part(pg_read_file('postmaster.pid'), chr(10), 1) || ' ' || string_agg(pid::text, ' ')"
            " FROM pg_stat_activity WHERE application_name LIKE 'sluice%'"));
    return {std::istream_iterator<pid_t>(text), {}};
  }
  int readiness(int node) const { return client(node).get("management/ready").status; }

 private:
  static void control(Words words) {
    words.insert(words.begin(), SLUICE_SOURCE_DIR "/tools/support/postgresql");
    const Outcome outcome = run_program(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  }

  std::string handle_ = folder / "postgresql";
  std::string url_;
};

TEST_F(PostgresqlCrash, CallersGet503AndTheNodesComeBack) {
  serve(one_call());
  const Json account =
      run_program({sluice_program, "account", "create", "ada", "--role=read", "--db", url(), "--json"}).json();
  const auto log_in = [&](int node) {
    return HttpClient(nodes.at(node).base, "ada", account["password"].text()).get(instances);
  };
  Load callers = load();
  crash();
  for (int node = 0; node < node_count; ++node) {
    EXPECT_EQ(readiness(node), 503);
    expect(200, client(node).get("management/health"));
    EXPECT_THAT(expect(503, log_in(node)).dump(), testing::Not(HasSubstr(database_password())));
  }
  EXPECT_TRUE(eventually([&] { return callers.refusals() > 20; }));

  resume();
  const auto resumed = Clock::now();
  for (int node = 0; node < node_count; ++node) EXPECT_TRUE(eventually([&] { return readiness(node) == 200; }));
  report_time("From PostgreSQL's return until all nodes are ready", resumed);
  EXPECT_TRUE(callers.goes_on());
  for (int node = 0; node < node_count; ++node) expect(200, log_in(node));
  expect_to_finish(0, callers.finish());
  report_time("Until all work is done", resumed);
}

TEST_F(PostgresqlCrash, AServerThatHangsGives503Too) {
  serve(one_call());
  const auto processes = server_processes();
  for (const pid_t process : processes) ::kill(process, SIGSTOP);
  const auto stopped = Clock::now();
  HttpClient http = client(0);
  // An exception that left the test here would leave PostgreSQL stopped.
  EXPECT_NO_THROW(expect(503, start_once(http, "a")));
  // A connection that was opened just before the hang may answer until the node gives up on them all.
  EXPECT_NO_THROW(EXPECT_TRUE(eventually([&] { return readiness(1) == 503; })));
  report_time("From the hang until callers are answered", stopped);
  for (const pid_t process : processes) ::kill(process, SIGCONT);
  for (int node = 0; node < node_count; ++node) EXPECT_TRUE(eventually([&] { return readiness(node) == 200; }));
  std::string id;
  EXPECT_TRUE(eventually([&] {
    const HttpReply reply = start_once(http, "a");
    if (reply.status == 201) id = reply.json()["id"].text();
    return !id.empty();
  }));
  expect_to_finish(2, {{"a", id}});
}

TEST_F(PostgresqlCrash, ACommitOfUnknownOutcomeIsSafeToSendAgain) {
  serve(one_call());
  ask("CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN SET LOCAL synchronous_commit = on; RETURN "
      "NEW; END';"
      "CREATE TRIGGER stall AFTER INSERT ON sluice.request FOR EACH ROW EXECUTE FUNCTION stall()");
  HttpClient http = client(0);
  auto first = std::async(std::launch::async, [&] { return start_once(http, "a"); });
  EXPECT_TRUE(
      eventually([&] { return ask("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "1"; }));
  crash();
  expect(503, first.get());

  resume();
  EXPECT_EQ(ask("SELECT count(*) FROM sluice.request"), "1");
  ask("DROP TRIGGER stall ON sluice.request");
  // This node has been idle, and must not spend a caller's request on finding out that its connections are gone.
  const std::string id = start(1, "a");
  EXPECT_EQ(start(0, "a"), id);
  expect_to_finish(2, {{"a", id}});
}

}  // namespace
}  // namespace sluice::test
