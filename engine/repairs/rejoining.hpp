#pragma once

#include <set>
#include <vector>

#include "engine/repairs/counterparts.hpp"
#include "engine/step.hpp"

namespace sluice::engine::migration {

/// Brings an instance's joins from one definition to another. Both lists are of all its tokens.
class Rejoining {
 public:
  Rejoining(Step& step, const Counterparts& counterparts) : step_(step), counterparts_(counterparts) {}

  /// Before anything has changed. Tokens that wait at a join are counted there no longer.
  void survey(const std::vector<Token*>& tokens);
  /// Gives each token at a join its flow. Throws Conflict if a parallel join could now never fire.
  void reconnect(const std::vector<Token*>& tokens);
  /// Those that waited arrive again. True if a join has fired.
  bool test();

 private:
  void choose_flow(Token& token);

  Step& step_;
  const Counterparts& counterparts_;
  std::vector<Token*> waiting_;
  /// By their new node, the joins that could not fire before either.
  std::set<const definitions::Node*> starved_;
};

}  // namespace sluice::engine::migration
