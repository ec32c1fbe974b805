#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace sluice::persistence {

/// Waits for another process, which cannot wake us. False at the deadline.
template <class Condition>
bool poll_until(std::chrono::steady_clock::time_point deadline, Condition condition) {
  constexpr std::chrono::microseconds shortest_pause(50);
  constexpr std::chrono::microseconds longest_pause(20'000);
  const auto began = std::chrono::steady_clock::now();
  while (!condition()) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= deadline) return false;
    const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(now - began);
    std::this_thread::sleep_for(std::clamp(waited / 8, shortest_pause, longest_pause));
  }
  return true;
}

}  // namespace sluice::persistence
