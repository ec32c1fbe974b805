#include "persistence/keys.hpp"

#include <algorithm>

namespace sluice::persistence {

engine::Key Keys::next() {
  constexpr engine::Key largest_block = 131072;
  const std::lock_guard lock(mutex_);
  if (next_ == end_) {
    engine::Key end = 0;
    database_.write([&](Connection& connection) {
      end = connection.integer("UPDATE sequence SET next = next + ?1 RETURNING next", {block_}).value();
    });
    end_ = end;
    next_ = end - block_;
    block_ = std::min(block_ * 4, largest_block);
  }
  return next_++;
}

}  // namespace sluice::persistence
