#pragma once

#include <memory>
#include <sluice/start_triggers.hpp>

#include "runtime/triggers/formula.hpp"

namespace re2 {
class RE2;
}

namespace sluice::runtime::triggers {

/// What an event does: it starts a process, or with a `message`, is sent.
struct Action {
  std::string process_key;
  std::string business_key;
  std::string message;
  Variables correlation;
  Variables variables;
};

/// The part of a trigger's file that turns an event into an action, whatever its kind.
class Routing {
 public:
  explicit Routing(const TriggerSettings& settings);

  /// `limit` is that of a simulation, or zero. Throws an Error that says why the event fits nothing.
  Action route(const TriggerRecord& record, Time now, int limit = 0) const;
  /// See StartTrigger::target.
  std::string target() const;

  Duration time_to_live() const { return time_to_live_; }
  bool starts_if_absent() const { return starts_if_absent_; }

 private:
  struct Rule {
    std::string field;
    std::shared_ptr<const re2::RE2> pattern;
    std::string process_key;
  };
  void read_process(const TriggerSettings& process);
  void read_message(const TriggerSettings& message);
  std::string choose_process(const Variables& variables) const;

  std::string trigger_;
  Variables variables_;
  std::optional<std::string> domain_;
  Formula business_key_;
  std::string process_key_;
  std::vector<Rule> rules_;
  std::string message_;
  std::vector<std::pair<std::string, Formula>> correlation_;
  Duration time_to_live_ = std::chrono::days(1);
  bool starts_if_absent_ = false;
};

}  // namespace sluice::runtime::triggers
