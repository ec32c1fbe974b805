// Finds the tokens that nothing can ever move.
#include <fmt/core.h>

#include <algorithm>

#include "definitions/model/prospects.hpp"
#include "persistence/check/check.hpp"

namespace sluice::persistence {
namespace {

using definitions::Node;
using engine::Awaits;
using engine::Key;
using engine::Token;
using Tokens = std::vector<const Token*>;

/// True if some branch can end the scope that it is in, along with the tokens that wait there.
bool can_be_cut_short(const definitions::Process& process) {
  return std::ranges::any_of(process.nodes, [](const Node& node) {
    return node.event_as<definitions::Terminate>() != nullptr || node.event_as<definitions::Fault>() != nullptr ||
           node.event_as<definitions::Cancel>() != nullptr;
  });
}

/// The incoming flow of a parallel join that has none of the tokens which stand there, and that no other can reach.
const definitions::Flow* starved_flow(const Node& join, const Tokens& there, definitions::Prospects& others) {
  std::set<std::string_view> arrived;
  for (const Token* token : there) {
    // One that has a job before the join has come by its flow too.
    if (token->awaits == Awaits::join || token->visit == 0) arrived.insert(token->via);
  }
  for (const definitions::Flow* flow : join.incoming) {
    if (!arrived.contains(flow->id) && !others.may_come_by(*flow)) return flow;
  }
  return nullptr;
}

class TreeCheck {
 public:
  TreeCheck(const TokenTree& tree, const Findings& report) : tree_(tree), report_(report) {
    for (const auto& [key, token] : tree.tokens) children_[token->parent].push_back(token.get());
  }

  void run() {
    for (const auto& [key, token] : tree_.tokens) {
      check_links(*token);
      if (token->is_standby() || token->role == engine::Role::standing) continue;
      if (const std::string why = why_stuck(*token); !why.empty()) report_stuck(*token, why);
      if (token->child_count > 0) check_joins(*token);
    }
  }

 private:
  const Tokens& children_of(Key key) { return children_[key]; }

  void check_links(const Token& token) {
    const auto damaged = [&](std::string message) { report_(tree_.about(token, "damaged", std::move(message))); };
    if (token.key != tree_.root && tree_.find(token.parent) == nullptr) damaged("the execution above it is gone");
    if (const auto found = std::ssize(children_of(token.key)); found != token.child_count) {
      damaged(fmt::format("it should have {} executions under it, and has {}", token.child_count, found));
    }
    const Key exclusive = token.header ? token.header->exclusive_job : 0;
    const auto runs_it = [&](const auto& each) { return each.second->job && each.second->job->key == exclusive; };
    if (exclusive != 0 && std::ranges::none_of(tree_.tokens, runs_it)) {
      damaged("its exclusive jobs wait for one that is gone");
    }
  }

  static bool can_fire(const Token& token) { return token.job || token.subscription; }

  std::string why_stuck(const Token& token) {
    if (token.job) return {};
    if (token.is_stuck()) return "it waits for nothing, as after its job was deleted";
    switch (token.awaits) {
      case Awaits::job:
        return "it waits for a job, and has none";
      case Awaits::event:
        return can_fire(token) ? "" : "it waits for an event, and has no timer or subscription";
      case Awaits::task:
        return token.task ? "" : "it waits for a user task, and has none";
      case Awaits::children:
        return why_no_child_will_end(token);
      default:
        return {};
    }
  }

  std::string why_no_child_will_end(const Token& token) {
    if (!std::ranges::all_of(children_of(token.key), &Token::is_standby)) return {};
    const Token* caller = token.is_instance() ? tree_.find(token.parent) : nullptr;
    if (caller != nullptr && caller->job) return {};
    if (token.called == 0) return "nothing runs within it";
    return fmt::format("the instance {} that it called is gone", engine::Ref{tree_.root, token.called}.id());
  }

  void check_joins(const Token& scope) {
    std::map<const Node*, Tokens> by_node;
    std::map<const Node*, Tokens> joins;
    std::set<const Node*> movers;
    for (const Token* child : children_of(scope.key)) {
      by_node[child->node].push_back(child);
      if (child->awaits == Awaits::join) {
        joins[child->node].push_back(child);
      } else if (!child->is_standby()) {
        movers.insert(child->node);
      }
    }
    if (joins.empty() || (!movers.empty() && can_be_cut_short(*scope.definition->process))) return;
    definitions::Prospects prospects(movers);
    const auto starved_flow_of = [&](const Node& join) {
      return join.is<definitions::ParallelGateway>() ? starved_flow(join, by_node.at(&join), prospects) : nullptr;
    };
    // A join that can fire is one more place from which a token can come.
    for (bool has_more = !movers.empty(); has_more; prospects = definitions::Prospects(movers)) {
      has_more = 0 < std::erase_if(joins, [&](const auto& entry) {
                   if (starved_flow_of(*entry.first) != nullptr) return false;
                   movers.insert(entry.first);
                   return true;
                 });
    }
    for (const auto& [join, waiting] : joins) {
      const definitions::Flow* flow = starved_flow_of(*join);
      report_stuck(*waiting.front(), flow != nullptr ? fmt::format("no token can reach this join by '{}'", flow->id)
                                                     : "this join waits for tokens that cannot come");
    }
  }

  /// True if a timer will cancel it, or it is in a race of events that another can win.
  bool will_be_cancelled(const Token& token) {
    const auto can_win = [&](const Token* other) { return other->race == token.race && can_fire(*other); };
    if (token.race != 0 && std::ranges::any_of(children_of(token.parent), can_win)) return true;
    const auto will_interrupt = [](const Token* child) {
      return child->role == engine::Role::listener && child->node->interrupts && child->timer && child->job;
    };
    // The count ends the walk even if damage has made a cycle of the parents.
    std::size_t left = tree_.tokens.size();
    for (const Token* at = &token; at != nullptr && left-- > 0; at = tree_.find(at->parent)) {
      if (std::ranges::any_of(children_of(at->key), will_interrupt)) return true;
    }
    return false;
  }

  void report_stuck(const Token& token, const std::string& why) {
    if (!will_be_cancelled(token)) report_(tree_.about(token, "stuck", why));
  }

  const TokenTree& tree_;
  const Findings& report_;
  std::map<Key, Tokens> children_;
};

}  // namespace

void check_tokens(const TokenTree& tree, const Findings& report) { TreeCheck(tree, report).run(); }

}  // namespace sluice::persistence
