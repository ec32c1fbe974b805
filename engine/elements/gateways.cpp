// How gateways merge. How they split is in flows.cpp.
#include <unordered_map>

#include "engine/elements/elements.hpp"

namespace sluice::engine::elements {

void execute(Step& step, Token& token, const definitions::ExclusiveGateway& /*gateway*/) { step.complete(token); }

void execute(Step& step, Token& token, const definitions::ParallelGateway& /*gateway*/) {
  const definitions::Node& join = *token.node;
  if (join.incoming.size() <= 1) return step.complete(token);

  Token& scope = step.instance.get(token.parent);
  step.wait(token, Awaits::join);
  step.instance.touch(scope);
  // The count spares all but the last arrival a look at the other tokens.
  if (++scope.arrivals[join.id] < std::ssize(join.incoming)) return;

  std::unordered_map<std::string_view, Token*> by_flow{{token.via, &token}};
  for (Token* other : step.instance.children(scope)) {
    if (other->node == &join && other->awaits == Awaits::join) by_flow.emplace(other->via, other);
  }
  if (by_flow.size() < join.incoming.size()) return;
  for (const definitions::Flow* flow : join.incoming) {
    if (Token* merged = by_flow.at(flow->id); merged != &token) step.discard(*merged);
  }
  leave_join(step, token);
  step.complete(token);
}

void leave_join(Step& step, Token& token) {
  Token& scope = step.instance.get(token.parent);
  if (--scope.arrivals[token.node->id] == 0) scope.arrivals.erase(token.node->id);
  step.instance.touch(scope);
  token.awaits = Awaits::nothing;
}

}  // namespace sluice::engine::elements
