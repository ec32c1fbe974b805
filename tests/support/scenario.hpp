// What tests of running processes share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sluice/sluice.hpp>
#include <string>
#include <vector>

#include "models.hpp"
#include "test_database.hpp"

namespace sluice::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::chrono_literals;

/// The message of the `Failure` that `call` throws. Anything else fails the test.
template <class Failure, class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const Failure& failure) {
    return failure.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

/// A service task that runs the handler of the same name.
inline std::string service(const std::string& id, const std::string& attributes = "", const std::string& inside = "") {
  return "<serviceTask id=\"" + id + "\" flowable:delegateExpression=\"${" + id + "}\" " + attributes + ">" + inside +
         "</serviceTask>";
}
inline std::string evaluates(const std::string& id, const std::string& expression, const std::string& attributes = "") {
  return "<serviceTask id=\"" + id + "\" flowable:expression=\"" + expression + "\" " + attributes + "/>";
}
inline std::string receive(const std::string& id) { return "<receiveTask id=\"" + id + "\"/>"; }
inline std::string extensions(const std::string& inside) {
  return "<extensionElements>" + inside + "</extensionElements>";
}

inline const std::string async = R"( flowable:async="true" )";
inline const std::string triggerable = R"( flowable:triggerable="true" )";

/// start -> call (async, triggerable) -> outcome -> accepted if `status` is "ok", else rejected
inline std::string call_out_model(const std::string& key = "p", const std::string& attributes = async + triggerable) {
  return model(R"(<startEvent id="start"/><exclusiveGateway id="outcome" default="outcome-rejected"/>
                  <endEvent id="accepted"/><endEvent id="rejected"/>)" +
                   service("call", attributes) + path({"start", "call", "outcome", "rejected"}) +
                   flow("outcome", "accepted", "${status == 'ok'}"),
               key);
}

inline void deploy(Engine& engine, const std::string& xml) { engine.repository().deploy({{"test.bpmn", xml}}); }

/// A test on the test kit. At its end, no finished instance may have left a runtime row.
class Scenario : public ::testing::Test {
 protected:
  explicit Scenario(Options options = {}) : engine(on_a_database(std::move(options))) {}

  void TearDown() override {
    for (const ProcessInstance& ended : engine.history().instances().where("finished", true).list()) {
      EXPECT_EQ(runtime.executions().process_instance_id(ended.id).count(), 0);
      EXPECT_EQ(runtime.event_subscriptions().process_instance_id(ended.id).count(), 0);
      EXPECT_EQ(management.jobs().process_instance_id(ended.id).count(), 0);
      EXPECT_EQ(engine.tasks().query().process_instance_id(ended.id).count(), 0);
      EXPECT_EQ(engine.history().activities().process_instance_id(ended.id).where("finished", false).count(), 0);
    }
  }

  /// Deploys a file and starts its process "p".
  void start_file(const std::string& xml, const Variables& variables = {}) {
    engine.deploy(xml);
    instance = runtime.start("p", {.business_key = "key", .variables = variables}).id;
  }
  void start(const std::string& body, const Variables& variables = {}) { start_file(model(body), variables); }

  /// Moves the clock, then runs what is due. Returns how many jobs ran.
  std::size_t advance_and_run(Duration by) {
    engine.advance(by);
    return engine.run_jobs();
  }

  std::vector<std::string> waiting() { return engine.waiting_at(instance); }
  Id execution_at(const std::string& activity) {
    return runtime.executions().activity_id(activity).where("waiting", true).list().at(0).id;
  }
  TriggerResult trigger(const std::string& activity, const Variables& variables = {}) {
    return runtime.trigger(execution_at(activity), variables);
  }
  void complete(const std::string& activity, const Variables& variables = {}) {
    engine.tasks().complete(engine.tasks().query().activity_id(activity).list().at(0).id, variables);
  }
  Job job() { return management.jobs().single(); }
  Value variable(const std::string& name) { return engine.history().variables_of(instance).at(name); }
  ProcessInstance record() { return engine.history().instances().id(instance).single(); }
  std::int64_t visits(const std::string& activity) {
    return engine.history().activities().activity_id(activity).count();
  }

  /// The nodes that the instance has entered, in order.
  std::vector<std::string> trace() {
    std::vector<std::string> ids;
    for (const ActivityInstance& each : engine.history().activities().process_instance_id(instance).list()) {
      if (each.activity_type != "sequenceFlow") ids.push_back(each.activity_id);
    }
    return ids;
  }

 private:
  Options on_a_database(Options options) {
    if (options.database.empty()) options.database = database_.emplace().location();
    return options;
  }
  std::optional<TestDatabase> database_;

 protected:
  TestEngine engine;
  Runtime& runtime = engine.runtime();
  Management& management = engine.management();
  Id instance;
};

}  // namespace sluice::test
