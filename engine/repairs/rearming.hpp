#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/repairs/counterparts.hpp"
#include "engine/step.hpp"

namespace sluice::engine::migration {

/// The reason that history gives for what a migration cancels.
inline const std::string cancelled = "process instance migrated";

/// Brings an instance's boundary events and event sub-processes from one definition to another.
class Rearming {
 public:
  Rearming(Step& step, const Counterparts& counterparts, std::set<std::string>& notes)
      : step_(step), counterparts_(counterparts), notes_(notes) {}

  /// For each token while it still has its old node. `now` is the one that it gets, if any. Returns the listeners that
  /// stay with it, and disarms or sets aside the others.
  std::vector<Token*> sort_out(Token& owner, const definitions::Node* now);
  /// For each token once all are in their new places.
  void arm_missing(Token& owner);
  /// Disarms those that were set aside and have found no new owner.
  void finish();

 private:
  void note_fired_timers(Token& owner, const definitions::Node* now);
  void disarm(Token& listener);

  Step& step_;
  const Counterparts& counterparts_;
  std::set<std::string>& notes_;
  /// By owner, or zero for any, and by their new node.
  std::set<std::pair<Key, const definitions::Node*>> fired_;
  /// Pending timers that the new definition has on another activity, by their new node.
  std::multimap<const definitions::Node*, Token*> homeless_;
};

}  // namespace sluice::engine::migration
