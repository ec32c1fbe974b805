// First every token is given its new node, from the top down. Then the tree is reshaped to fit the new scopes, events
// are armed, and joins are counted and tested afresh.
#include "engine/repairs/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <sluice/error.hpp>

#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/repairs/places.hpp"
#include "engine/repairs/rearming.hpp"
#include "engine/repairs/rejoining.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::migration {
namespace {

using definitions::Node;
using definitions::Reach;

int depth_of(const Node* node) { return node->scope == nullptr ? 0 : 1 + depth_of(node->scope); }

class Migrator {
 public:
  Migrator(Step& step, Token& instance, const Counterparts& counterparts)
      : step_(step), tree_(step.instance), instance_(instance), counterparts_(counterparts) {}

  Outcome run(const Variables& values) {
    step_.is_quiet = true;
    const std::size_t changed_before = tree_.changed_scopes.size();
    joins_.survey(own_tokens());
    carry_over(instance_, counterparts_.to.process->root());
    set_variables(values);
    reshape();
    for (Token* token : own_tokens()) {
      if (former_.contains(token->key) && !token->is_standby()) refresh(*token, former(*token));
    }
    for (Token* token : own_tokens()) rearming_.arm_missing(*token);
    rearming_.finish();
    restart_races();
    joins_.reconnect(own_tokens());

    const std::vector<std::string> notes(notes_.begin(), notes_.end());
    const std::string detail = describe(counterparts_, notes);
    step_.record_repair(Event::Kind::migrated, instance_, detail).variables = counterparts_.former_labels;
    for (Token* token : started_) step_.arrive(*token);
    const bool has_joined = joins_.test();
    step_.is_quiet = false;
    const bool tests_conditions = tree_.changed_scopes.size() > changed_before && tree_.root().header->conditions > 0;
    return {notes, has_joined || tests_conditions || !started_.empty()};
  }

 private:
  /// Parents first.
  std::vector<Token*> own_tokens() {
    std::vector<Token*> found{&instance_};
    for (std::size_t next = 0; next < found.size(); ++next) {
      std::ranges::remove_copy_if(tree_.children(*found[next]), std::back_inserter(found), &Token::is_instance);
    }
    return found;
  }

  [[noreturn]] void refuse(const Token& token, std::string_view why) const {
    throw Conflict(fmt::format("execution {} at '{}' {}", tree_.id(token.key), former(token).id, why));
  }

  const Node& former(const Token& token) const {
    const auto found = former_.find(token.key);
    return found != former_.end() ? *found->second : *token.node;
  }

  void carry_over(Token& token, const Node& now) {
    for (Token* listener : rearming_.sort_out(token, &now)) carry_over(*listener, *counterparts_.of(*listener->node));
    map_children(token, now);
    former_.emplace(token.key, std::exchange(token.node, &now));
    token.definition = &counterparts_.to;
    tree_.touch(token);
  }

  void map_children(Token& parent, const Node& now) {
    for (Token* child : tree_.children(parent)) {
      const bool is_set_aside = child->role == Role::courier && child->timer;
      if (child->is_instance() || child->role == Role::listener || is_set_aside) continue;
      if (child->role == Role::record) {
        map_record(*child);
      } else if (child->role == Role::plain) {
        map_token(*child);
      } else {
        carry_over(*child, now);
      }
    }
  }

  void map_record(Token& record) {
    const Node* now = counterparts_.of(*record.node);
    if (now != nullptr && now->is<definitions::BoundaryEvent>() &&
        now->event_as<definitions::Compensate>() != nullptr) {
      return carry_over(record, *now);
    }
    notes_.insert(fmt::format("forgets the compensation '{}'", record.node->id));
    step_.cancel(record, cancelled);
  }

  void map_token(Token& token) {
    const Node& old = *token.node;
    const Node* now = counterparts_.of(old);
    if (now == nullptr) return map_removed(token);
    const Counterparts::Rule* rule = counterparts_.rule_for(old);
    if (rule != nullptr) {
      if (rule->merges && !merged_.emplace(rule, places::loop_instance_of(tree_, token)).second) {
        notes_.insert(fmt::format("merges '{}' into '{}'", old.id, now->id));
        return step_.cancel(token, cancelled);
      }
      for (const Node* other : rule->targets | std::views::drop(1)) start(tree_.get(token.parent), *other);
    }
    const bool is_bound = places::has_entered(token) || old.is_event_sub_process() || old.is_for_compensation;
    if (!is_bound) places::check_target(*now);
    const std::string why = is_bound ? mismatch(old, *now) : "";
    if (why.empty()) {
      if (now->id != old.id) notes_.insert(fmt::format("takes '{}' to '{}'", old.id, now->id));
      return carry_over(token, *now);
    }
    if (rule == nullptr) refuse(token, fmt::format("cannot go on there, because {}; a mapping starts it afresh", why));
    notes_.insert(fmt::format("cancels '{}'", old.id));
    start(tree_.get(token.parent), *now);
    step_.cancel(token, cancelled);
  }

  void map_removed(Token& token) {
    const auto goes_on = [&](const Token* rival) {
      return rival->definition == &counterparts_.to || counterparts_.of(*rival->node) != nullptr;
    };
    if (std::ranges::any_of(events::rivals_of(tree_, token), goes_on)) {
      notes_.insert(fmt::format("disarms '{}'", token.node->id));
      return step_.cancel(token, cancelled);
    }
    if (token.node->loop || !places::is_open_scope(token)) {
      refuse(token, fmt::format("has no place in {}; map that activity to another", counterparts_.to.id));
    }
    // The sub-process keeps its old node until what it holds has been taken out.
    rearming_.sort_out(token, nullptr);
    map_children(token, *token.node);
  }

  Token& start(Token& parent, const Node& node) {
    places::check_target(node);
    notes_.insert(fmt::format("starts '{}'", node.id));
    Token& token = step_.spawn(parent, node);
    token.definition = &counterparts_.to;
    return *started_.emplace_back(&token);
  }

  void set_variables(const Variables& values) {
    for (Token* scope : own_tokens()) {
      if (!scope->is_instance() && !places::is_open_scope(*scope)) continue;
      for (const auto& [name, value] : scope->node->data_objects) {
        if (former(*scope).data_objects.contains(name) || variables::find(tree_, *scope, name) != nullptr) continue;
        variables::set(tree_, *scope, name, value, Reach::local);
      }
    }
    variables::set_all(tree_, instance_, values);
    if (!counterparts_.to.process->takes_messages || counterparts_.from.process->takes_messages) return;
    for (Token* token : own_tokens()) variables::hint_at_all(tree_, *token);
  }

  void reshape() {
    std::vector<Token*> tokens = own_tokens();
    std::erase_if(tokens, [&](const Token* token) {
      return token->is_instance() || token->role != Role::plain || token->definition != &counterparts_.to ||
             token->node->is_for_compensation;
    });
    // Each scope is in its place before anything is put into it.
    std::ranges::stable_sort(tokens, {}, [](const Token* token) { return depth_of(token->node); });
    for (Token* token : tokens) place(*token);
    for (Token* token : own_tokens() | std::views::reverse) close_if_empty(*token);
    if (!tokens.empty() && !instance_.has_active_children())
      throw Conflict("these mappings leave the instance no token");
  }

  void place(Token& token) {
    Token& parent = tree_.get(token.parent);
    if (parent.node == token.node->scope) return;
    Token& anchor = places::anchor_for(tree_, parent, *token.node);
    if (places::loop_instance_of(tree_, anchor) != places::loop_instance_of(tree_, token)) {
      refuse(token, "cannot leave the loop around it; map the loop as a whole");
    }
    std::vector<Token*> opened;
    tree_.move(token, places::scope_for(step_, anchor, *token.node, opened), Role::plain);
    for (const Token* scope : opened) notes_.insert(fmt::format("opens '{}'", scope->node->id));
  }

  void close_if_empty(Token& token) {
    if (token.is_instance() || token.awaits != Awaits::children || token.loop || token.has_active_children()) return;
    if (const Variables own = variables::all(tree_, token, Reach::local); !own.empty()) {
      refuse(token, fmt::format("has local variables that would be lost ({}); map it to a sub-process, or remove them",
                                variables::names_of(own)));
    }
    for (Token* child : tree_.children(token)) {
      if (child->role == Role::record) tree_.move(*child, tree_.get(token.parent), Role::record);
    }
    token.node = &former(token);
    notes_.insert(fmt::format("closes '{}'", token.node->id));
    step_.cancel(token, cancelled);
  }

  /// Brings what the token holds in line with its new node.
  void refresh(Token& token, const Node& old) {
    const Node& now = *token.node;
    if (const Node* wait = token.held ? counterparts_.of(token.held->activity) : nullptr)
      token.held->activity = wait->id;
    if (token.awaits == Awaits::task) elements::relabel_task(step_, token, *old.as<definitions::UserTask>());
    // A running attempt has a copy of its job, but an external worker's lock belongs to its topic.
    if (token.job && token.job->worker.empty()) {
      token.job->lacked.clear();
      if (token.job->kind == JobKind::call && !calls_the_same(old, now)) elements::direct_call(step_, token);
    }
    const bool is_listening = token.awaits == Awaits::event || token.awaits == Awaits::trigger;
    if (is_listening && !now.is<definitions::ServiceTask>() && !awaits_the_same(old, now)) {
      events::unsubscribe(step_, token);
      events::arm(step_, token);
    }
    if (now.is_event_sub_process() && !token.via.empty()) {
      const Node* event = counterparts_.of(token.via);
      if (event == nullptr || event->scope != &now) refuse(token, "was started by an event that it no longer has");
      token.via = event->id;
    }
    if (token.race != 0 && races_.insert(token.race).second) add_rivals(token);
  }

  void add_rivals(const Token& token) {
    if (token.node->incoming.size() != 1) return;
    const Node& gateway = *token.node->incoming.front()->source;
    if (!gateway.is<definitions::EventGateway>()) return;
    for (const definitions::Flow* flow : gateway.outgoing) {
      if (counterparts_.is_new(*flow->target)) start(tree_.get(token.parent), *flow->target).race = token.race;
    }
  }

  /// They may have gained tokens, or lost some to another scope.
  void restart_races() {
    std::map<std::pair<Key, Key>, std::vector<Token*>> races;
    for (Token* token : own_tokens()) {
      if (token->race != 0) races[{token->race, token->parent}].push_back(token);
    }
    for (const auto& [race, tokens] : races) events::begin_race(step_, tokens);
  }

  Step& step_;
  Instance& tree_;
  Token& instance_;
  const Counterparts& counterparts_;
  std::set<std::string> notes_;
  Rearming rearming_{step_, counterparts_, notes_};
  Rejoining joins_{step_, counterparts_};
  /// The tokens that were carried over, each with its old node.
  std::map<Key, const Node*> former_;
  std::vector<Token*> started_;
  std::set<std::pair<const Counterparts::Rule*, Key>> merged_;
  std::set<Key> races_;
};

}  // namespace

std::string describe(const Counterparts& counterparts, const std::vector<std::string>& notes) {
  return printable(fmt::format("from {} to {}{}{}", counterparts.from.id, counterparts.to.id, notes.empty() ? "" : ": ",
                               fmt::join(notes, ", ")),
                   1000);
}

Outcome migrate(Step& step, Token& instance, const Counterparts& counterparts, const Variables& variables) {
  return Migrator(step, instance, counterparts).run(variables);
}

}  // namespace sluice::engine::migration
