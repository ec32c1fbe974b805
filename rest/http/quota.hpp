#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace sluice::rest::http {

/// An amount that threads share, and that is refused rather than waited for.
class Quota {
 public:
  /// What one holder has of a quota. It is given back when this goes away.
  class Share {
   public:
    explicit Share(Quota& quota) : quota_(quota) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { release(); }

    /// Raises the share to `amount`. If there is no room, gives all of it back in the same move and returns false, so
    /// that of several holders who grow together, one always gets through.
    [[nodiscard]] bool grow_to(std::size_t amount) {
      if (amount <= held_) return true;
      std::size_t used = quota_.used_;
      std::size_t granted = 0;
      do {
        granted = used - held_ + amount <= quota_.size_ ? amount : 0;
      } while (!quota_.used_.compare_exchange_weak(used, used - held_ + granted));
      held_ = granted;
      return granted != 0;
    }
    void release() {
      if (held_ != 0) quota_.used_ -= std::exchange(held_, 0);
    }
    std::size_t most() const { return quota_.size_; }

   private:
    Quota& quota_;
    std::size_t held_ = 0;
  };

  explicit Quota(std::size_t size) : size_(size) {}
  std::size_t used() const { return used_; }

 private:
  std::size_t size_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace sluice::rest::http
