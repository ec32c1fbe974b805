#pragma once

#include <semaphore.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "persistence/database/books.hpp"
#include "persistence/database/connection.hpp"
#include "persistence/database/patience.hpp"

namespace sluice::persistence {

/// The transactions of the one connection that writes.
class Transactions {
 public:
  virtual ~Transactions() = default;

  virtual Connection& begin() = 0;
  /// If a statement that is sent from now on fails later, its error goes here, and StartOver is thrown.
  virtual void blame(std::exception_ptr* /*error*/) {}
  /// Waits for the statements that were sent.
  virtual void settle() {}
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;
};

/// Lets writes that arrive together share one transaction, and so one sync. A caller who finds nobody committing
/// commits on its own thread. If others have queued up by then, a thread of ours takes over until the queue is empty,
/// so that under load the next commit never waits for a thread to wake.
class GroupCommit {
 public:
  explicit GroupCommit(Transactions& transactions) : transactions_(transactions) {}
  ~GroupCommit();
  GroupCommit(const GroupCommit&) = delete;
  GroupCommit& operator=(const GroupCommit&) = delete;

  /// Returns once `work` is on disk. If it throws, it alone is undone. It may be run on another thread, and run again
  /// if another in its transaction fails. With a `meanwhile`, a thread of ours commits while this one calls that.
  void write(const Work& work, const Meanwhile& meanwhile = nullptr);
  /// Sees to it that a transaction ends after this call, even if it is empty, and does not wait for it.
  void nudge() noexcept;

  /// Held while the connection is used.
  std::recursive_mutex in_use;

 private:
  /// Unlike a condition variable, it may be destroyed as soon as its wait returns.
  class Signal {
   public:
    Signal() { ::sem_init(&semaphore_, 0, 0); }
    ~Signal() { ::sem_destroy(&semaphore_); }
    Signal(const Signal&) = delete;
    Signal& operator=(const Signal&) = delete;

    void post() { ::sem_post(&semaphore_); }
    void wait() {
      while (::sem_wait(&semaphore_) != 0) continue;
    }

   private:
    sem_t semaphore_{};
  };

  struct Request;
  using Batch = std::vector<Request*>;
  struct Request {
    const Work& work;
    /// Its caller has other things to do first, so nobody's waking may depend on it.
    bool is_away = false;
    std::exception_ptr error;
    /// Those whom it wakes once it is woken, which spares the committing thread the time.
    Batch companions;
    Signal done;
  };

  /// Commits all who wait. True if more have come since, in which case it is still this thread's turn.
  bool lead(Request* own);
  void hand_over();
  static void wake(Batch batch);
  bool take_waiting(Batch& batch);
  bool await_more(Batch& batch);
  void commit(Batch& batch);
  bool apply(Connection& connection, Batch& batch);

  Transactions& transactions_;
  Books books_;
  std::mutex mutex_;
  Batch waiting_;
  std::condition_variable arrived_;
  /// Used only by the thread that leads.
  Patience patience_;
  bool is_led_ = false;
  bool is_nudged_ = false;
  Signal has_turn_;
  std::atomic<bool> is_closing_ = false;
  std::thread thread_;
};

}  // namespace sluice::persistence
