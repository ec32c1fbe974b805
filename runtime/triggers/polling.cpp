#include "runtime/triggers/back_off.hpp"
#include "runtime/triggers/timetable.hpp"

namespace sluice {
namespace {

using Clock = std::chrono::steady_clock;
using State = StartTrigger::State;
using std::chrono::minutes;

/// How soon a wait notices that a poll is asked for.
constexpr Duration glance(250);

Duration interval_of(const TriggerSettings& settings, Duration otherwise) {
  if (settings.has("interval") && settings.has("period"))
    settings.error("interval", "give <period> or <interval>, not both");
  constexpr Duration year = std::chrono::years(1);
  const Duration interval =
      settings.duration("interval", Duration(settings.integer("period", otherwise.count(), 1, year.count())));
  if (interval == Duration::zero()) settings.error("interval", "<interval> must be longer than zero");
  return interval;
}

}  // namespace

PollingTrigger::PollingTrigger(const TriggerSettings& settings, Duration default_interval)
    : EventTrigger(settings),
      interval_(interval_of(settings, default_interval)),
      max_polls_(settings.integer("maxpolls", 0, 0, 1'000'000'000)),
      max_time_(settings.duration("maxruntime", {})) {
  if (settings.children("activeat").empty()) return;
  activations_ = std::make_shared<runtime::triggers::Timetable>(settings, "activeat");
  if (max_polls_ == 0 && max_time_ == Duration::zero()) {
    settings.error("activeat", "<activeat> switches it on, so it needs <maxruntime> or <maxpolls> to switch it off");
  }
}

std::optional<TriggerRecord> PollingTrigger::by_hand(Variables variables, Time now) {
  return variables.empty() ? std::nullopt : EventTrigger::by_hand(std::move(variables), now);
}

void PollingTrigger::simulate(const std::shared_ptr<TriggerContext>& context) {
  poll(*context);
  if (!trouble_.empty()) context->report_failure(trouble_);
}

void PollingTrigger::poll_until(TriggerContext& context, Time end, std::int64_t most) {
  runtime::triggers::BackOff back_off(interval_);
  const auto goes_on = [&] { return !context.stop_token().stop_requested() && context.now() < end; };
  context.take_events_until(end);
  for (std::int64_t polls = 0; goes_on();) {
    auto next = Clock::now() + interval_;
    try {
      is_last_poll_ = polls + 1 == most;
      trouble_.clear();
      poll(context);
      trouble_.empty() ? context.report(State::running) : context.report_failure(trouble_);
      back_off.reset();
      if (++polls == most) break;
    } catch (...) {
      next = Clock::now() + back_off.after_failure(context);
      rest();
    }
    while (!context.is_poll_asked() && goes_on() && Clock::now() < next) {
      context.sleep_for(std::min(glance, std::chrono::ceil<Duration>(next - Clock::now())));
    }
  }
  rest();
}

void PollingTrigger::listen(TriggerContext& context) {
  const auto end_of_run = [&](Time start) { return max_time_ > Duration::zero() ? start + max_time_ : Time::max(); };
  if (!activations_) return poll_until(context, end_of_run(context.now()), max_polls_);

  // It joins a run that began before it was started.
  for (auto on = activations_->next(context.now() - max_time_); on && !context.stop_token().stop_requested();) {
    const Time now = context.now();
    if (now >= *on) {
      const Time start = activations_->latest(*on, now);
      on = activations_->next(start);
      context.report(State::running);
      poll_until(context, std::min(end_of_run(start), on.value_or(Time::max())), max_polls_);
    } else if (context.is_poll_asked()) {
      poll_until(context, now + minutes(1), 1);
    } else {
      context.report(State::waiting, on);
      context.sleep_for(std::min(glance, *on - now));
    }
  }
}

}  // namespace sluice
