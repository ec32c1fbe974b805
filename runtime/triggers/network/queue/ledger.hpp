#pragma once

#include <chrono>
#include <set>
#include <sluice/trigger_kind.hpp>
#include <string>
#include <vector>

#include "runtime/triggers/network/queue/delivery.hpp"

namespace sluice::runtime::triggers::queue {

/// Stands in for the ids that messages lack. The checkpoint lists the fingerprints of those that have been taken and
/// whose acknowledgement the broker may not have, and each entry excuses one redelivered message.
///
/// So no message may be delivered between the commit of a batch and `settle`: after a crash it would come again, and
/// could pass for an equal one in the list.
class Ledger {
 public:
  explicit Ledger(TriggerContext& context);

  /// For an event without an id. False if it has been taken; otherwise its record gets the checkpoint that says so.
  bool enter(Event& event);
  /// The broker has the acknowledgements of all that were entered.
  void settle();
  /// The queue has had nothing to deliver again. After long enough, what an earlier connection left will not come.
  void note_no_redelivery();

 private:
  std::string checkpoint() const;

  TriggerContext& context_;
  std::multiset<std::string> inherited_;
  std::vector<std::string> entered_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace sluice::runtime::triggers::queue
