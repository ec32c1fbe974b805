#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace sluice::persistence {

/// How long a transaction stays open for writers who are likely to come. Callers who write again as soon as they are
/// answered would otherwise fall into two groups that take turns, and need twice the syncs.
class Patience {
 public:
  using Clock = std::chrono::steady_clock;

  /// What a transaction with so many writes may still wait. It is at most the time of a commit, and nothing if the
  /// last commit had a writer to itself.
  Clock::duration left(std::size_t writes) const {
    const bool lacks_many = expected_ > 1 && writes * 5 < expected_ * 4;
    return lacks_many && rest_ == 0 ? commit_time_ - spent_ : Clock::duration::zero();
  }
  void spend(Clock::duration time) { spent_ += time; }

  void note_commit(Clock::duration took) { commit_time_ += (std::min(took, longest) - commit_time_) / 8; }

  /// Ends a transaction. `writers` were in it, or are waiting for the next.
  void expect(std::size_t writers) {
    const bool was_in_vain = spent_ > Clock::duration::zero() && spent_ >= commit_time_;
    rest_ = was_in_vain ? rest_after_a_miss : std::max(rest_ - 1, 0);
    expected_ = writers;
    spent_ = {};
  }

 private:
  static constexpr Clock::duration longest = std::chrono::milliseconds(2);
  static constexpr int rest_after_a_miss = 4;

  /// A moving average.
  Clock::duration commit_time_{};
  Clock::duration spent_{};
  std::size_t expected_ = 0;
  /// How many transactions are still to go without waiting, since callers have not come back in time.
  int rest_ = 0;
};

}  // namespace sluice::persistence
