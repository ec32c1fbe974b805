// Models made of nested blocks always end, whatever is done to them in whatever order.
#include <random>

#include "reloading.hpp"

namespace sluice::test {
namespace {

/// Adds blocks to one scope.
class Builder {
 public:
  Builder(std::mt19937& random, int& ids) : random_(random), ids_(ids) {}

  std::string scope(int depth, bool is_transaction = false) {
    const std::string last = block(add("startEvent", "", flags()), depth);
    const std::string endings[] = {"",
                                   "",
                                   "",
                                   on("terminate"),
                                   on("error", "e"),
                                   on("escalation", "x"),
                                   on("signal", "s"),
                                   on("compensate"),
                                   on("terminate", "", "flowable:terminateMultiInstance='true'")};
    const std::string ending = is_transaction && one_in(2) ? on("cancel") : endings[random_() % std::size(endings)];
    link(last, add("endEvent", ending, flags()));
    if (one_in(3)) {
      const std::string start = id();
      xml_ += event_scope(start, one_in(3) ? on("escalation") : event(), one_in(2));
    }
    return xml_;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string id() { return "n" + std::to_string(++ids_); }
  std::string add(const std::string& element, const std::string& inside = "", const std::string& attributes = "") {
    std::string added = id();
    xml_ += node(element, added, inside, attributes);
    return added;
  }
  std::string link(const std::string& from, const std::string& to) {
    xml_ += node("sequenceFlow", id(), "", "sourceRef='" + from + "' targetRef='" + to + "'");
    return to;
  }
  std::string flags() {
    std::string text = one_in(5) ? async : "";
    return one_in(7) ? text + " flowable:asyncLeave='true' " : text;
  }
  std::string event() {
    const std::string events[] = {timer("PT1H"), timer("PT2H"), on("message", "m"), on("signal", "s"), when("${flag}")};
    return events[random_() % std::size(events)];
  }

  /// Returns the block's last node.
  std::string block(const std::string& from, int depth) {
    switch (random_() % (depth > 0 ? 9 : 4)) {
      case 0:
        return link(from, add("intermediateCatchEvent", event(), flags()));
      case 1: {
        const std::string thrown[] = {on("signal", "s"), on("signal", "s", async), on("escalation", "x"),
                                      on("compensate"), on("compensate", "", "waitForCompletion='true'")};
        return link(from, add("intermediateThrowEvent", thrown[random_() % std::size(thrown)], flags()));
      }
      case 4:
        return block(block(from, depth - 1), depth - 1);
      case 5:
      case 6:
        return fork(from, depth - 1);
      default:
        return activity(from, depth);
    }
  }

  std::string fork(const std::string& from, int depth) {
    const bool is_race = one_in(3);
    const std::string kind = is_race ? "exclusiveGateway" : one_in(2) ? "parallelGateway" : "inclusiveGateway";
    const std::string split = link(from, add(is_race ? "eventBasedGateway" : kind, "", flags()));
    std::string join = add(kind, "", flags());
    for (int branch = 0; branch < 2; ++branch) {
      link(block(is_race ? link(split, add("intermediateCatchEvent", event())) : split, depth), join);
    }
    return join;
  }

  std::string activity(const std::string& from, int depth) {
    const std::string loops[] = {times(2), times(2, "isSequential='true'"),
                                 times(3, "flowable:maxConcurrency='2'", tag("completionCondition", "", "${flag}"))};
    std::string inside = one_in(3) ? loops[random_() % std::size(loops)] : "";
    const std::pair<std::string, std::string> kinds[] = {
        {"userTask", ""},
        {"receiveTask", ""},
        {"serviceTask", "flowable:class='work'"},
        {"serviceTask", "flowable:class='work'" + triggerable},
        {"callActivity", "calledElement='q'"},
        {"callActivity", "calledElement='q' flowable:completeAsync='true'"}};
    auto [element, attributes] = kinds[random_() % std::size(kinds)];
    if (depth > 0 && !one_in(4)) {
      element = one_in(3) ? "transaction" : "subProcess";
      attributes.clear();
      inside += Builder(random_, ids_).scope(depth - 1, element == "transaction");
    }
    const std::string added = link(from, add(element, inside, attributes + flags()));
    std::string merge = link(added, add("exclusiveGateway"));
    const auto attach = [&](const std::string& definition, const std::string& more = "") {
      return add("boundaryEvent", definition, "attachedToRef='" + added + "' " + more + flags());
    };
    link(attach(on("error")), merge);
    if (element == "transaction") link(attach(on("cancel")), merge);
    if (one_in(3)) link(attach(one_in(4) ? on("escalation") : event()), merge);
    if (one_in(3)) attach(one_in(4) ? on("escalation") : event(), goes_on);
    if (one_in(3)) {
      const std::string source = attach(on("compensate"));
      const std::string target = add("userTask", "", "isForCompensation='true'");
      xml_ += tag("association", "sourceRef='" + source + "' targetRef='" + target + "'");
    }
    return merge;
  }

  std::mt19937& random_;
  int& ids_;
  std::string xml_;
};

class RandomModels : public Reloading {
 protected:
  template <class Record>
  std::optional<Record> any(const Query<Record>& query) {
    const auto records = query.list();
    return records.empty() ? std::nullopt : std::optional(records[random() % records.size()]);
  }

  void do_something() {
    switch (random() % 6) {
      case 0:
        if (const auto task = any(engine.tasks().query())) next().tasks().complete(task->id);
        return;
      case 1:
        if (const auto execution = any(runtime.executions().where("waiting", true))) {
          try {
            next().runtime().trigger(execution->id);
          } catch (const Conflict&) {
            return;
          }
        }
        return;
      case 2:
        if (const auto job = any(management.jobs())) next().management().execute(job->id);
        return;
      case 3:
        if (const auto listening = any(runtime.event_subscriptions().where("eventName", "paid"))) {
          if (random() % 4 == 0) next().runtime().send_message(listening->execution_id, "paid");
        }
        return;
      case 4:
        return random() % 4 == 0 ? next().runtime().broadcast("alert") : set({{"flag", random() % 4 == 0}});
      default:
        if (random() % 4 == 0) pass(30min);
    }
  }

  std::mt19937 random;
};

TEST_F(RandomModels, EveryInstanceEndsAndNothingFails) {
  handle("work", [&](Task&) {
    if (random() % 8 == 0) throw BpmnError("E1");
  });
  const std::string called = process(node("startEvent", "q1") + then_user("q1"), "q");
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    random.seed(seed);
    int ids = 0;
    const std::string body = Builder(random, ids).scope(3) + event_scope("failed", on("error"));
    start(body, {{"flag", false}}, called);
    for (int commands = 0; commands < 5000 && !record().ended(); ++commands) do_something();
    ASSERT_THAT(waiting(), IsEmpty()) << body;
    ASSERT_TRUE(record().ended()) << body;
    for (const HistoryEvent& event : engine.history().timeline(instance)) {
      // An error from a call that has been answered already gives way to the answer.
      EXPECT_TRUE(event.what != "failed" || event.detail == "BPMN error 'E1'") << event.detail;
    }
  }
}

}  // namespace
}  // namespace sluice::test
