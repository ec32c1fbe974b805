#include "command_test.hpp"
#include "http_client.hpp"

namespace sluice::test {
namespace {

using EmbeddedExamples = CommandTest;

TEST_F(EmbeddedExamples, Mortgage) {
  const Outcome outcome = run_program({SLUICE_BINARY_DIR "/examples/mortgage"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "Asking the identity service about Ada\n"
            "M-Ada ended at verified\n"
            "Asking the identity service about Bob\n"
            "An underwriter completes 'Review identity by hand'\n"
            "M-Bob ended at reviewed\n");
}

TEST_F(EmbeddedExamples, Order) {
  const Outcome outcome = run_program({SLUICE_BINARY_DIR "/examples/order", db_});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Dead letter after 3 attempts"), HasSubstr("A-17 ended at booked")));
  EXPECT_EQ(show("A-17")["state"], "completed");
}

TEST_F(EmbeddedExamples, Payment) {
  const Outcome outcome = run_program({SLUICE_BINARY_DIR "/examples/payment"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "Asking the bank to pay P-1\n"
            "P-1 ended at paid\n"
            "Asking the bank to pay P-2\n"
            "The bank's callback for P-2 came too late\n"
            "P-2 ended at expired\n");
}

TEST_F(EmbeddedExamples, ModelsHaveADiagramAndNoWarning) {
  const Words models{SLUICE_SOURCE_DIR "/examples/mortgage.bpmn", SLUICE_SOURCE_DIR "/examples/order.bpmn",
                     SLUICE_SOURCE_DIR "/examples/payment.bpmn"};
  EXPECT_THAT(json(Words{"deploy", "--create"} + models)["problems"].items(), IsEmpty());
  const auto definitions = Engine({.database = db_}).repository().definitions().list();
  EXPECT_THAT(definitions,
              AllOf(testing::SizeIs(3), testing::Each(testing::Field(&ProcessDefinition::has_diagram, true))));
}

/// What `tools/run` serves, on free ports.
class ServedExamples : public CommandTest {
 protected:
  void TearDown() override { EXPECT_EQ(examples_.stop(SIGINT), 0) << examples_.err(); }

  std::string generated_password() const {
    std::string password;
    std::getline(std::ifstream(db_ + "-password"), password);
    return password;
  }
  Id start_over_rest(const std::string& key, const std::string& variables) {
    const std::string body = R"({"processDefinitionKey": ")" + key + R"(", "variables": )" + variables + "}";
    return api_.post("runtime/process-instances", body).json()["id"].text();
  }
  std::string end_of(const Id& instance) const {
    return completes(instance) ? show(instance)["endActivityId"].text() : show(instance).dump();
  }

  ChildProcess examples_{{"env", "--unset=SLUICE_ADMIN_PASSWORD", "python3", "-B", script_, "--sluice", sluice_program,
                          "--db", db_, "--port", "0", "--outside-port", "0"}};
  std::string url_ = await_base_url(examples_);
  HttpClient api_{url_, "admin", generated_password()};
  HttpClient outside_{examples_.await_line("The outside systems are listening on ")};

  static constexpr const char* script_ = SLUICE_SOURCE_DIR "/examples/serve.py";
};

TEST_F(ServedExamples, ThePrintedCurlLineStartsAnOrder) {
  const std::string line = "curl" + examples_.await_line("  curl") + "\n--json" + examples_.await_line("--json");
  const Json started = run_program({"bash", "-c", line}, {"no_proxy=*"}).json();
  EXPECT_EQ(started["businessKey"], "A-17");
  EXPECT_EQ(end_of(started["id"].text()), "booked");
  EXPECT_EQ(end_of(start_over_rest("order", R"({"amount": 20000})")), "refused");
}

TEST_F(ServedExamples, AnOrderIsRetriedDiesAndIsRequeued) {
  ASSERT_EQ(outside_.post("/down", "{}").status, 200);
  const Id order = start_over_rest("order", R"({"amount": 250})");
  ASSERT_TRUE(eventually([&] { return api_.get("management/deadletter-jobs").json()["total"] == 1; }));
  EXPECT_THAT(column(json({"deadletter", "show"})["data"].items().at(0)["attempts"], "error"),
              AllOf(testing::SizeIs(3), testing::Each(HasSubstr("503"))));

  ASSERT_EQ(outside_.post("/up", "{}").status, 200);
  EXPECT_EQ(json({"deadletter", "retry", "--process", "order"})["count"], 1);
  EXPECT_EQ(end_of(order), "booked");
}

TEST_F(ServedExamples, AMortgageWithoutAPassportIsReviewed) {
  const Id verified = start_over_rest("mortgage", R"({"applicant": "Ada", "passport": "X123"})");
  const Id doubtful = start_over_rest("mortgage", R"({"applicant": "Bob"})");
  Words tasks;
  ASSERT_TRUE(eventually([&] {
    tasks = column(api_.get("runtime/tasks?processInstanceId=" + doubtful).json()["data"], "id");
    return !tasks.empty();
  }));
  EXPECT_EQ(api_.post("runtime/tasks/" + tasks[0], R"({"action": "complete", "variables": {"approved": true}})").status,
            200);
  EXPECT_EQ(end_of(verified), "verified");
  EXPECT_EQ(end_of(doubtful), "reviewed");
}

TEST_F(ServedExamples, APaymentEndsByItsCallbackOrByItsDeadline) {
  EXPECT_EQ(end_of(start_over_rest("payment", R"({"deadline": "PT1H"})")), "paid");

  ASSERT_EQ(outside_.post("/down", "{}").status, 200);
  const Id late = start_over_rest("payment", R"({"deadline": "PT0.5S"})");
  EXPECT_EQ(end_of(late), "expired");
  const Json charge =
      api_.get("history/historic-activity-instances?activityId=charge&processInstanceId=" + late).json();
  const Id execution = column(charge["data"], "executionId").at(0);
  EXPECT_EQ(api_.put("runtime/executions/" + execution, R"({"action": "trigger"})").status, 404);
  EXPECT_EQ(json({"job", "list"})["total"], 0);
}

}  // namespace
}  // namespace sluice::test
