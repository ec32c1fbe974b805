#include "reloading.hpp"

namespace sluice::test {
namespace {

class Compensation : public Reloading {
 protected:
  /// "undo_<id>" compensates the activity.
  static std::string undoes(const std::string& id, const std::string& handler) {
    return attached(id + "_done", id, on("compensate")) + handler +
           tag("association", "sourceRef='" + id + "_done' targetRef='undo_" + id + "'");
  }
  static std::string booking(const std::string& id) {
    return user(id) + undoes(id, logs("undo_" + id, "", "isForCompensation='true'"));
  }
};

TEST_F(Compensation, CompletedActivitiesAreUndoneOnceLatestFirst) {
  start(line(booking("a") + sub("scope", booking("b"), {"b"}) + booking("never") + throws("c", on("compensate")) +
                 throws("d", on("compensate")),
             {"a", "scope", "c", "d"}));
  complete("a");
  complete("b");
  EXPECT_THAT(log, ElementsAre("undo_b", "undo_a"));
  EXPECT_TRUE(record().ended());
}

TEST_F(Compensation, AThrowCanNameAnActivityAndWaitForItsHandlers) {
  start(line(node("task", "a", times(2)) + undoes("a", user("undo_a")) + booking("b") +
                 throws("c", on("compensate", "", "activityRef='a' waitForCompletion='true'")) + user("d"),
             {"a", "b", "c", "d"}));
  complete("b");
  EXPECT_EQ(runtime.variable(execution_at("undo_a"), "loopCounter"), Value(1));
  complete("undo_a");
  EXPECT_THAT(tasks(), ElementsAre("undo_a"));
  complete("undo_a");
  EXPECT_THAT(tasks(), ElementsAre("d"));
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Compensation, ACancelledTransactionIsUndoneAndLeftByItsBoundary) {
  const auto inside = booking("a") + booking("b") + ends("cancel", on("cancel")) + ends("fine") +
                      flow("a", "cancel", "${bad}") + flow("a", "fine", "${!bad}");
  const auto body = line(sub("t", inside, {"a", "b"}, "transaction") + boundary("c", "t", on("cancel")), {"t"});
  start(body);
  complete("a", {{"bad", false}});
  complete("b");
  EXPECT_EQ(record().end_activity_id, "end");
  start(body);
  complete("a", {{"bad", true}});
  EXPECT_THAT(log, ElementsAre("undo_a"));
  EXPECT_THAT(waiting(), ElementsAre("after_c"));
  EXPECT_EQ(reason_at("b"), "transaction canceled");
}

}  // namespace
}  // namespace sluice::test
