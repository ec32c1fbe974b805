#include "engine/repairs/rejoining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/elements/elements.hpp"
#include "engine/repairs/places.hpp"

namespace sluice::engine::migration {

using definitions::Flow;
using definitions::Node;

void Rejoining::survey(const std::vector<Token*>& tokens) {
  for (Token* token : tokens) {
    if (!places::is_open_scope(*token)) continue;
    for (const Node* join : places::starved_joins(step_.instance, *token)) starved_.insert(counterparts_.of(*join));
    token->awaited.clear();
  }
  for (Token* token : tokens) {
    if (token->awaits == Awaits::join) elements::leave_join(step_, *waiting_.emplace_back(token));
  }
}

void Rejoining::choose_flow(Token& token) {
  const auto& flows = counterparts_.from.process->flows_by_id;
  const auto old = flows.find(token.via);
  token.via.clear();
  const Node* origin = old != flows.end() ? counterparts_.of(*old->second->source) : nullptr;
  const Flow* flow = places::free_flow(step_.instance, step_.instance.get(token.parent), *token.node, origin);
  if (flow == nullptr) {
    throw Conflict(fmt::format("execution {} has no flow of its own into the join '{}'; move it elsewhere first",
                               step_.instance.id(token.key), token.node->id));
  }
  token.via = flow->id;
}

void Rejoining::reconnect(const std::vector<Token*>& tokens) {
  std::erase_if(waiting_, [](const Token* token) { return token->gone; });
  // So that they count as having arrived. `test` counts them in their scopes.
  for (Token* token : waiting_) token->awaits = Awaits::join;
  for (Token* token : tokens) {
    if (!token->node->is_join() || (token->awaits != Awaits::join && places::has_entered(*token))) continue;
    const auto& flows = token->node->process->flows_by_id;
    if (const auto via = flows.find(token->via); via == flows.end() || via->second->target != token->node)
      choose_flow(*token);
  }
  for (Token* token : tokens) {
    if (!places::is_open_scope(*token)) continue;
    for (const Node* join : places::starved_joins(step_.instance, *token)) {
      if (starved_.contains(join)) continue;
      throw Conflict(
          fmt::format("the join '{}' would wait for ever, because no token can reach one of its flows; map "
                      "an activity to several, so that each branch gets a token",
                      join->id));
    }
  }
}

bool Rejoining::test() {
  std::set<Key> scopes;
  for (Token* token : waiting_) token->awaits = Awaits::nothing;
  for (Token* token : waiting_) {
    scopes.insert(token->parent);
    std::visit([&](const auto& gateway) { elements::execute(step_, *token, gateway); }, token->node->details);
  }
  for (const Key scope : scopes) elements::test_inclusive_joins(step_, step_.instance.get(scope));
  return std::ranges::any_of(waiting_, [](const Token* token) { return token->awaits != Awaits::join; });
}

}  // namespace sluice::engine::migration
