#include "engine/repairs/places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/model/prospects.hpp"
#include "engine/code.hpp"
#include "engine/data.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::places {
namespace {

using definitions::Flow;
using definitions::Node;

bool encloses(const Node& scope, const Node& node) {
  const Node* around = node.scope;
  while (around != nullptr && around != &scope) around = around->scope;
  return around != nullptr;
}

Token& open(Step& step, Token& parent, const Node& sub_process) {
  Token& scope = step.spawn(parent, sub_process);
  scope.visit = step.host.next_key();
  data::enter(step, scope);
  if (!step.is_quiet) notify(step, scope, sub_process.listeners, "start");
  variables::set_all(step.instance, scope, sub_process.data_objects, definitions::Reach::local);
  step.wait(scope, Awaits::children);
  return scope;
}

/// The flows by which the tokens of one scope have come to joins, and those by which they can.
struct Traffic {
  std::set<std::string> arrived;
  definitions::Prospects prospects;
};

Traffic traffic_in(Instance& instance, Token& scope) {
  std::set<std::string> arrived;
  std::set<const Node*> joins;
  std::set<const Node*> others;
  for (const Token* token : instance.children(scope)) {
    if (token->is_standby()) continue;
    const bool has_arrived = token->node->is_join() && (token->awaits == Awaits::join || !has_entered(*token));
    if (has_arrived) arrived.insert(token->via);
    (has_arrived ? joins : others).insert(token->node);
  }
  return {std::move(arrived), definitions::Prospects(std::move(others), std::move(joins))};
}

}  // namespace

bool is_open_scope(const Token& token) {
  return token.is_instance() ||
         (token.node->is<definitions::SubProcess>() && !token.is_loop_body() && token.awaits == Awaits::children);
}

Key loop_instance_of(Instance& instance, const Token& token) {
  const Token* at = &token;
  while (!at->is_instance() && at->role != Role::iteration) at = &instance.get(at->parent);
  return at->is_instance() ? 0 : at->key;
}

void check_target(const Node& node) {
  const auto refuse = [&](std::string_view what) {
    throw Conflict(fmt::format("no token can be put at '{}', which is {}", node.id, what));
  };
  if (node.scope == nullptr) refuse("the process itself");
  if (node.is_event_sub_process()) refuse("an event sub-process; only its event starts it");
  if (node.is_for_compensation) refuse("a compensation handler");
  if (node.is<definitions::BoundaryEvent>() && node.event_as<definitions::Compensate>() != nullptr) {
    refuse("a compensation boundary event");
  }
}

Token& anchor_for(Instance& instance, Token& token, const Node& node) {
  Token* at = &token;
  while (!at->is_instance() && (at->is_loop_body() || !encloses(*at->node, node))) at = &instance.get(at->parent);
  return *at;
}

Token& scope_for(Step& step, Token& anchor, const Node& node, std::vector<Token*>& opened) {
  const Node& wanted = *node.scope;
  if (&wanted == anchor.node) return anchor;
  const auto refuse = [&](std::string_view why) {
    throw Conflict(fmt::format("no token can be put into '{}' from outside, because {}", wanted.id, why));
  };
  if (wanted.loop) refuse("it is a multi-instance activity or a loop; name the activity itself");
  Token& parent = scope_for(step, anchor, wanted, opened);
  auto running = step.instance.children(parent);
  std::erase_if(running, [&](const Token* child) { return child->node != &wanted || !is_open_scope(*child); });
  if (running.size() > 1) refuse(fmt::format("{} of it are running", running.size()));
  if (!running.empty()) return *running.front();
  if (wanted.is_event_sub_process()) refuse("it is an event sub-process that its event has not started");
  if (wanted.is_for_compensation) refuse("it is a compensation handler");
  return *opened.emplace_back(&open(step, parent, wanted));
}

const Flow* free_flow(Instance& instance, Token& scope, const Node& join, const Node* origin) {
  Traffic traffic = traffic_in(instance, scope);
  std::vector<const Flow*> flows = join.incoming;
  std::erase_if(flows, [&](const Flow* flow) { return traffic.arrived.contains(flow->id); });
  if (flows.empty()) return nullptr;
  definitions::Prospects own(origin != nullptr ? std::set{origin} : std::set<const Node*>());
  return *std::ranges::max_element(flows, {}, [&](const Flow* flow) {
    return std::pair(own.may_come_by(*flow), !traffic.prospects.may_come_by(*flow));
  });
}

std::set<const Node*> starved_joins(Instance& instance, Token& scope) {
  Traffic traffic = traffic_in(instance, scope);
  const auto is_served = [&](const Flow* flow) {
    return traffic.arrived.contains(flow->id) || traffic.prospects.may_come_by(*flow);
  };
  std::set<const Node*> starved;
  for (const Node& node : scope.node->process->nodes) {
    if (node.scope != scope.node || !node.is<definitions::ParallelGateway>() || !node.is_join()) continue;
    const auto served = std::ranges::count_if(node.incoming, is_served);
    if (served > 0 && served < std::ssize(node.incoming)) starved.insert(&node);
  }
  return starved;
}

}  // namespace sluice::engine::places
