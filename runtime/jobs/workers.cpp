#include "runtime/jobs/workers.hpp"

#include <system_error>
#include <utility>

#include "runtime/jobs/own_threads.hpp"

namespace sluice::runtime {

void Workers::submit(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(work));
  if (!idle_.empty()) {
    idle_.back()->is_idle = false;
    idle_.back()->woken.notify_one();
    idle_.pop_back();
    return;
  }
  const auto worker = workers_.emplace(workers_.end());
  try {
    worker->thread = std::thread([this, worker] { run(worker); });
  } catch (const std::system_error&) {
    // The system has no more threads, so the work waits for one of those that we have.
    workers_.erase(worker);
  }
}

void Workers::run(std::list<Worker>::iterator self) {
  constexpr std::chrono::seconds longest_idle(10);
  employer = this;
  std::unique_lock lock(mutex_);
  while (true) {
    while (!pending_.empty()) {
      auto work = std::move(pending_.front());
      pending_.pop_front();
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
    }
    self->is_idle = true;
    idle_.push_back(&*self);
    self->woken.wait_for(lock, longest_idle, [&] { return !self->is_idle || is_stopping_; });
    if (self->is_idle) break;
  }
  std::erase(idle_, &*self);
  std::thread previous = std::exchange(ended_, std::move(self->thread));
  workers_.erase(self);
  all_ended_.notify_all();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

void Workers::stop() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  for (Worker* worker : idle_) worker->woken.notify_one();
  all_ended_.wait(lock, [&] { return workers_.empty(); });
  std::thread last = std::move(ended_);
  const auto never_run = std::move(pending_);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace sluice::runtime
