#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <sluice/time.hpp>
#include <span>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "persistence/database/backend.hpp"

namespace sluice::persistence {

/// Locks that hold across threads and processes. A lock's number is a root instance's key, or `catalog`.
///
/// Each lock has a stamp, which its holder changes before it writes. What was read under a stamp is current for as long
/// as the stamp is unchanged, which is what caches go by.
class Locks {
 public:
  static constexpr std::int64_t catalog = catalog_lock;

  Locks(Backend& backend, Duration timeout) : backend_(backend), timeout_(timeout) {}

  /// It must stay on its thread.
  class [[nodiscard]] Guard {
   public:
    Guard(Guard&& other) noexcept
        : locks_(std::exchange(other.locks_, nullptr)),
          number_(other.number_),
          stamp_(other.stamp_),
          is_shared_(other.is_shared_) {}
    Guard& operator=(Guard&&) = delete;
    ~Guard();

    std::int64_t number() const { return number_; }
    std::uint64_t stamp() const { return stamp_; }
    void restamp() { stamp_ = locks_->backend_.restamp(number_, stamp_); }
    /// Makes a lock from `acquire_new` hold against other processes too.
    void share();

   private:
    friend class Locks;
    Guard(Locks& locks, std::int64_t number) : locks_(&locks), number_(number) {}
    bool try_share();

    Locks* locks_;
    std::int64_t number_;
    std::uint64_t stamp_ = 0;
    bool is_shared_ = false;
  };

  /// Threads get it in the order in which they asked. Throws Busy after the timeout, and ReentrantCall if this thread
  /// has it already.
  Guard acquire(std::int64_t number);
  /// Nothing if anyone has it.
  std::optional<Guard> try_acquire(std::int64_t number);
  /// Those of them that nobody has, in their order.
  std::vector<Guard> try_acquire_all(std::span<const std::int64_t> numbers);
  /// For an instance whose id no other process can know yet.
  Guard acquire_new(std::int64_t number);
  /// True inside a step.
  bool this_thread_holds_any();
  std::uint64_t catalog_stamp() { return backend_.catalog_stamp(); }

  /// Of a lock on something other than an instance, such as a business key. It has no stamp.
  static std::int64_t number_of(std::string_view kind, std::string_view name);
  Guard acquire_named(std::string_view kind, std::string_view name) { return acquire(number_of(kind, name)); }

  /// Shows that the instance `root` is being started with this business key.
  Guard announce_start(std::string_view business_key, std::int64_t root);
  /// Waits until the starts with this business key that other threads have announced are over.
  void await_starts(std::string_view business_key);

 private:
  struct Waiter {
    std::thread::id thread = std::this_thread::get_id();
    std::condition_variable woken;
  };
  struct Entry {
    std::thread::id owner;
    std::list<Waiter*> waiters;
  };

  /// Among the threads of this process.
  bool try_hold(std::int64_t number);
  void release(std::int64_t number) noexcept;
  bool is_held_by_this_thread(std::int64_t number);

  Backend& backend_;
  Duration timeout_;
  std::mutex mutex_;
  std::unordered_map<std::int64_t, Entry> held_;
};

}  // namespace sluice::persistence
