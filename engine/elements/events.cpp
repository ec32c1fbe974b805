#include "engine/elements/events.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/context.hpp"
#include "engine/data.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/timers.hpp"
#include "engine/jobs.hpp"

namespace sluice::engine::events {
namespace {

using namespace definitions;
using Kind = Subscription::Type;

void subscribe(Step& step, Token& token, Kind type, const Expression& name) {
  std::string text = evaluate_text(step, token, name);
  if (name && text.empty()) {
    throw StepFailed(fmt::format("at '{}': {} yields no name to wait for", token.node->id, name.source()));
  }
  step.instance.subscribe(token, {step.host.next_key(), type, std::move(text)});
}

/// A condition on a variable that does not exist yet is not true yet.
bool holds(Step& step, Token& token) {
  ExecutionContext context(step, token);
  try {
    return at_element(token.node->id, [&] { return token.node->event_as<Conditional>()->condition.test(context); });
  } catch (const StepFailed&) {
    if (context.missed_variable) return false;
    throw;
  }
}

/// At least the conditional events that see the variables of these scopes, without a walk through a wide one.
std::vector<Token*> watchers_of(Instance& instance, const std::vector<Token*>& scopes) {
  if (instance.root().header->conditions == 0) return {};
  std::vector<Token*> found;
  for (Token* scope : scopes) {
    if (scope->parent == 0 || scope->loop) return instance.subscribers(Kind::conditional, {});
    for (Token* token : instance.subtree(*scope)) {
      if (token->subscription && token->subscription->type == Kind::conditional) found.push_back(token);
    }
  }
  return found;
}

Token* listener_for(Step& step, Token& owner, const Node& event) {
  for (const Key key : owner.listeners) {
    if (Token& listener = step.instance.get(key); listener.node == &event) return &listener;
  }
  return nullptr;
}

Token& catch_on_boundary(Step& step, Token& activity, const Node& event, const std::string& reason) {
  Token& scope = step.instance.get(activity.parent);
  Token* token = event.interrupts ? listener_for(step, activity, event) : nullptr;
  if (token != nullptr) {
    // The armed token goes on, with its id and its visit.
    step.instance.move(*token, scope, Role::plain);
    disarm(step, *token);
  } else {
    token = &step.spawn(scope, event);
  }
  step.enter(*token);
  if (event.interrupts) step.cancel(activity, reason.empty() ? fmt::format("boundary event ({})", event.id) : reason);
  return *token;
}

}  // namespace

void arm(Step& step, Token& token) {
  const Node& node = *token.node;
  if (const auto* timer = node.event_as<Timer>()) return timers::arm(step, token, *timer);
  if (const auto* message = node.event_as<Message>()) return subscribe(step, token, Kind::message, message->name);
  if (const auto* signal = node.event_as<Signal>()) return subscribe(step, token, Kind::signal, signal->name);
  if (node.event_as<Conditional>() == nullptr) return;
  subscribe(step, token, Kind::conditional, {});
  ++step.instance.root().header->conditions;
  step.instance.changed_scopes.push_back(&token);
}

void arm_listeners(Step& step, Token& owner, const std::vector<const Node*>& nodes) {
  for (const Node* node : nodes) {
    // What is thrown from inside finds these in the model.
    const bool is_boundary = node->is<BoundaryEvent>();
    if (node->event_as<Compensate>() != nullptr || (!is_boundary && node->event_as<Fault>() != nullptr)) continue;
    Token& listener = step.spawn(owner, *node, Role::listener);
    if (is_boundary) listener.visit = step.host.next_key();
    arm(step, listener);
    step.wait(listener, Awaits::event);
  }
}

void arm_starter(Step& step, const Definition& definition, const Node& start) {
  Token& starter = step.spawn_root(step.instance.root_key(), 0, definition, start, {});
  arm(step, starter);
  if (!starter.job && !starter.subscription) step.discard(starter);
}

bool can_fail_to_arm(const Node& event) {
  const auto is_computed = [](const Expression& expression) { return expression && !expression.is_literal(); };
  if (const auto* timer = event.event_as<Timer>()) {
    return is_computed(timer->value) || is_computed(timer->zone) || timer->end_date;
  }
  if (const auto* message = event.event_as<Message>()) return is_computed(message->name);
  if (const auto* signal = event.event_as<Signal>()) return is_computed(signal->name);
  return event.event_as<Conditional>() != nullptr;
}

void unsubscribe(Step& step, Token& token) {
  if (token.subscription && token.subscription->type == Kind::conditional) --step.instance.root().header->conditions;
  token.subscription.reset();
}

void begin_race(Step& step, const std::vector<Token*>& tokens) {
  constexpr std::size_t most_listed = 16;
  const Key race = step.host.next_key();
  std::set<Key> keys;
  if (tokens.size() <= most_listed) std::ranges::transform(tokens, std::inserter(keys, keys.end()), &Token::key);
  for (Token* token : tokens) {
    token->race = race;
    token->racers = keys;
  }
}

std::vector<Token*> rivals_of(Instance& instance, const Token& token) {
  if (token.race == 0) return {};
  auto rivals = token.racers.empty() ? instance.children(instance.get(token.parent)) : std::vector<Token*>();
  for (const Key key : token.racers) rivals.push_back(instance.find(key));
  std::erase_if(rivals,
                [&](const Token* other) { return other == nullptr || other == &token || other->race != token.race; });
  return rivals;
}

void disarm(Step& step, Token& token) {
  step.instance.touch(token);
  unsubscribe(step, token);
  if (token.job && token.job->kind != JobKind::call && token.job->kind != JobKind::leave) jobs::drop(step, token);
  token.timer.reset();
  step.cancel_children(token, "it did not fire",
                       [](const Token& child) { return child.role == Role::listener || child.role == Role::courier; });
  // As in Flowable, an event that can also be reached another way does not belong to the gateway.
  if (token.node->incoming.size() == 1) {
    for (Token* rival : rivals_of(step.instance, token)) step.cancel(*rival, "event based gateway cancel");
  }
  token.race = 0;
  token.racers.clear();
}

void fire(Step& step, Token& token, const Variables& payload) {
  const Node& node = *token.node;
  if (token.role == Role::standing) {
    step.effects.push_back({.apply = [definition = token.definition, &node, payload](Step& first) {
      elements::start_instance(first, first.instance.root_key(), {*definition, {}, payload, {}, &node});
    }});
  } else if (token.role == Role::listener) {
    data::receive(step, catch_at(step, step.instance.get(token.parent), node), node, payload);
  } else {
    data::receive(step, token, node, payload);
    step.complete(token);
  }
}

Token& catch_at(Step& step, Token& owner, const Node& event, const std::string& reason) {
  if (event.is<BoundaryEvent>()) return catch_on_boundary(step, owner, event, reason);
  if (event.interrupts) {
    step.cancel_children(owner, reason.empty() ? fmt::format("event subprocess({})", event.id) : reason,
                         [&](const Token& child) {
                           // As in Flowable, a timer cycle goes on even if it interrupts.
                           const bool repeats = child.node == &event && child.timer && child.job;
                           return !child.is_standby() || (child.node->is<StartEvent>() && !repeats);
                         });
  }
  return elements::start_event_sub_process(step, owner, event);
}

void test_conditions(Step& step) {
  Instance& instance = step.instance;
  if (instance.changed_scopes.empty()) return;
  for (Token* token : watchers_of(instance, std::exchange(instance.changed_scopes, {}))) {
    if (!token->subscription) continue;
    const bool is_true = holds(step, *token);
    if (std::exchange(token->subscription->was_true, is_true) == is_true) continue;
    instance.touch(*token);
    if (is_true) fire(step, *token, {});
  }
}

}  // namespace sluice::engine::events
