#include "runtime/triggers/run.hpp"

namespace sluice::runtime::triggers {

using Clock = std::chrono::steady_clock;
using State = StartTrigger::State;

Run::Run(Core& core, Terms terms, const persistence::TriggerRow& row, const Secrets& secrets,
         ResultCallbacks& callbacks, std::function<void()> on_change)
    : terms_(std::move(terms)), polls_asked_(row.polls_asked) {
  const Source source{core, terms_.definition, terms_.key, {.must_be_on = true, .owner = terms_.owner}};
  intake_ = std::make_shared<Intake>(
      source, callbacks, terms_.owner != 0 ? Intake::IfFull::wait : Intake::IfFull::refuse, stop_.get_token());
  context_ = std::make_shared<Context>(
      Context::Setup{source, secrets, row.since, false, stop_, intake_,
                     [on_change = std::move(on_change)](const Context::Status&) { on_change(); }, intake_->end});
}

Run::~Run() {
  stop_.request_stop();
  try {
    if (is_started_) terms_.definition->trigger->stop();
  } catch (...) {
    context_->log(LogLevel::error, "its stop threw");
  }
}

Context::Status Run::tend(const persistence::TriggerRow& row) {
  if (!is_started_ && Clock::now() >= next_attempt_) {
    try {
      context_->report(State::running, {});
      terms_.definition->trigger->start(context_);
      is_started_ = true;
    } catch (...) {
      next_attempt_ = Clock::now() + back_off_.after_failure(*context_);
    }
  }
  if (std::exchange(polls_asked_, row.polls_asked) != row.polls_asked) context_->ask_for_poll();
  Context::Status status = context_->status();
  if (status.state == State::running && intake_->was_full() && intake_->room() == 0) status.state = State::full;
  return status;
}

}  // namespace sluice::runtime::triggers
