// `sluice serve` as a process: restarts, crashes, signals, and the admin command beside it.
#include <atomic>
#include <future>

#include "loopback_service.hpp"
#include "served_test.hpp"

namespace sluice::test {
namespace {

/// Sixteen threads that each repeat an operation without a pause, until this object goes away.
class FullLoad {
 public:
  /// `client` is run once on each thread, and is given a function that says whether to go on.
  explicit FullLoad(const std::function<void(const std::function<bool()>&)>& client) {
    const auto go_on = [this] { return ++operations_, !stopping_; };
    for (auto& thread : threads_) thread = std::async(std::launch::async, client, go_on);
    EXPECT_TRUE(eventually([&] { return operations_ > 200; }));
  }
  FullLoad(const FullLoad&) = delete;
  FullLoad& operator=(const FullLoad&) = delete;
  ~FullLoad() {
    stopping_ = true;
    for (auto& thread : threads_) EXPECT_NO_THROW(thread.get());
  }

 private:
  std::atomic<bool> stopping_ = false;
  std::atomic<int> operations_ = 0;
  std::array<std::future<void>, 16> threads_;
};

class Serve : public ServedTest {
 protected:
  void TearDown() override { server_.reset(); }

  /// Starts a server whose handler "work" calls `service_`.
  ChildProcess& serve(const Words& flags = {}) {
    const std::string config = write("sluice.toml", "[handlers.work]\nurl = \"" + service_.url() + "\"\n");
    return launch(Words{"--config", config} + flags);
  }

  LoopbackService service_;
};

TEST_F(Serve, DeployOfAnUnchangedFileMakesNoNewVersion) {
  for (const std::string& xml : {two_waits(), two_waits(), one_job(), one_job()}) {
    EXPECT_EQ(serve({"--deploy", write("p.bpmn", xml), "--deploy", write("q.bpmn", two_waits("q"))}).stop(), 0);
  }
  EXPECT_THAT(column(json({"definition", "list"})["data"], "version"), ElementsAre("2", "1"));
}

TEST_F(Serve, ItsHandlersAreBoundBeforeItDeploys) {
  const std::string file = write("p.bpmn", one_script());
  expect_failure(run({"serve", "--port", "0", "--deploy", file}), 1, "[handlers.\"work\"]");
  serve({"--deploy", file});
  auto started = std::async(std::launch::async, [&] {
    return admin().post("runtime/process-instances", R"({"processDefinitionKey": "p"})");
  });
  ASSERT_TRUE(service_.await_call());
  service_.answer();
  EXPECT_EQ(started.get().json()["ended"], true);
}

TEST_F(Serve, ABadModelOrABusyPortStopsTheStart) {
  expect_failure(run({"serve", "--port", "0", "--deploy", write("bad.bpmn", "<definitions")}), 1, "bad.bpmn:1");
  serve();
  const std::string port = std::to_string(std::stoi(url_.substr(url_.rfind(':') + 1)));
  expect_failure(run({"serve", "--port", port}), 1, port);
}

TEST_F(Serve, AMissingSecretLeavesNoDatabaseBehind) {
  for (const char* settings : {"secrets.key = { env = 'SLUICE_TEST_UNSET' }", "secrets.key = { file = 'absent' }"}) {
    expect_failure(run({"serve", "--port", "0", "--config", write("sluice.toml", settings)}), 1, "sluice.toml:1");
    EXPECT_FALSE(std::filesystem::exists(db_));
  }
}

TEST_F(Serve, NoExecutorLeavesJobsUnserved) {
  serve({"--deploy", write("p.bpmn", one_job()), "--no-executor"});
  ASSERT_EQ(admin().post("runtime/process-instances", R"({"processDefinitionKey": "p"})").status, 201);
  const Json jobs = json({"job", "list"})["data"];
  EXPECT_THAT(column(jobs, "state"), ElementsAre("ready"));
  EXPECT_THAT(column(jobs, "unserved"), ElementsAre("true"));
}

TEST_F(Serve, AJobResumesWithinTenSecondsOfKill9) {
  serve({"--deploy", write("p.bpmn", one_job())});
  const Id instance = start({"p"});
  ASSERT_TRUE(service_.await_call());
  EXPECT_THAT(column(json({"job", "list"})["data"], "state"), ElementsAre("running"));
  EXPECT_EQ(server_->stop(SIGKILL), 128 + SIGKILL);

  serve();
  ASSERT_TRUE(service_.await_call(std::chrono::seconds(10)));
  service_.answer();
  EXPECT_TRUE(completes(instance));
}

TEST_F(Serve, SigtermCostsARunningJobNoAttempt) {
  serve({"--deploy", write("p.bpmn", one_job())});
  const Id instance = start({"p"});
  ASSERT_TRUE(service_.await_call());
  EXPECT_EQ(server_->stop(SIGTERM), 0);

  const Json jobs = json({"job", "list"})["data"];
  EXPECT_THAT(column(jobs, "state"), ElementsAre("ready"));
  EXPECT_THAT(column(jobs, "attemptsLeft"), ElementsAre("3"));
  EXPECT_THAT(column(jobs, "error"), ElementsAre(""));

  serve();
  ASSERT_TRUE(service_.await_call());
  service_.answer();
  EXPECT_TRUE(completes(instance));
}

// A requeued job is promised within a second. The tests allow more for a busy machine, but less than any retry delay.
constexpr std::chrono::seconds at_once{5};

TEST_F(Serve, RunsADeadLetterThatIsRequeuedUnderFullLoad) {
  const Id job = add_dead_letter("p", "down");
  serve({"--deploy", write("load.bpmn", two_waits("load"))});
  const FullLoad load([&](const auto& go_on) {
    HttpClient http = admin();
    while (go_on())
      ASSERT_EQ(http.post("runtime/process-instances", R"({"processDefinitionKey": "load"})").status, 201);
  });

  EXPECT_EQ(json({"deadletter", "retry", job})["count"], 1);
  ASSERT_TRUE(service_.await_call(at_once));
  service_.answer();
  EXPECT_TRUE(eventually([&] { return json({"job", "list"})["total"] == 0; }));
}

using EmbeddingProgram = CommandTest;

TEST_F(EmbeddingProgram, RunsADeadLetterThatIsRequeuedUnderFullLoad) {
  const Id job = add_dead_letter("p", "down");
  deploy(one_job("load"));
  std::atomic<int> calls = 0;
  Engine engine({.database = db_});
  engine.handlers().add("work", [&](Task& task) { calls += task.process_key() == "p" ? 1 : 0; });
  engine.executor().start();
  const FullLoad load([&](const auto& go_on) {
    while (go_on()) engine.runtime().start("load");
  });

  EXPECT_EQ(json({"deadletter", "retry", job})["count"], 1);
  EXPECT_TRUE(eventually([&] { return calls == 1; }, at_once));
}

}  // namespace
}  // namespace sluice::test
