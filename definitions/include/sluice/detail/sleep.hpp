#pragma once

#include <condition_variable>
#include <mutex>
#include <sluice/time.hpp>
#include <stop_token>

namespace sluice::detail {

/// False if the stop is requested, in which case it returns at once.
inline bool sleep_unless_stopped(const std::stop_token& stop, Duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, duration, [&] { return stop.stop_requested(); });
}

}  // namespace sluice::detail
