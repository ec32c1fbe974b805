#include "engine/repairs/rearming.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/elements/events.hpp"
#include "engine/repairs/places.hpp"

namespace sluice::engine::migration {
namespace {

using definitions::Node;
using definitions::Timer;

bool owns(const Node* owner, const Node* event) {
  if (owner == nullptr) return false;
  if (const auto* boundary = event->as<definitions::BoundaryEvent>()) return boundary->activity == owner;
  return event->is<definitions::StartEvent>() && event->scope->is_event_sub_process() && event->scope->scope == owner;
}

bool has_done_its_work(const Token& token) {
  if (token.job) return token.job->kind == JobKind::leave;
  return token.awaits == Awaits::nothing && token.deleted_job == JobKind::leave;
}

/// A compensation handler may run in a scope whose main flow has ended or been interrupted.
bool still_listens(Instance& instance, Token& scope) {
  return instance.any_active_child(scope, [](const Token& child) {
    return !child.node->is_event_sub_process() && !child.node->is_for_compensation;
  });
}

/// The events that the token's node has armed in its present state, less those for which it has a listener.
std::vector<const Node*> unarmed_events(Instance& instance, Token& owner) {
  std::vector<const Node*> events;
  if (!owner.node->event_starts.empty() && places::is_open_scope(owner) && still_listens(instance, owner)) {
    events = owner.node->event_starts;
  }
  if (owner.role == Role::plain && places::has_entered(owner) && !has_done_its_work(owner)) {
    events.append_range(owner.node->boundaries);
  }
  std::set<const Node*> armed;
  for (const Key listener : owner.listeners) armed.insert(instance.get(listener).node);
  std::erase_if(events, [&](const Node* event) { return armed.contains(event); });
  return events;
}

}  // namespace

void Rearming::note_fired_timers(Token& owner, const Node* now) {
  for (const Node* old : unarmed_events(step_.instance, owner)) {
    const Node* event = counterparts_.of(*old);
    if (event == nullptr || old->event_as<Timer>() == nullptr || event->event_as<Timer>() == nullptr) continue;
    fired_.emplace(owns(now, event) ? owner.key : 0, event);
  }
}

std::vector<Token*> Rearming::sort_out(Token& owner, const Node* now) {
  note_fired_timers(owner, now);
  std::vector<Token*> staying;
  std::set<const Node*> taken;
  for (const Key key : std::set(owner.listeners)) {
    Token& listener = step_.instance.get(key);
    const Node* event = counterparts_.of(*listener.node);
    const bool is_alike = event != nullptr && event->details.index() == listener.node->details.index() &&
                          awaits_the_same(*listener.node, *event) && taken.insert(event).second;
    if (is_alike && owns(now, event)) {
      staying.push_back(&listener);
    } else if (is_alike && listener.timer) {
      // It waits under the instance, which outlasts any scope that the migration closes.
      step_.instance.move(listener, step_.instance.get(owner.instance), Role::courier);
      homeless_.emplace(event, &listener);
    } else {
      disarm(listener);
    }
  }
  return staying;
}

void Rearming::arm_missing(Token& owner) {
  for (const Node* event : unarmed_events(step_.instance, owner)) {
    if (const auto pending = homeless_.extract(event)) {
      Token& listener = *pending.mapped();
      listener.definition = owner.definition;
      listener.node = event;
      step_.instance.move(listener, owner, Role::listener);
    } else if (fired_.contains({owner.key, event}) || fired_.contains({0, event})) {
      notes_.insert(fmt::format("does not arm '{}', which has fired", event->id));
    } else {
      const std::size_t before = owner.listeners.size();
      events::arm_listeners(step_, owner, {event});
      if (owner.listeners.size() > before) notes_.insert(fmt::format("arms '{}'", event->id));
    }
  }
}

void Rearming::finish() {
  for (const auto& [event, listener] : homeless_) disarm(*listener);
}

void Rearming::disarm(Token& listener) {
  notes_.insert(fmt::format("disarms '{}'", listener.node->id));
  step_.cancel(listener, cancelled);
}

}  // namespace sluice::engine::migration
