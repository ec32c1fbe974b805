#include "persistence/database/group_commit.hpp"

#include <fmt/core.h>

#include <sluice/error.hpp>
#include <system_error>
#include <utility>

namespace sluice::persistence {
namespace {

/// Each caller gets an error of its own, which no other thread reads or frees.
std::exception_ptr copy_of(const std::exception_ptr& shared) {
  try {
    std::rethrow_exception(shared);
  } catch (const Busy& error) {
    return std::make_exception_ptr(Busy(error.what()));
  } catch (const OutcomeUnknown& error) {
    return std::make_exception_ptr(OutcomeUnknown(error.what()));
  } catch (const StorageError& error) {
    return std::make_exception_ptr(StorageError(error.what()));
  } catch (...) {
    return shared;
  }
}

}  // namespace

GroupCommit::~GroupCommit() {
  if (!thread_.joinable()) return;
  is_closing_ = true;
  has_turn_.post();
  thread_.join();
}

void GroupCommit::write(const Work& work, const Meanwhile& meanwhile) {
  Request request{work, meanwhile != nullptr};
  bool is_led = false;
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&request);
    is_led = std::exchange(is_led_, true);
  }
  if (is_led) {
    arrived_.notify_one();
  } else if (request.is_away || lead(&request)) {
    hand_over();
  }
  if (meanwhile) [&]() noexcept { meanwhile(); }();
  if (is_led || request.is_away) request.done.wait();
  for (Request* companion : request.companions) companion->done.post();
  if (request.error) std::rethrow_exception(request.error);
}

void GroupCommit::nudge() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_nudged_ = true;
    if (std::exchange(is_led_, true)) return;
  }
  hand_over();
}

bool GroupCommit::lead(Request* own) {
  Batch batch;
  take_waiting(batch);
  commit(batch);
  {
    const std::lock_guard lock(mutex_);
    patience_.expect(batch.size() + waiting_.size());
  }
  std::erase(batch, own);
  wake(std::move(batch));
  const std::lock_guard lock(mutex_);
  return is_led_ = !waiting_.empty() || is_nudged_;
}

void GroupCommit::wake(Batch batch) {
  std::erase_if(batch, [](Request* request) {
    const bool is_away = request->is_away;
    if (is_away) request->done.post();
    return is_away;
  });
  if (batch.empty()) return;
  Request& first = *batch.back();
  batch.pop_back();
  first.companions = std::move(batch);
  first.done.post();
}

void GroupCommit::hand_over() {
  const auto lead_all = [this] {
    while (lead(nullptr)) continue;
  };
  try {
    if (!thread_.joinable()) {
      thread_ = std::thread([this, lead_all] {
        for (has_turn_.wait(); !is_closing_; has_turn_.wait()) lead_all();
      });
    }
    has_turn_.post();
  } catch (const std::system_error&) {
    lead_all();
  }
}

bool GroupCommit::take_waiting(Batch& batch) {
  const std::lock_guard lock(mutex_);
  is_nudged_ = false;
  if (waiting_.empty()) return false;
  batch.append_range(waiting_);
  waiting_.clear();
  return true;
}

bool GroupCommit::await_more(Batch& batch) {
  const auto limit = patience_.left(batch.size());
  if (limit <= Patience::Clock::duration::zero()) return false;
  const auto began = Patience::Clock::now();
  {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, limit, [&] { return !waiting_.empty(); });
  }
  patience_.spend(Patience::Clock::now() - began);
  return take_waiting(batch);
}

void GroupCommit::commit(Batch& batch) {
  const std::lock_guard lock(in_use);
  std::exception_ptr error;
  try {
    // Failures are rare, so starting again without the culprit is cheaper than a savepoint for each.
    while (!apply(transactions_.begin(), batch)) transactions_.rollback();
    try {
      const auto began = Patience::Clock::now();
      transactions_.commit();
      patience_.note_commit(Patience::Clock::now() - began);
      return;
    } catch (const StorageError& cause) {
      throw OutcomeUnknown(fmt::format("the commit failed, and may or may not have been stored: {}", cause.what()));
    }
  } catch (...) {
    error = std::current_exception();
  }
  transactions_.rollback();
  for (Request* request : batch) {
    if (!request->error) request->error = copy_of(error);
  }
}

bool GroupCommit::apply(Connection& connection, Batch& batch) {
  books_.open();
  connection.books = &books_;
  // Each thread waits for its requests, so the latecomers come to an end.
  for (std::size_t next = 0; next < batch.size() || take_waiting(batch) || await_more(batch); ++next) {
    Request& request = *batch[next];
    if (request.error) continue;
    try {
      transactions_.blame(&request.error);
      request.work(connection);
    } catch (const StartOver&) {
      return false;
    } catch (...) {
      request.error = std::current_exception();
      return false;
    }
  }
  try {
    transactions_.blame(nullptr);
    books_.close(connection);
    transactions_.settle();
    return true;
  } catch (const StartOver&) {
    return false;
  }
}

}  // namespace sluice::persistence
