#pragma once

#include <semaphore.h>

#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "persistence/database/connection.hpp"

namespace sluice::persistence {

using Work = std::function<void(Connection&)>;

/// Lets writes that arrive together share one transaction, and so one sync. It has no thread: the first caller to find
/// nobody committing does the work of all who wait.
class GroupCommit {
 public:
  /// `begin` opens a write transaction. `in_use` is held while the connection is used.
  GroupCommit(Connection& connection, std::recursive_mutex& in_use, std::function<void()> begin)
      : connection_(connection), in_use_(in_use), begin_(std::move(begin)) {}

  /// Returns once `work` is on disk. If it throws, it alone is undone. It may be run on another thread, and run again
  /// if another in its transaction fails.
  void write(const Work& work);

 private:
  struct Request {
    explicit Request(const Work& work);
    ~Request();
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    const Work& work;
    std::exception_ptr error;
    bool leads = false;
    sem_t woken{};
  };
  using Batch = std::vector<Request*>;

  void lead(Request& own);
  bool take_waiting(Batch& batch);
  void commit(Batch& batch);
  bool apply(Batch& batch);

  Connection& connection_;
  std::recursive_mutex& in_use_;
  std::function<void()> begin_;
  std::mutex mutex_;
  Batch waiting_;
  bool is_led_ = false;
};

}  // namespace sluice::persistence
