#pragma once

#include "runtime/triggers/back_off.hpp"
#include "runtime/triggers/context.hpp"
#include "runtime/triggers/intake.hpp"

namespace sluice::runtime::triggers {

/// A trigger from its start to its stop.
class Run {
 public:
  /// What it was started for. When that changes, it is started anew.
  struct Terms {
    std::shared_ptr<const Definition> definition;
    engine::Key key = 0;
    std::int64_t turn = 0;
    /// Zero if every node runs it.
    engine::Key owner = 0;
    bool operator==(const Terms&) const = default;
  };
  Run(Core& core, Terms terms, const persistence::TriggerRow& row, const Secrets& secrets, ResultCallbacks& callbacks,
      std::function<void()> on_change);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Terms& terms() const { return terms_; }
  /// Starts it if that is still to do, passes on what the row asks, and says how it is.
  Context::Status tend(const persistence::TriggerRow& row);

 private:
  Terms terms_;
  std::stop_source stop_;
  std::shared_ptr<Intake> intake_;
  std::shared_ptr<Context> context_;
  std::int64_t polls_asked_;
  bool is_started_ = false;
  BackOff back_off_;
  std::chrono::steady_clock::time_point next_attempt_;
};

}  // namespace sluice::runtime::triggers
