// How gateways merge. How they split is in flows.cpp.
#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "definitions/model/prospects.hpp"
#include "engine/elements/elements.hpp"

namespace sluice::engine::elements {
namespace {

/// Returns how many tokens of its scope now wait there.
std::int64_t wait_at_join(Step& step, Token& token) {
  Token& scope = step.instance.get(token.parent);
  step.wait(token, Awaits::join);
  step.instance.touch(scope);
  return ++scope.arrivals[token.node->id];
}

bool is_waiting_at(const Token& token, const definitions::Node& join) {
  return token.node == &join && token.awaits == Awaits::join;
}

/// The last to arrive goes on, unless another holds a trigger for what follows.
void merge(Step& step, const std::vector<Token*>& tokens) {
  Token& survivor = **std::ranges::max_element(
      tokens, {}, [](const Token* token) { return std::tuple(token->held.has_value(), token->since, token->visit); });
  for (Token* merged : tokens) {
    if (merged != &survivor) step.discard(*merged);
  }
  leave_join(step, survivor);
  step.complete(survivor);
}

/// At least the children of `scope` that stand at the nodes marked in `upstream`, in order of key.
std::vector<Token*> children_upstream(Instance& instance, Token& scope, const std::vector<bool>& upstream) {
  // A query for each node pays only in a scope that has many more tokens.
  if (scope.knows_its_children() || 2 * std::ranges::count(upstream, true) > scope.child_count) {
    return instance.children(scope);
  }
  std::vector<Token*> found;
  for (std::size_t index = 0; index < upstream.size(); ++index) {
    if (!upstream[index]) continue;
    found.append_range(instance.children_at(scope, scope.definition->process->nodes[index]));
  }
  std::ranges::sort(found, {}, &Token::key);
  return found;
}

/// True if this step has changed a token that stood, or now stands, at one of the nodes marked in `upstream`.
bool has_changed_upstream(Instance& instance, const Token& scope, const std::vector<bool>& upstream) {
  return std::ranges::any_of(instance.changes().tokens, [&](const Token* token) {
    if (token->node->process != scope.node->process) return false;
    return token->was_migrated() || upstream[token->node->index] ||
           (token->stored.key != 0 && upstream[token->stored.node->index]);
  });
}

/// Joins on one cycle would wait for each other. As BPMN says, a token at `other` belongs to a later round of `join` if
/// it could also come by a flow that has brought one of the `waiting` already.
bool belongs_to_later_round(const definitions::Node& other, const definitions::Node& join,
                            const std::vector<Token*>& waiting) {
  definitions::Prospects from_join(std::set{&join});
  if (std::ranges::none_of(other.incoming, [&](auto* flow) { return from_join.may_come_by(*flow); })) return false;
  definitions::Prospects from_other(std::set{&other});
  return std::ranges::any_of(waiting, [&](const Token* token) {
    return !token->via.empty() && from_other.may_come_by(*join.process->flows_by_id.at(token->via));
  });
}

void fire_if_complete(Step& step, Token& scope, const definitions::Node& join) {
  const std::vector<bool>& upstream = join.as<definitions::InclusiveGateway>()->upstream;
  const auto may_come = [&](const Token& token) { return !token.is_standby() && upstream[token.node->index]; };
  // While the token that it waited for last time is still on its way, no other need be read.
  const Key awaited_key = scope.awaited[join.id];
  if (awaited_key != 0 && !has_changed_upstream(step.instance, scope, upstream)) return;
  const Token* awaited = awaited_key != 0 ? step.instance.find(awaited_key) : nullptr;
  if (awaited != nullptr && awaited->parent == scope.key && awaited->awaits != Awaits::join && may_come(*awaited))
    return;

  std::vector<Token*> waiting;
  std::vector<Key> coming;
  std::set<const definitions::Node*> other_joins;
  for (Token* token : children_upstream(step.instance, scope, upstream)) {
    if (is_waiting_at(*token, join)) {
      waiting.push_back(token);
    } else if (may_come(*token) && token->awaits == Awaits::join) {
      other_joins.insert(token->node);
    } else if (may_come(*token)) {
      coming.push_back(token->key);
    }
  }
  step.instance.touch(scope);
  if (!coming.empty()) {
    // One from the middle, so that answers which come in either order bring few more searches.
    scope.awaited[join.id] = coming[coming.size() / 2];
    return;
  }
  scope.awaited.erase(join.id);
  const auto is_for_later = [&](const definitions::Node* other) {
    return belongs_to_later_round(*other, join, waiting);
  };
  if (std::ranges::all_of(other_joins, is_for_later)) merge(step, waiting);
}

}  // namespace

void execute(Step& step, Token& token, const definitions::ExclusiveGateway& /*gateway*/) { step.complete(token); }

void execute(Step& step, Token& token, const definitions::ParallelGateway& /*gateway*/) {
  const definitions::Node& join = *token.node;
  if (!join.is_join()) return step.complete(token);

  // The count spares all but the last arrival a look at the other tokens.
  if (wait_at_join(step, token) < std::ssize(join.incoming)) return;

  std::unordered_map<std::string_view, Token*> by_flow{{token.via, &token}};
  for (Token* other : step.instance.children_at(step.instance.get(token.parent), join)) {
    if (is_waiting_at(*other, join)) by_flow.emplace(other->via, other);
  }
  if (by_flow.size() < join.incoming.size()) return;
  std::vector<Token*> merged;
  merged.reserve(by_flow.size());
  for (const definitions::Flow* flow : join.incoming) merged.push_back(by_flow.at(flow->id));
  merge(step, merged);
}

void execute(Step& step, Token& token, const definitions::EventGateway& /*gateway*/) { step.complete(token); }

void execute(Step& step, Token& token, const definitions::InclusiveGateway& /*gateway*/) {
  if (!token.node->is_join()) return step.complete(token);
  // It is tested once every other token has come to rest.
  wait_at_join(step, token);
}

void test_inclusive_joins(Step& step, Token& scope) {
  // A join that fires takes itself out of the map.
  for (const auto& [id, count] : decltype(scope.arrivals)(scope.arrivals)) {
    const definitions::Node& join = *scope.definition->process->find(id);
    if (join.is<definitions::InclusiveGateway>()) fire_if_complete(step, scope, join);
  }
}

void leave_join(Step& step, Token& token) {
  Token& scope = step.instance.get(token.parent);
  if (--scope.arrivals[token.node->id] == 0) scope.arrivals.erase(token.node->id);
  step.instance.touch(scope);
  token.awaits = Awaits::nothing;
}

}  // namespace sluice::engine::elements
