// The interpreter. Every element goes through one lifecycle:
//
//   arrive -> [job, if async] -> enter -> execute -> (wait) -> complete -> [job, if asyncLeave] -> leave -> take
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/host.hpp"
#include "engine/state/instance.hpp"

namespace sluice::engine {

/// One command on one instance. If anything throws, the instance is half changed and must be thrown away.
class Step {
 public:
  Step(Instance& instance, Host& host, Time now, std::string user = {})
      : instance(instance), host(host), now(now), user(std::move(user)) {}

  Instance& instance;
  Host& host;
  const Time now;
  const std::string user;

  /// Runs until every token waits.
  void drain();

  // These only put work on the agenda, so that branches take turns and the stack stays flat.

  /// The token stands at its node, and has not entered it.
  void arrive(Token& token) { plan(Move::arrive, token); }
  /// As `arrive`, in a job that goes on where the budget ran out.
  void resume(Token& token);
  void enter(Token& token) { plan(Move::enter, token); }
  /// The node's work is done.
  void complete(Token& token);
  void leave(Token& token) { plan(Move::leave, token); }

  void wait(Token& token, Awaits what);
  /// A new token under `parent`, standing at `node`.
  Token& spawn(Token& parent, const definitions::Node& node);
  /// Removes a token that has run its course. Its scope completes if it was the last.
  void end(Token& token);
  /// Removes a token and all under it, wherever they stand. Its scope does not complete.
  void cancel(Token& token, const std::string& reason);
  /// Removes one token that has no children, and does nothing else. `reason` is empty unless it was cancelled.
  void discard(Token& token, const std::string& reason = {});

  Event& record(Event::Kind kind, const Token& token, std::string detail = {});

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
  void do_arrive(Token& token);
  void do_enter(Token& token);
  void do_leave(Token& token);
  void do_take(Token& token, const definitions::Flow& flow);
  void close_visit(Token& token, const std::string& reason);

  std::vector<Item> agenda_;
  int arrivals_ = 0;
  bool resumed_ = false;
};

}  // namespace sluice::engine
