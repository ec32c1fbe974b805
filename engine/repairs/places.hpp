// Puts tokens where no flow has taken them. What cannot be done is a Conflict that says why.
#pragma once

#include <set>
#include <string>

#include "engine/step.hpp"

namespace sluice::engine::places {

/// Its visit or its loop has begun.
inline bool has_entered(const Token& token) { return token.visit != 0 || token.loop || token.is_instance(); }
/// A process instance or a sub-process that is running, and not a loop of them.
bool is_open_scope(const Token& token);

/// The innermost instance of a loop around the token; zero if there is none.
Key loop_instance_of(Instance& instance, const Token& token);

/// Throws unless a token can begin at this node.
void check_target(const definitions::Node& node);
/// The innermost scope, from `token` upwards, that has `node` somewhere inside.
Token& anchor_for(Instance& instance, Token& token, const definitions::Node& node);
/// The scope in which a token at `node` belongs. On the way down from `anchor`, sub-processes that are not running are
/// opened, with no token at their start and nothing armed, and added to `opened`.
Token& scope_for(Step& step, Token& anchor, const definitions::Node& node, std::vector<Token*>& opened);

/// A flow into a join by which no token of the scope has come; null if there is none. It prefers one that `origin`,
/// if given, leads to, and then one that no other token is on its way to.
const definitions::Flow* free_flow(Instance& instance, Token& scope, const definitions::Node& join,
                                   const definitions::Node* origin);
/// The parallel joins that the scope's tokens can reach by some of their flows, but not by all.
std::set<const definitions::Node*> starved_joins(Instance& instance, Token& scope);

}  // namespace sluice::engine::places
