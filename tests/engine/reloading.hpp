#pragma once

#include <algorithm>

#include "elements.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

struct WithFolder {
  TempFolder folder;
  TestDatabase stored{folder / "test.db"};
};

/// A scenario in which two engines on one database take turns, so that each command loads what the one before has
/// stored. The handler "log" notes where, and for which event, it was called.
class Reloading : private WithFolder, public Scenario {
 protected:
  Reloading() : Scenario({.database = stored.location()}), other_({.database = stored.location()}) {
    handle("log", [this](Task& task) {
      log.push_back(task.activity_id() + (task.event().empty() ? "" : " " + task.event()));
    });
  }

  static std::string logs(const std::string& id, const std::string& inside = "", const std::string& attributes = "") {
    return node("serviceTask", id, inside, "flowable:class='log' " + attributes);
  }
  static std::string listener(const std::string& event, const std::string& kind = "execution") {
    return tag("flowable:" + kind + "Listener", "class='log' event='" + event + "'");
  }

  void handle(const std::string& name, const Handler& handler) {
    engine.handlers().add(name, handler);
    other_.handlers().add(name, handler);
  }
  TestEngine& next() { return ++turn_ % 2 == 0 ? engine : other_; }

  void start(const std::string& body, const Variables& variables = {}, const std::string& other_processes = "") {
    next().deploy(declared(body, other_processes));
    instance = next().runtime().start("p", {.business_key = "key", .variables = variables}).id;
  }
  /// Lets time pass, then runs what is due.
  void pass(Duration time = 0s) {
    engine.advance(time);
    other_.advance(time);
    next().run_jobs();
  }
  TriggerResult trigger(const std::string& activity, const Variables& variables = {}) {
    return next().runtime().trigger(execution_at(activity), variables);
  }
  void complete(const std::string& activity, const Variables& variables = {}) {
    next().tasks().complete(engine.tasks().query().activity_id(activity).list().at(0).id, variables);
  }
  void set(const Variables& variables) { next().runtime().set_variables(instance, variables); }
  void message(const Variables& variables = {}, const std::string& name = "paid") {
    const auto listening = runtime.event_subscriptions().where("eventName", name).list();
    next().runtime().send_message(listening.at(0).execution_id, name, variables);
  }

  /// The open user tasks of all instances, sorted.
  std::vector<std::string> tasks() {
    std::vector<std::string> ids;
    for (const UserTask& task : engine.tasks().query().list()) ids.push_back(task.activity_id);
    std::ranges::sort(ids);
    return ids;
  }
  std::string reason_at(const std::string& activity) {
    return engine.history().activities().activity_id(activity).list().back().delete_reason;
  }

  std::vector<std::string> log;

 private:
  TestEngine other_;
  int turn_ = 0;
};

}  // namespace sluice::test
