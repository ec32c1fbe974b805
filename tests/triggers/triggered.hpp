#pragma once

#include <fstream>
#include <sluice/start_triggers.hpp>
#include <sluice/trigger_kind.hpp>

#include "eventually.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

using State = StartTrigger::State;
using Status = StartRequest::Status;

inline std::string trigger_xml(const std::string& kind, const std::string& inside = "<processid>p</processid>",
                               const std::string& name = "t") {
  return "<trigger><name>" + name + "</name><class>" + kind + "</class>" + inside + "</trigger>";
}

/// A polling kind that does whatever the test says.
class Scripted final : public PollingTrigger {
 public:
  using Script = std::function<void(TriggerContext&)>;
  Scripted(const TriggerSettings& settings, Script script)
      : PollingTrigger(settings, 5ms), script_(std::move(script)) {}

  static TriggerKind kind(const Script& script) {
    return {"scripted", {}, [script](const TriggerSettings& settings) {
              return std::make_unique<Scripted>(settings, script);
            }};
  }

 private:
  void poll(TriggerContext& context) override { script_(context); }
  Script script_;
};

/// Submits the events "0", "1" and so on at each poll.
inline Scripted::Script submits(int count) {
  return [count](TriggerContext& context) {
    std::vector<TriggerRecord> records(static_cast<std::size_t>(count));
    for (std::size_t at = 0; at < records.size(); ++at) records[at].id = std::to_string(at);
    context.submitter().submit_all(std::move(records));
  };
}

inline Options quick() { return {.executor = {.poll_interval = 5ms}}; }

/// Its process "p" waits at "wait".
class Triggered : public Scenario {
 protected:
  explicit Triggered(Options options = quick()) : Scenario(std::move(options)) {
    engine.deploy(model(line(receive("wait"), {"wait"})));
  }
  void TearDown() override {
    triggers.shut_down();
    Scenario::TearDown();
  }

  std::vector<Problem> install(const std::string& kind, const std::string& inside = "") {
    return triggers.install(Resource{"t.xml", trigger_xml(kind, "<processid>p</processid>" + inside)});
  }
  std::shared_ptr<Submitter> manual(const std::string& inside = "<processid>p</processid>") {
    triggers.install(Resource{"t.xml", trigger_xml("manual", inside)});
    return triggers.submitter("t");
  }
  std::int64_t started() { return engine.history().instances().count(); }
  [[nodiscard]] bool starts(std::int64_t count) {
    return eventually([&] { return started() >= count; }) && started() == count;
  }
  [[nodiscard]] bool becomes(State state, const std::string& name = "t") {
    return eventually([&] {
      const auto all = triggers.list();
      return std::ranges::any_of(all,
                                 [&](const StartTrigger& each) { return each.name == name && each.state == state; });
    });
  }
  Variables variables_of(const StartRequest& request) {
    return engine.history().variables_of(request.process_instance_id);
  }
  void write(const std::string& name, const std::string& content) {
    std::ofstream(folder / ".new") << content;
    std::filesystem::rename(folder / ".new", folder / name);
  }

  TempFolder folder;
  std::atomic<int> polls = 0;
  StartTriggers& triggers = engine.start_triggers();
};

}  // namespace sluice::test
