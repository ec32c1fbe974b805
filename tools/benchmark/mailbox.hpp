#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

namespace sluice::benchmark {

/// Takes an execution id or a callback URL from a handler to the client that waits for it.
class Mailbox {
 public:
  void put(std::string address) {
    {
      const std::lock_guard lock(mutex_);
      address_ = std::move(address);
    }
    filled_.notify_one();
  }
  std::string take() {
    std::unique_lock lock(mutex_);
    if (!filled_.wait_for(lock, std::chrono::minutes(5), [&] { return !address_.empty(); })) {
      throw std::runtime_error("a handler was not called");
    }
    return std::exchange(address_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::string address_;
};

}  // namespace sluice::benchmark
