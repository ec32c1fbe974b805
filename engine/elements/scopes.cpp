// Processes and sub-processes: how they open and how they end.
#include <algorithm>

#include "engine/code.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::elements {
namespace {

using definitions::Node;
using definitions::Reach;

void open(Step& step, Token& scope, const Node& start) {
  step.wait(scope, Awaits::children);
  events::arm_listeners(step, scope, scope.node->event_starts);
  Token& first = step.spawn(scope, start);
  first.held = std::exchange(scope.held, std::nullopt);
  step.arrive(first);
}

}  // namespace

Token& start_instance(Step& step, Key key, const Start& start) {
  const Node& root = start.definition.process->root();
  const Node& event = start.event != nullptr ? *start.event : *root.start;
  Token& instance = step.spawn_root(key, start.caller, start.definition, root, start.header);
  instance.header->start_activity = event.id;
  variables::set_all(step.instance, instance, root.data_objects);
  if (const std::string& initiator = event.as<definitions::StartEvent>()->initiator; !initiator.empty()) {
    variables::set(step.instance, instance, initiator, step.user_value());
  }
  variables::set_all(step.instance, instance, start.variables);
  variables::set_all(step.instance, instance, start.transient, Reach::transient);
  notify(step, instance, root.listeners, "start");
  open(step, instance, event);
  return instance;
}

void execute(Step& step, Token& token, const definitions::ProcessScope& /*process*/) {
  open(step, token, *token.node->start);
}

void execute(Step& step, Token& token, const definitions::SubProcess& /*sub_process*/) {
  variables::set_all(step.instance, token, token.node->data_objects, Reach::local);
  const std::string start = std::exchange(token.via, {});
  open(step, token, start.empty() ? *token.node->start : *token.node->process->find(start));
}

Token& start_event_sub_process(Step& step, Token& scope, const Node& start) {
  Token& token = step.spawn(scope, *start.scope);
  token.via = start.id;
  step.arrive(token);
  return token;
}

bool has_main_flow(Instance& instance, Token& scope) {
  return instance.any_active_child(scope, [](const Token& child) { return !child.node->is_event_sub_process(); });
}

void close_if_main_flow_ended(Step& step, Token& scope) {
  if (scope.node->event_starts.empty() || has_main_flow(step.instance, scope)) return;
  step.cancel_children(scope, {}, [](const Token& child) { return child.node->is<definitions::StartEvent>(); });
}

void finish_scope(Step& step, Token& scope, const std::string& end_activity) {
  if (!scope.is_instance()) return step.complete(scope);
  step.cancel_children(scope, {}, [](const Token&) { return true; });
  scope.header->end_activity = end_activity;
  if (scope.parent != 0) return return_to_caller(step, scope);
  end_instance(step, scope);
}

void end_instance(Step& step, Token& instance) {
  notify(step, instance, instance.node->listeners, "end");
  step.discard(instance);
}

void delete_instance(Step& step, Token& instance, const std::string& reason) {
  const Key caller = instance.parent;
  step.cancel(instance, reason);
  if (caller != 0) step.complete(step.instance.get(caller));
}

}  // namespace sluice::engine::elements
