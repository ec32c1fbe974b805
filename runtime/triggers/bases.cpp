// What triggers do by default, and the manual and event-driven bases.
#include "runtime/triggers/back_off.hpp"
#include "runtime/triggers/kinds/kinds.hpp"

namespace sluice {

std::optional<TriggerRecord> Trigger::by_hand(Variables variables, Time /*now*/) {
  return TriggerRecord{std::move(variables)};
}

void Trigger::simulate(const std::shared_ptr<TriggerContext>& context) {
  start(context);
  while (context->sleep_for(std::chrono::hours(1))) continue;
  stop();
}

void ManualTrigger::simulate(const std::shared_ptr<TriggerContext>& context) {
  if (auto record = by_hand({}, context->now())) context->submitter().submit(std::move(*record));
}

void EventTrigger::start(std::shared_ptr<TriggerContext> context) {
  thread_ = std::thread([this, context = std::move(context)] {
    using Clock = std::chrono::steady_clock;
    runtime::triggers::BackOff back_off;
    while (true) {
      const auto began = Clock::now();
      try {
        listen(*context);
        if (!context->stop_token().stop_requested()) context->report(StartTrigger::State::finished);
        return;
      } catch (...) {
        if (Clock::now() - began > std::chrono::minutes(1)) back_off.reset();
        if (!context->sleep_for(back_off.after_failure(*context))) return;
      }
    }
  });
}

void EventTrigger::stop() {
  if (thread_.joinable()) thread_.join();
}

TriggerKind runtime::triggers::manual_kind() { return trigger_kind<ManualTrigger>("manual"); }

}  // namespace sluice
