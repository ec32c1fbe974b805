#include "engine/repairs/moves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/repairs/places.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::moves {
namespace {

using definitions::Node;

std::set<Key> keys_above(Instance& instance, const Token& token) {
  std::set<Key> keys;
  for (const Token* at = &token; !at->is_instance(); at = &instance.get(at->parent)) keys.insert(at->parent);
  return keys;
}

class Mover {
 public:
  Mover(Step& step, std::vector<Token*> sources, const std::string& reason)
      : step_(step), tree_(step.instance), sources_(std::move(sources)), reason_(reason) {
    std::set<Key> keys;
    for (const Token* source : sources_) keys.insert(source->key);
    std::erase_if(sources_, [&](const Token* source) {
      return std::ranges::any_of(keys_above(tree_, *source), [&](Key above) { return keys.contains(above); });
    });
  }

  std::vector<std::string> move_to(const std::vector<const Node*>& targets) {
    std::vector<Arrival> arrivals;
    for (const Node* target : targets) plan(*target, targets.size() == 1 && target->is_join(), arrivals);
    for (Token* source : sources_) cancel(*source);
    for (const Arrival& arrival : arrivals) start(arrival);
    for (const Token* source : sources_) close_if_empty(*source);
    for (const Token* body : shrunk_loops_) {
      if (body->gone) continue;
      throw Conflict(
          fmt::format("one instance of '{0}' cannot leave it while others run; move '{0}' as a whole", body->node->id));
    }
    return warnings();
  }

 private:
  struct Arrival {
    const Node* target;
    Token* anchor;
    /// The node under the anchor at which, or inside which, the token stood.
    const Node* origin;
    /// An event sub-process had interrupted the anchor, or was all that ran there.
    bool reopens;
  };

  /// Tokens merge into one for each scope, so those in different instances of a loop stay apart. At a join, each
  /// stands for its own flow.
  void plan(const Node& target, bool keeps_apart, std::vector<Arrival>& arrivals) {
    places::check_target(target);
    std::vector<Arrival> candidates;
    std::set<Key> covered;
    for (Token* source : sources_) {
      Token& anchor = places::anchor_for(tree_, tree_.get(source->parent), target);
      const Token* origin = source;
      while (origin->parent != anchor.key) origin = &tree_.get(origin->parent);
      const bool reopens = origin->node->is_event_sub_process() && !elements::has_main_flow(tree_, anchor);
      candidates.push_back({&target, &anchor, origin->node, reopens});
      covered.merge(keys_above(tree_, anchor));
    }
    for (const Arrival& each : candidates) {
      if (keeps_apart || covered.insert(each.anchor->key).second) arrivals.push_back(each);
    }
  }

  /// The other events behind its event-based gateway go with it.
  void cancel(Token& source) {
    if (source.gone) return;
    step_.cancel(source, reason_);
    for (Token* rival : events::rivals_of(tree_, source)) step_.cancel(*rival, reason_);
  }

  void start(const Arrival& arrival) {
    const Node& target = *arrival.target;
    std::vector<Token*> opened;
    Token& scope = places::scope_for(step_, *arrival.anchor, target, opened);
    for (Token* each : opened) {
      events::arm_listeners(step_, *each, each->node->event_starts);
      events::arm_listeners(step_, *each, each->node->boundaries);
    }
    const auto* flow = target.is_join() ? places::free_flow(tree_, scope, target, arrival.origin) : nullptr;
    if (target.is_join() && flow == nullptr) {
      throw Conflict(fmt::format("the join '{}' has fewer free flows than there are tokens for it", target.id));
    }
    Token& token = step_.spawn(scope, target);
    if (flow != nullptr) token.via = flow->id;
    step_.arrive(token);
    touched_.insert({arrival.anchor, &scope});
    if (arrival.reopens && elements::has_main_flow(tree_, *arrival.anchor)) reopen(*arrival.anchor);
  }

  void reopen(Token& scope) {
    std::vector<const Node*> starts = scope.node->event_starts;
    for (const Key listener : scope.listeners) std::erase(starts, tree_.get(listener).node);
    events::arm_listeners(step_, scope, starts);
  }

  void close_if_empty(const Token& left) {
    Token* parent = tree_.find(left.parent);
    if (parent == nullptr) return;
    if (left.role == Role::iteration) shrunk_loops_.push_back(parent);
    if (parent->has_active_children()) {
      if (places::is_open_scope(*parent)) touched_.insert(parent);
      return;
    }
    step_.cancel(*parent, reason_);
    close_if_empty(*parent);
  }

  std::vector<std::string> warnings() {
    std::set<std::string> found;
    for (Token* scope : touched_) {
      if (scope->gone) continue;
      elements::close_if_main_flow_ended(step_, *scope);
      for (const Node* join : places::starved_joins(tree_, *scope)) {
        found.insert(fmt::format("the join '{}' needs a token on a flow that none can reach now", join->id));
      }
    }
    return {found.begin(), found.end()};
  }

  Step& step_;
  Instance& tree_;
  std::vector<Token*> sources_;
  const std::string& reason_;
  std::set<Token*> touched_;
  std::vector<const Token*> shrunk_loops_;
};

void restart_iteration(Step& step, Token& iteration, const std::string& reason) {
  Token& again = step.spawn(step.instance.get(iteration.parent), *iteration.node, Role::iteration);
  again.index = iteration.index;
  constexpr auto local = definitions::Reach::local;
  variables::set_all(step.instance, again, variables::all(step.instance, iteration, local), local);
  step.cancel(iteration, reason);
  step.arrive(again);
}

}  // namespace

std::vector<std::string> move(Step& step, std::vector<Token*> sources, const std::vector<const Node*>& targets,
                              const std::string& reason) {
  step.instance.root().header->spent = 0;
  Token& first = *sources.front();
  if (sources.size() == 1 && first.role == Role::iteration && targets == std::vector{first.node}) {
    restart_iteration(step, first, reason);
    return {};
  }
  return Mover(step, std::move(sources), reason).move_to(targets);
}

}  // namespace sluice::engine::moves
