#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace sluice::cli {

/// Drawn on standard error if that is a terminal, and wiped at the end.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  bool is_seen() const { return is_on_terminal_; }
  /// `words` follow the numbers.
  void show(std::int64_t done, std::int64_t total, std::string_view words = {});

 private:
  bool is_on_terminal_;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace sluice::cli
