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

/// The tokens whose fate this timer's firing decides. A reminder looks no further than its own few neighbours.
std::vector<Token*> affected_by(Step& step, Token& token) {
  constexpr std::int64_t few = 16;
  if (token.parent == 0) return {};
  Token& owner = step.instance.get(token.parent);
  if (token.role == Role::listener && token.node->interrupts) return step.instance.subtree(owner);
  if (token.role != Role::listener && token.race == 0) return {};
  auto tokens = owner.child_count <= few || token.race != 0 ? step.instance.children(owner) : std::vector<Token*>();
  if (token.race != 0) std::erase_if(tokens, [&](const Token* other) { return other->race != token.race; });
  tokens.push_back(&owner);
  return tokens;
}

void go_off(Step& step, Token& token) {
  jobs::drop(step, token);
  const bool stays = outlives_firing(token);
  const TimerState timer = *token.timer;
  const bool repeats =
      stays && !timer.cycle.empty() &&
      schedule(step, token,
               definitions::next_firing(timer.cycle, timer.armed, {timer.due, timer.firing}, step.now, timer.zone));
  events::fire(step, token, {});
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
}

void fire(Step& step, Token& token) {
  const Time due = token.timer->due;
  // One that an operator has made fire early takes no account of the others.
  const auto tokens = due <= step.now ? affected_by(step, token) : std::vector<Token*>();

  // A trigger that came in time wins, even if its handler has yet to return.
  if (std::ranges::any_of(tokens, [&](const Token* other) { return triggers::outruns(*other, due); })) {
    return schedule(step, token, step.now + std::chrono::seconds(1));
  }

  // After downtime, workers may come by overdue timers in any order.
  std::vector<Token*> earlier;
  std::ranges::copy_if(tokens, std::back_inserter(earlier), [&](const Token* other) {
    return other->timer && other->job && other->job->failures == 0 && other->timer->due < due &&
           other->job->due <= step.now;
  });
  std::ranges::stable_sort(earlier, {}, [](const Token* other) { return other->timer->due; });
  for (Token* other : earlier) {
    if (other->gone || !other->timer || other->timer->due >= due) continue;
    go_off(step, *other);
    step.drain();
  }
  if (!token.gone) go_off(step, token);
}

}  // namespace sluice::engine::timers
