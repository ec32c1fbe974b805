#pragma once

#include <chrono>
#include <thread>

/// Lets an example tell its story in order while the executor works. A real program has no need to wait.
template <class Condition>
void wait_until(Condition condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}
