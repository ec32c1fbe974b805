// The external worker API.
#include <future>

#include "api_fixture.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class WorkerApi : public ApiTest {
 protected:
  WorkerApi() {
    engine.deploy(model(line(worker_task("work") + R"(
      <boundaryEvent id="caught" attachedToRef="work"><errorEventDefinition errorRef="NO"/></boundaryEvent>
      <receiveTask id="done"/><receiveTask id="declined"/>)",
                             {"work", "done"}) +
                        flow("caught", "declined")));
  }

  /// `members` are added to the body, each after a comma.
  HttpReply post(const std::string& path, const std::string& members = {}, const std::string& name = "w") {
    return worker.post(path, R"({"workerId":")" + name + '"' + members + '}');
  }
  Json acquire(const std::string& members = {}, const std::string& name = "w") {
    return expect(200, post("acquire/jobs", R"(,"topic":"t","lockDuration":"PT1M")" + members, name));
  }
  std::string locked_job() { return "acquire/jobs/" + column(acquire(), "id").at(0); }

  HttpClient worker{origin + "/external-job-api/", "admin", password};
};

TEST_F(WorkerApi, OnlyTheLocksOwnerCompletesAJobAndOnlyOnce) {
  const Id instance = start();
  const std::string job = locked_job();
  EXPECT_EQ(acquire("", "other").dump(), "[]");
  expect(403, post(job + "/complete", "", "other"));
  expect(204, post(job + "/complete", R"(,"variables":{"n":1})"));
  expect(404, post(job + "/complete"));
  engine.run_jobs();
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("done"));
  EXPECT_EQ(engine.runtime().variables(instance).at("n"), 1);
}

TEST_F(WorkerApi, AnErrorIsCaught) {
  const Id instance = start();
  expect(204, post(locked_job() + "/bpmnError", R"(,"errorCode":"NO")"));
  engine.run_jobs();
  EXPECT_THAT(engine.waiting_at(instance), ElementsAre("declined"));
}

TEST_F(WorkerApi, AFailedJobReturnsAfterItsTimeoutAndDiesWithItsLastAttempt) {
  start();
  expect(204, post(locked_job() + "/fail", R"(,"retries":1,"retryTimeout":"PT10S")"));
  EXPECT_EQ(acquire().dump(), "[]");
  engine.advance(11s);
  expect(204, post(locked_job() + "/fail", R"(,"errorMessage":"down")"));
  EXPECT_THAT(column(get("management/deadletter-jobs"), "exceptionMessage"), ElementsAre("down"));
}

TEST_F(WorkerApi, AnExtendedLockLastsUntilItsNewEnd) {
  start();
  const std::string job = locked_job();
  expect(403, post(job + "/extendLock", R"(,"lockDuration":"PT1H")", "other"));
  EXPECT_EQ(expect(200, post(job + "/extendLock", R"(,"lockDuration":"PT1H")"))["lockExpirationTime"],
            format_time(engine.now() + 1h));
  engine.advance(59min);
  EXPECT_EQ(acquire("", "other").dump(), "[]");
  engine.advance(2min);
  EXPECT_THAT(column(acquire("", "other"), "lockOwner"), ElementsAre("other"));
  expect(403, post(job + "/complete"));
}

TEST_F(WorkerApi, JobsCanBeGivenBack) {
  start();
  start();
  const auto ids = column(acquire(R"(,"numberOfTasks":5)"), "id");
  expect(204, post("unacquire/jobs/" + ids.at(0)));
  EXPECT_THAT(column(expect(200, worker.get("jobs")), "lockOwner"), ElementsAre("null", "w"));
  expect(204, post("unacquire/jobs"));
  EXPECT_TRUE(expect(200, worker.get("jobs/" + ids.at(1)))["lockOwner"].is_null());
}

TEST_F(WorkerApi, ALongPollGetsAJobThatComesLater) {
  EXPECT_EQ(acquire(R"(,"waitTime":0.01)").dump(), "[]");
  auto polling = std::async(std::launch::async, [&] { return acquire(R"(,"waitTime":"PT50S")"); });
  while (client.get("management/metrics").body.find("\nsluice_http_long_polls 1") == std::string::npos) {
    ASSERT_EQ(polling.wait_for(1ms), std::future_status::timeout);
  }
  const Id instance = start();
  EXPECT_THAT(column(polling.get(), "processInstanceId"), ElementsAre(instance));
}

TEST_F(WorkerApi, ABadRequestNamesItsMember) {
  EXPECT_THAT(post("acquire/jobs", R"(,"lockDuration":"PT1M")"), IsError(400, "topic"));
  EXPECT_THAT(post("acquire/jobs", R"(,"topic":"t","lockDuration":"soon")"), IsError(400, "lockDuration"));
  const std::string valid = R"(,"topic":"t","lockDuration":"PT1M")";
  EXPECT_THAT(post("acquire/jobs", valid + R"(,"numberOfTasks":0)"), IsError(400, "numberOfTasks"));
  EXPECT_THAT(post("acquire/jobs", valid + R"(,"waitTime":"PT1H")"), IsError(400, "waitTime"));
  EXPECT_THAT(post("acquire/jobs", valid + R"(,"scopeType":"cmmn")"), IsError(400, "CMMN"));
}

}  // namespace
}  // namespace sluice::test
