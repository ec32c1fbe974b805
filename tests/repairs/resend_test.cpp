#include "repair_test.hpp"

namespace sluice::test {
namespace {

using Resend = RepairTest;

TEST_F(Resend, CallsAgainWithANewKeyAndTheSameUrl) {
  Texts urls;
  during_call = [&](Task& task) { urls.push_back(task.callback_url()); };
  start_file(call_out_model());
  engine.run_jobs();
  const Id execution = execution_at("call");
  repairs.resend(execution);
  engine.run_jobs();
  ASSERT_EQ(keys.size(), 2);
  EXPECT_NE(keys[0], keys[1]);
  EXPECT_EQ(urls[0], urls[1]);
  EXPECT_THAT(timeline("resent"), ElementsAre("by ada"));
  runtime.trigger(execution, {{"status", "ok"}});
  EXPECT_EQ(record().end_activity_id, "accepted");
  EXPECT_THAT(lines(repairs.audit().process_instance_id(instance)), ElementsAre("ada resend execution " + execution));
}

TEST_F(Resend, ReplacesADeadLetter) {
  is_down = true;
  start_file(call_out_model());
  engine.run_jobs();
  repairs.resend(execution_at("call"));
  EXPECT_EQ(job().state, JobState::ready);
  EXPECT_EQ(job().error, "");
}

TEST_F(Resend, SaysWhyItCannot) {
  const auto why = [&](const std::string& at) { return refusal<Conflict>([&] { repairs.resend(execution_at(at)); }); };
  start(branches(service("call", async + triggerable) + receive("r") + user("u"), {"call", "r", "u"}));
  EXPECT_THAT(why("r"), HasSubstr("receive task"));
  EXPECT_THAT(why("u"), HasSubstr("not waiting at a triggerable task"));
  EXPECT_THROW(repairs.resend(instance), InvalidArgument);
  Texts reasons;
  during_call = [&](Task& task) {
    reasons.push_back(why("call"));
    runtime.trigger(task.execution_id());
    reasons.push_back(why("call"));
  };
  engine.run_jobs();
  EXPECT_THAT(reasons, ElementsAre(HasSubstr("just now"), HasSubstr("has had its answer")));
  EXPECT_EQ(repairs.audit().count(), 0);
}

}  // namespace
}  // namespace sluice::test
