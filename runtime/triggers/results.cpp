#include "runtime/triggers/results.hpp"

#include <fmt/core.h>

namespace sluice::runtime::triggers {

using Clock = Waiters::Clock;

void await_result(Core& core, StartRequest& request, Duration timeout, const std::stop_token& stop) {
  const auto deadline = Clock::now() + timeout;
  Waiters::Place place(core.waiters, channel_of(request));
  do {
    core.peers.ask_for_steps();
  } while (!settle(core, request) && place.wait(deadline, stop));
}

void ResultCallbacks::add(const StartRequest& request, Submitter::Callback done) {
  const std::int64_t number = ++last_number_;
  const auto pending = std::make_shared<Pending>(request, std::move(done));
  pending->place.emplace(core_.waiters, channel_of(request), [this, number] { note(number); });
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return;
    pending_.emplace(number, pending);
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
  note(number);
}

void ResultCallbacks::note(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  with_news_.insert(number);
  woken_.notify_one();
}

void ResultCallbacks::look_at(std::int64_t number) {
  std::unique_lock lock(mutex_);
  const auto found = pending_.find(number);
  if (found == pending_.end()) return;
  const std::shared_ptr<Pending> pending = found->second;
  lock.unlock();
  const auto complain = [&](const char* cause) {
    core_.log(LogLevel::error, fmt::format("the callback for start request {} failed: {}", pending->request.id, cause));
  };
  try {
    if (!settle(core_, pending->request)) return;
  } catch (const Error& error) {
    return core_.log(LogLevel::warning, fmt::format("cannot look for a result yet: {}", error.what()));
  }
  lock.lock();
  pending_.erase(number);
  lock.unlock();
  try {
    pending->done(pending->request);
  } catch (const std::exception& error) {
    complain(error.what());
  } catch (...) {
    complain("it threw something that is no exception");
  }
}

void ResultCallbacks::run(const std::stop_token& stop) {
  // Steps of other processes may bring no news, so all are looked at now and then, in a twentieth of the time at most.
  for (auto next_round = Clock::now(); !stop.stop_requested();) {
    std::unique_lock lock(mutex_);
    woken_.wait_until(lock, stop, pending_.empty() ? Clock::now() + std::chrono::hours(1) : next_round,
                      [&] { return !with_news_.empty(); });
    std::set<std::int64_t> numbers = std::exchange(with_news_, {});
    const auto began = Clock::now();
    const bool is_round = began >= next_round;
    if (is_round) {
      for (const auto& each : pending_) numbers.insert(each.first);
    }
    lock.unlock();
    for (const std::int64_t number : numbers) {
      if (!stop.stop_requested()) look_at(number);
    }
    if (is_round) next_round = began + core_.options.executor.poll_interval + (Clock::now() - began) * 20;
  }
}

void ResultCallbacks::close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  const auto dropped = std::exchange(pending_, {});
  const std::jthread thread = std::move(thread_);
  lock.unlock();
}

}  // namespace sluice::runtime::triggers
