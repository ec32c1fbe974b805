#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <future>
#include <sluice/engine.hpp>

#include "measure.hpp"

namespace sluice::benchmark {

/// Runs instances of `straight`, one at a time and `pause` apart, until `work` is done. `after_each` is not timed.
template <class Result>
double slowest_bystander_ms(Engine& engine, const std::future<Result>& work, std::chrono::milliseconds pause,
                            const std::function<void()>& after_each = nullptr) {
  double slowest = 0;
  do {
    const Stopwatch stopwatch;
    require(engine.runtime().start("straight").ended(), "a small instance has finished");
    slowest = std::max(slowest, stopwatch.seconds());
    if (after_each) after_each();
  } while (work.wait_for(pause) != std::future_status::ready);
  return slowest * 1e3;
}

}  // namespace sluice::benchmark
