#pragma once

#include <chrono>
#include <cstdint>

namespace sluice::cli {

/// Drawn on standard error if that is a terminal, and wiped at the end.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::int64_t done, std::int64_t total);

 private:
  bool is_on_terminal_;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace sluice::cli
