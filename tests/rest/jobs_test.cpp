#include <atomic>

#include "api_fixture.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class JobsApi : public ApiTest {
 protected:
  void SetUp() override {
    engine.handlers().add("request", [this](Task& task) {
      if (down) throw std::runtime_error("down " + std::to_string(task.attempt()));
    });
    engine.deploy(model(line(R"(<serviceTask id="call" flowable:delegateExpression="${request}" flowable:async="true"
                                             flowable:triggerable="true"/>)",
                             {"call"})));
  }

  std::vector<std::string> ids_in(const std::string& collection) {
    return column(get("management/" + collection), "id");
  }

  HttpReply act(const std::string& collection, const Id& job, const std::string& action) {
    return client.post("management/" + collection + "/" + job, R"({"action":")" + action + R"("})");
  }

  Id dead_letter() {
    const Id instance = start();
    for (int attempt = 0; attempt < 3; ++attempt) {
      engine.run_jobs();
      engine.advance(std::chrono::hours(1));
    }
    return ids_in("deadletter-jobs?processInstanceId=" + instance).at(0);
  }

  std::atomic<bool> down = true;
};

TEST_F(JobsApi, AJobKeepsItsIdThroughEveryCollection) {
  const Id instance = start();
  const Id job = ids_in("jobs").at(0);
  EXPECT_EQ(get("management/jobs/" + job)["handler"], Json("request"));
  EXPECT_THAT(client.get("management/jobs/" + job + "/exception-stacktrace"), IsError(404, "has not failed"));
  for (int attempt = 1; attempt <= 2; ++attempt) {
    EXPECT_THAT(act("jobs", job, "execute"), IsError(502, "down"));
    EXPECT_THAT(ids_in("jobs"), IsEmpty());
    EXPECT_THAT(ids_in("timer-jobs"), ElementsAre(job));
    EXPECT_THAT(act("jobs", job, "execute"), IsError(404, "management/timer-jobs"));
    expect(204, act("timer-jobs", job, "move"));
  }
  EXPECT_EQ(act("jobs", job, "execute").status, 502);

  const Json dead = get("management/deadletter-jobs?withException=true")["data"].items().at(0);
  EXPECT_EQ(dead["elementId"], Json("call"));
  EXPECT_EQ(dead["retries"], Json(0));
  EXPECT_THAT(client.get(relative(dead["url"]) + "/exception-stacktrace").body,
              AllOf(HasSubstr("down 1"), HasSubstr("down 2"), HasSubstr("down 3")));

  down = false;
  EXPECT_THAT(act("deadletter-jobs", job, "execute"), IsError(400, "'move'"));
  expect(204, act("deadletter-jobs", job, "move"));
  EXPECT_EQ(get("management/jobs/" + job)["retries"], Json(3));
  expect(204, act("jobs", job, "execute"));
  expect(204, client.put("runtime/executions/" + execution_at(instance, "call"), R"({"action":"trigger"})"));
}

TEST_F(JobsApi, ReschedulesAndDeletes) {
  start();
  engine.run_jobs();
  const std::string timer = "management/timer-jobs/" + ids_in("timer-jobs").at(0);
  EXPECT_THAT(client.post(timer, R"({"action":"reschedule"})"), IsError(400, "dueDate"));
  expect(204, client.post(timer, R"({"action":"reschedule","dueDate":"2040-01-01T01:00+01:00"})"));
  EXPECT_EQ(get(timer)["dueDate"], Json("2040-01-01T00:00:00.000Z"));
  expect(204, client.post(timer, R"({"action":"reschedule","dueDate":"P2D"})"));
  EXPECT_EQ(parse_time(get(timer)["dueDate"].text()), engine.now() + std::chrono::days(2));
  expect(204, client.del(timer));
  EXPECT_EQ(client.get(timer).status, 404);
  EXPECT_THAT(ids_in("suspended-jobs"), IsEmpty());
}

TEST_F(JobsApi, ASuspendedInstancesJobsHaveTheirOwnCollection) {
  const Id instance = start();
  const Id job = ids_in("jobs").at(0);
  engine.runtime().suspend(instance);
  EXPECT_THAT(ids_in("jobs"), IsEmpty());
  EXPECT_THAT(ids_in("suspended-jobs"), ElementsAre(job));
  EXPECT_EQ(relative(get("management/suspended-jobs/" + job)["url"]), "management/suspended-jobs/" + job);
  EXPECT_THAT(act("jobs", job, "execute"), IsError(404, "management/suspended-jobs"));
  EXPECT_THAT(act("suspended-jobs", job, "move"), IsError(409, "activate"));
  engine.runtime().activate(instance);
  EXPECT_THAT(ids_in("jobs"), ElementsAre(job));
}

TEST_F(JobsApi, AnExternalJobIsShownOnlyOnceNoWorkerCanGetIt) {
  engine.deploy(model(line(worker_task("w", "scans"), {"w"})));
  start();
  const Id id = engine.external_jobs()
                    .acquire({.topic = "scans", .worker = "ada", .lock_duration = std::chrono::minutes(1)})
                    .at(0)
                    .job.id;
  const Job job = engine.management().jobs().where("external", true).where("topic", "scans").single();
  EXPECT_EQ(job.topic, "scans");
  EXPECT_EQ(job.owner, "ada");
  EXPECT_EQ(job.lease_end, engine.now() + std::chrono::minutes(1));
  EXPECT_THAT(ids_in("jobs"), IsEmpty());
  EXPECT_THAT(client.get("management/jobs/" + id), IsError(404, "external-job-api"));

  WorkerFailure failure{"jammed", "at feed()\nat scan()"};
  failure.retries = 0;
  engine.external_jobs().fail(id, "ada", failure);
  EXPECT_EQ(get("management/deadletter-jobs/" + id)["exceptionMessage"], Json("jammed"));
  EXPECT_THAT(ids_in("deadletter-jobs?topic=scans"), ElementsAre(id));
  EXPECT_THAT(client.get("management/deadletter-jobs/" + id + "/exception-stacktrace").body,
              HasSubstr("jammed\nat feed()\nat scan()"));
}

TEST_F(JobsApi, MovesManyDeadLettersOrNone) {
  const Id one = dead_letter();
  const Id two = dead_letter();
  const auto move = [&](const Id& a, const Id& b) {
    return client.post("management/deadletter-jobs", R"({"action":"move","jobIds":[")" + a + R"(",")" + b + R"("]})");
  };
  EXPECT_THAT(move(one, "wrong"), IsError(404, "wrong"));
  EXPECT_THAT(ids_in("jobs"), IsEmpty());
  expect(204, move(one, two));
  EXPECT_THAT(ids_in("jobs"), ElementsAre(one, two));
}

TEST_F(JobsApi, AnEarlyTriggerIsHeldAndShownIfItStrays) {
  const Id instance = start();
  const std::string wait = "runtime/executions/" + execution_at(instance, "call");
  EXPECT_EQ(expect(200, client.put(wait, R"({"action":"trigger","variables":{"n":1}})"))["held"], Json(true));
  EXPECT_EQ(client.put(wait, R"({"action":"trigger"})").status, 409);
  expect(204, client.del("runtime/process-instances/" + instance));
  const Json stray = get("management/stray-triggers")["data"].items().at(0);
  EXPECT_EQ(stray["processInstanceId"], Json(instance));
  EXPECT_EQ(stray["variables"].dump(), R"({"n":1})");
}

}  // namespace
}  // namespace sluice::test
