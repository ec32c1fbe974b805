#include "engine/elements/compensation.hpp"

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/elements/events.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::compensation {
namespace {

using definitions::Compensate;
using definitions::Node;
using definitions::Reach;

bool is_record(const Token& token) { return token.role == Role::record; }

template <class Definition>
const Node* boundary_of(const Node& activity) {
  const auto found = std::ranges::find_if(activity.boundaries, &Node::event_as<Definition>);
  return found != activity.boundaries.end() ? *found : nullptr;
}

/// Adds the locals of `from` that `to` does not have, so a handler sees the variables that its activity saw.
void inherit(Step& step, Token& from, Token& to) {
  for (auto& [name, value] : variables::all(step.instance, from, Reach::local)) {
    if (variables::find(step.instance, to, name, Reach::local) != nullptr) continue;
    variables::set(step.instance, to, name, std::move(value), Reach::local);
  }
}

bool is_within(const Node* activity, const std::string& id) {
  while (activity != nullptr && activity->id != id) activity = activity->scope;
  return activity != nullptr;
}

/// Returns how many handlers it started under `parent`.
int start_handlers(Step& step, Token& scope, const std::string& activity, Token& parent) {
  auto records = step.instance.children(scope);
  std::erase_if(records, [&](const Token* token) {
    return !is_record(*token) ||
           !(activity.empty() || is_within(token->node->as<definitions::BoundaryEvent>()->activity, activity));
  });
  std::ranges::sort(records, std::greater(), [](const Token* record) { return std::pair(record->since, record->key); });
  for (Token* record : records) {
    Token& handler = step.spawn(parent, *record->node->event_as<Compensate>()->handler);
    inherit(step, *record, handler);
    // The scope may have ended by the time the handler runs.
    for (Token* at = &scope; !at->is_instance() && parent.is_instance(); at = &step.instance.get(at->parent)) {
      inherit(step, *at, handler);
    }
    step.discard(*record);
    step.arrive(handler);
  }
  return static_cast<int>(records.size());
}

}  // namespace

void remember(Step& step, Token& token) {
  const Node* boundary = token.is_loop_body() ? nullptr : boundary_of<Compensate>(*token.node);
  if (boundary == nullptr && token.child_count == 0) return;
  Token& parent = step.instance.get(token.parent);
  for (Token* record : step.instance.children(token)) {
    // A sub-process with a handler of its own is undone by that alone.
    if (boundary != nullptr || !is_record(*record)) {
      step.cancel(*record, {});
      continue;
    }
    inherit(step, token, *record);
    step.instance.move(*record, parent, Role::record);
  }
  if (boundary != nullptr) inherit(step, token, step.spawn(parent, *boundary, Role::record));
}

void compensate(Step& step, Token& thrower, const Compensate& event) {
  Token* scope = &step.instance.get(thrower.parent);
  Token& parent = event.waits ? thrower : step.instance.get(thrower.instance);
  int started = start_handlers(step, *scope, event.activity, parent);
  // From an event sub-process it undoes the scope around it, and an activityRef may name anything further out.
  while (!scope->is_instance() && started == 0) {
    if (event.activity.empty() && !scope->node->is_event_sub_process()) break;
    scope = &step.instance.get(scope->parent);
    started = start_handlers(step, *scope, event.activity, parent);
  }
  if (started > 0 && event.waits) return step.wait(thrower, Awaits::children);
  step.complete(thrower);
}

void cancel_transaction(Step& step, Token& transaction) {
  const std::string reason = "transaction canceled";
  const Node* boundary = boundary_of<definitions::Cancel>(*transaction.node);
  if (boundary == nullptr) {
    throw StepFailed("the transaction '" + transaction.node->id + "' was cancelled, but has no cancel boundary event");
  }
  Token& whole = transaction.role == Role::iteration ? step.instance.get(transaction.parent) : transaction;
  for (Token* scope : step.instance.subtree(whole)) {
    if (scope->gone || scope->instance != whole.instance || scope->standby_count == 0) continue;
    start_handlers(step, *scope, {}, step.instance.get(whole.instance));
  }
  events::catch_at(step, whole, *boundary, reason);
}

}  // namespace sluice::engine::compensation
