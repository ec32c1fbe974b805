#include "persistence/database/group_commit.hpp"

#include <fmt/core.h>

#include <sluice/error.hpp>
#include <utility>

namespace sluice::persistence {

GroupCommit::Request::Request(const Work& work) : work(work) { ::sem_init(&woken, 0, 0); }

GroupCommit::Request::~Request() { ::sem_destroy(&woken); }

void GroupCommit::write(const Work& work) {
  Request request(work);
  bool must_wait = false;
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&request);
    must_wait = std::exchange(is_led_, true);
  }
  while (must_wait && ::sem_wait(&request.woken) != 0) continue;
  if (!must_wait || request.leads) lead(request);
  if (request.error) std::rethrow_exception(request.error);
}

void GroupCommit::lead(Request& own) {
  Batch batch;
  take_waiting(batch);
  commit(batch);

  Request* next = nullptr;
  {
    const std::lock_guard lock(mutex_);
    is_led_ = !waiting_.empty();
    if (is_led_) next = waiting_.front();
  }
  if (next != nullptr) {
    next->leads = true;
    ::sem_post(&next->woken);
  }
  for (Request* request : batch) {
    if (request != &own) ::sem_post(&request->woken);
  }
}

bool GroupCommit::take_waiting(Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return false;
  batch.insert(batch.end(), waiting_.begin(), waiting_.end());
  waiting_.clear();
  return true;
}

void GroupCommit::commit(Batch& batch) {
  const std::lock_guard lock(in_use_);
  std::exception_ptr error;
  try {
    // Failures are rare, so starting again without the culprit is cheaper than a savepoint for each.
    for (begin_(); !apply(batch); begin_()) connection_.rollback();
    try {
      connection_.execute("COMMIT");
      return;
    } catch (const StorageError& cause) {
      throw OutcomeUnknown(fmt::format("the commit failed, and may or may not have been stored: {}", cause.what()));
    }
  } catch (...) {
    error = std::current_exception();
  }
  connection_.rollback();
  for (Request* request : batch) {
    if (!request->error) request->error = error;
  }
}

bool GroupCommit::apply(Batch& batch) {
  // Each thread has at most one request, so the latecomers come to an end.
  for (std::size_t next = 0; next < batch.size() || take_waiting(batch); ++next) {
    Request& request = *batch[next];
    try {
      if (!request.error) request.work(connection_);
    } catch (...) {
      request.error = std::current_exception();
      return false;
    }
  }
  return true;
}

}  // namespace sluice::persistence
