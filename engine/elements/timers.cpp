#include "engine/elements/timers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "definitions/time/schedule.hpp"
#include "engine/context.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"

namespace sluice::engine::timers {
namespace {

using definitions::Firing;

void schedule(Step& step, Token& token, Time due) {
  Job& job = jobs::create(step, token, JobKind::timer, false);
  job.state = JobState::scheduled;
  job.due = due;
  step.wait(token, Awaits::event);
}

bool schedule(Step& step, Token& token, const std::optional<Firing>& firing) {
  TimerState& timer = *token.timer;
  if (!firing || (timer.end && firing->due > *timer.end)) return false;
  timer.due = firing->due;
  timer.firing = firing->number;
  schedule(step, token, timer.due);
  return true;
}

/// True if its token is still armed after it has fired.
bool outlives_firing(const Token& token) {
  return token.role == Role::standing ||
         (token.role == Role::listener && (!token.node->interrupts || token.node->is<definitions::StartEvent>()));
}

/// The tokens whose fate this timer's firing decides.
std::vector<Token*> affected_by(Step& step, Token& token) {
  if (token.parent == 0) return {};
  Token& owner = step.instance.get(token.parent);
  if (token.role == Role::listener) return token.node->interrupts ? step.instance.subtree(owner) : std::vector{&owner};
  return events::rivals_of(step.instance, token);
}

/// A trigger that came in time wins, even if its handler has yet to return.
bool is_outrun(const Token& timer, const std::vector<Token*>& affected) {
  return std::ranges::any_of(affected, [&](const Token* other) { return triggers::outruns(*other, timer.timer->due); });
}

/// After downtime, workers may come by overdue timers in any order. These should have fired before `token`.
std::vector<Token*> overdue_before(Step& step, Token& token, std::vector<Token*> others) {
  for (Key at = token.parent; at != 0; at = step.instance.get(at).parent) {
    for (const Key listener : step.instance.get(at).listeners) others.push_back(&step.instance.get(listener));
  }
  std::erase_if(others, [&](const Token* other) {
    const bool can_fire = other->timer && other->job && !other->job->is_held_up();
    return !can_fire || other->timer->due >= token.timer->due || other->job->due > step.now;
  });
  std::ranges::stable_sort(others, {}, [](const Token* other) { return other->timer->due; });
  return others;
}

void put_off(Step& step, Token& token) {
  using namespace std::chrono_literals;
  schedule(step, token, step.now + std::clamp<Duration>((step.now - token.timer->due) / 4, 1s, 1min));
}

void go_off(Step& step, Token& token) {
  jobs::drop(step, token);
  const bool stays = outlives_firing(token);
  const TimerState timer = *token.timer;
  const bool repeats =
      stays && !timer.cycle.empty() &&
      schedule(step, token,
               definitions::next_firing(timer.cycle, timer.armed, {timer.due, timer.firing}, step.now, timer.zone));
  if (stays && !repeats && token.visit != 0) {
    // The last firing of a boundary event ends the visit that began when it was armed.
    Token& fired = events::catch_at(step, step.instance.get(token.parent), *token.node);
    fired.visit = std::exchange(token.visit, 0);
    fired.since = token.since;
  } else {
    events::fire(step, token, {});
  }
  if (stays && !repeats && !token.gone) step.discard(token);
}

}  // namespace

void arm(Step& step, Token& token, const definitions::Timer& timer) {
  const std::string text = evaluate_text(step, token, timer.value);
  const std::string zone = evaluate_text(step, token, timer.zone);
  const std::string end = evaluate_text(step, token, timer.end_date);
  at_element(token.node->id, [&] {
    if (text.empty()) throw StepFailed(fmt::format("{} yields no time", timer.value.source()));
    token.timer.emplace();
    if (!timer.is_cycle) return schedule(step, token, Firing{definitions::due_time(text, step.now, zone)});
    token.timer = {.cycle = text, .zone = zone, .armed = step.now};
    if (!end.empty()) token.timer->end = definitions::due_time(end, step.now, zone);
    return schedule(step, token, definitions::first_firing(text, step.now, zone));
  });
  if (!token.job && token.node->is<definitions::CatchEvent>()) {
    throw StepFailed(fmt::format("at '{}': the cycle '{}' never fires again, so the token would wait for ever",
                                 token.node->id, text));
  }
}

void fire(Step& step, Token& token) {
  const Time due = token.timer->due;
  // One that an operator has made fire early takes no account of the others.
  if (due > step.now) return go_off(step, token);
  const auto affected = affected_by(step, token);
  if (is_outrun(token, affected)) return put_off(step, token);
  for (Token* other : overdue_before(step, token, affected)) {
    if (other->gone || !other->timer || other->timer->due >= due) continue;
    if (is_outrun(*other, affected_by(step, *other))) continue;
    go_off(step, *other);
    step.drain();
  }
  if (!token.gone && token.timer) go_off(step, token);
}

}  // namespace sluice::engine::timers
