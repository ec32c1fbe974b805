#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "engine/state/instance.hpp"

namespace sluice::runtime {

/// The instances that stepped most lately. A step takes its instance out and puts it back only once it has committed,
/// so a failed or doubtful step leaves nothing here.
class InstanceCache {
 public:
  /// Null unless it is here with this stamp of its lock.
  std::unique_ptr<engine::Instance> take(engine::Key root, std::uint64_t stamp) {
    std::list<Entry> taken;
    {
      const std::lock_guard lock(mutex_);
      const auto found = by_root_.extract(root);
      if (found.empty()) return nullptr;
      taken.splice(taken.end(), entries_, found.mapped());
    }
    return taken.front().stamp == stamp ? std::move(taken.front().instance) : nullptr;
  }

  void put(std::unique_ptr<engine::Instance> instance, std::uint64_t stamp) {
    const engine::Key root = instance->root_key();
    std::list<Entry> evicted;
    const std::lock_guard lock(mutex_);
    by_root_.emplace(root, entries_.insert(entries_.end(), {std::move(instance), stamp}));
    if (entries_.size() <= capacity) return;
    by_root_.erase(entries_.front().instance->root_key());
    evicted.splice(evicted.end(), entries_, entries_.begin());
  }

 private:
  static constexpr std::size_t capacity = 1024;

  struct Entry {
    std::unique_ptr<engine::Instance> instance;
    std::uint64_t stamp;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::unordered_map<engine::Key, std::list<Entry>::iterator> by_root_;
};

}  // namespace sluice::runtime
