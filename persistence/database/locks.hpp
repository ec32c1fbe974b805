#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <sluice/time.hpp>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>

#include "persistence/database/side_file.hpp"

namespace sluice::persistence {

/// Locks that hold across threads and processes. A lock's number is a root instance's key, or `catalog`.
///
/// Each lock has a stamp, which its holder changes before it writes. What was read under a stamp is current for as long
/// as the stamp is unchanged, so a cache needs no query. Locks share stamps, which at worst costs a needless read.
class Locks {
 public:
  static constexpr std::int64_t catalog = 0;

  Locks(const std::string& database, Duration timeout) : file_(database), timeout_(timeout) {}

  class [[nodiscard]] Guard {
   public:
    Guard(Locks& locks, std::int64_t number) : locks_(&locks), number_(number) {}
    Guard(Guard&& other) noexcept : locks_(std::exchange(other.locks_, nullptr)), number_(other.number_) {}
    Guard& operator=(Guard&&) = delete;
    ~Guard() {
      if (locks_ != nullptr) locks_->release(number_);
    }

    /// Returns the new stamp.
    std::uint64_t restamp() { return locks_->counter(number_).fetch_add(1) + 1; }

   private:
    Locks* locks_;
    std::int64_t number_;
  };

  /// Threads get it in the order in which they asked. Throws Busy after the timeout, and ReentrantCall if this thread
  /// has it already.
  Guard acquire(std::int64_t number);
  /// Nothing if anyone has it.
  std::optional<Guard> try_acquire(std::int64_t number);
  std::uint64_t stamp(std::int64_t number) const { return counter(number).load(); }

  /// A lock on something other than an instance, such as a business key. It has no stamp.
  Guard acquire_named(std::string_view kind, std::string_view name);

  /// Shows that the instance `root` is being started with this business key.
  Guard announce_start(std::string_view business_key, std::int64_t root);
  /// Waits until the starts with this business key that other threads have announced are over.
  void await_starts(std::string_view business_key);

  /// Counts the steps of every process, so that a poll can tell without a query that nothing has happened.
  void count_step();
  std::uint64_t steps() const;

  // SQLite gives its write lock to whoever asks at the right moment, which a busy process always does. So a process
  // that is kept waiting says so, and the others let it in before their next transaction.
  void ask_for_turn();
  void yield_turn();
  void took_turn();

 private:
  struct Waiter {
    std::thread::id thread = std::this_thread::get_id();
    std::condition_variable woken;
  };
  struct Entry {
    std::thread::id owner;
    std::list<Waiter*> waiters;
  };

  std::atomic_ref<std::uint64_t> counter(std::int64_t number) const;
  void acquire_here(std::int64_t number, std::chrono::steady_clock::time_point deadline);
  void release(std::int64_t number) noexcept;
  bool is_held_by_this_thread(std::int64_t number);

  SideFile file_;
  Duration timeout_;
  std::uint64_t identity_ = file_.counter(0).fetch_add(1) + 1;
  std::mutex mutex_;
  std::unordered_map<std::int64_t, Entry> held_;
};

}  // namespace sluice::persistence
