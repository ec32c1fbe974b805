#pragma once

#include <mutex>
#include <unordered_set>
#include <utility>
#include <vector>

#include "persistence/queue.hpp"

namespace sluice::runtime {

/// The jobs that external workers are about to lock, so that those who ask at once go for different ones.
class Picks {
 public:
  /// What one worker has picked, until this is destroyed.
  class Hand {
   public:
    explicit Hand(Picks& picks) : picks_(picks) {}
    ~Hand() {
      const std::lock_guard lock(picks_.mutex_);
      for (const engine::Key job : own_) picks_.picked_.erase(job);
    }
    Hand(const Hand&) = delete;
    Hand& operator=(const Hand&) = delete;

    /// The first `most` that nobody has picked, and whether there were more.
    std::pair<std::vector<persistence::JobRef>, bool> pick(const std::vector<persistence::JobRef>& jobs,
                                                           std::size_t most) {
      std::vector<persistence::JobRef> taken;
      const std::lock_guard lock(picks_.mutex_);
      for (const persistence::JobRef& ref : jobs) {
        if (picks_.picked_.contains(ref.job)) continue;
        if (taken.size() == most) return {taken, true};
        picks_.picked_.insert(ref.job);
        own_.push_back(ref.job);
        taken.push_back(ref);
      }
      return {taken, false};
    }

   private:
    Picks& picks_;
    std::vector<engine::Key> own_;
  };

  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return picked_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_set<engine::Key> picked_;
};

}  // namespace sluice::runtime
