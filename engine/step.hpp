// The interpreter. Every element goes through one lifecycle:
//
//   arrive -> [job, if async] -> enter -> execute -> (wait) -> complete -> [job, if asyncLeave] -> leave -> take
//
// Listeners, parameters, boundary events, loops and compensation hook into it here, once for all elements.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/host.hpp"
#include "engine/state/instance.hpp"

namespace sluice::engine {

/// A change to another tree, which commits together with the step that asks for it.
struct Effect {
  /// Zero for a new tree.
  Key root = 0;
  std::function<void(Step&)> apply;
  /// If set, it is done instead when `apply` or what follows from it fails.
  std::function<void(Step&)> fallback;
};

/// One command on one instance. If anything throws, the instance is half changed and must be thrown away.
class Step {
 public:
  Step(Instance& instance, Host& host, Time now, std::string user = {})
      : instance(instance), host(host), now(now), user(std::move(user)) {}

  Instance& instance;
  Host& host;
  const Time now;
  std::string user;
  /// Goes with each job that the step makes.
  Trace trace;
  /// What the step is done for, if that is the same each time it is tried: a job, a wait, a task, a stored message or a
  /// request with a key. The idempotency keys of its handlers derive from it.
  std::string cause;
  std::vector<Effect> effects;
  /// The signals that one of the effects takes to other trees.
  std::shared_ptr<Errand> errand;
  /// Tokens are cancelled without running the model's code.
  bool is_quiet = false;
  /// Tokens enter no node in this step.
  bool goes_on_in_a_job = false;

  /// Runs until every token waits.
  void drain();

  // These only put work on the agenda, so that branches take turns and the stack stays flat.

  /// The token stands at its node, and has not entered it.
  void arrive(Token& token) { plan(Move::arrive, token); }
  /// As `arrive`, in a job that goes on where the budget ran out.
  void resume(Token& token);
  void enter(Token& token) { plan(Move::enter, token); }
  void leave(Token& token) { plan(Move::leave, token); }

  /// The node's work is done. Its events are disarmed at once, and an iteration may leave at once too.
  void complete(Token& token);
  void wait(Token& token, Awaits what);
  /// A new token under `parent`, standing at `node`.
  Token& spawn(Token& parent, const definitions::Node& node, Role role = Role::plain);
  /// The first token of a new tree, or of a called instance under `parent`.
  Token& spawn_root(Key key, Key parent, const Definition& definition, const definitions::Node& node, Header header);
  /// False once the step has made so many tokens that more should wait for the next.
  bool may_spawn() const { return spawns_ < host.limits().step_budget; }
  /// Runs the end listeners and closes the visit, for an event after which its token goes no further.
  void conclude(Token& token);
  /// Removes a token that has run its course. Its scope completes if it was the last.
  void end(Token& token);
  /// Removes a token and all under it, wherever they stand. Its scope does not complete.
  void cancel(Token& token, const std::string& reason);
  /// Cancels the children of `parent` that `is_meant` picks.
  void cancel_children(Token& parent, const std::string& reason, const std::function<bool(const Token&)>& is_meant);
  /// Removes one token that has no children, and does nothing else. `reason` is empty unless it was cancelled.
  void discard(Token& token, const std::string& reason = {});

  /// As a variable or an expression has it: null for nobody.
  Value user_value() const { return user.empty() ? Value() : Value(user); }

  /// Such a token enters no node, and its job is parked.
  bool is_suspended(const Token& token) { return instance.get(token.instance).header->is_suspended; }

  /// With the time in it, a name also differs from those of another database.
  std::string name_of(Key key, Time created) const;
  /// For the next handler that is called at this token within the step.
  std::string next_idempotency_key(const Token& token);

  Event& record(Event::Kind kind, const Token& token, std::string detail = {});
  /// As `record`, for what an operator does. The detail ends with who that is.
  Event& record_repair(Event::Kind kind, const Token& token, std::string detail = {});

 private:
  enum class Move : std::uint8_t { arrive, enter, leave, take };
  struct Item {
    Move move;
    Token* token;
    const definitions::Flow* flow;
  };

  void plan(Move move, Token& token, const definitions::Flow* flow = nullptr) {
    agenda_.push_back({move, &token, flow});
  }
  void perform(const Item& item);
  /// The token moves or goes, so an inclusive join in its scope may have nothing more to wait for.
  void stir(const Token& token);
  /// True if there is more to do.
  bool test_joins();
  void do_arrive(Token& token);
  void do_enter(Token& token);
  void do_leave(Token& from);
  void do_take(Token& token, const definitions::Flow& flow);
  void close_visit(Token& token, const std::string& reason);

  std::vector<Item> agenda_;
  std::set<Key> stirred_;
  std::map<const definitions::Node*, int> keyed_calls_;
  int arrivals_ = 0;
  int spawns_ = 0;
  bool resumed_ = false;
  bool is_draining_ = false;
};

/// An activity's asyncLeave applies to its loop as a whole.
inline bool leaves_in_a_job(const Token& token) {
  return token.role == Role::iteration ? token.node->loop->leaves_async : token.node->async_leave;
}

}  // namespace sluice::engine
