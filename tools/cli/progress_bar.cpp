#include "progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace sluice::cli {

ProgressBar::ProgressBar() : is_on_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(std::int64_t done, std::int64_t total, std::string_view words) {
  constexpr std::int64_t width = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!is_on_terminal_ || total <= 0 || (now < next_drawing_ && done < total)) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  is_drawn_ = true;
  const std::string filled(static_cast<std::size_t>(width * done / total), '#');
  fmt::print(stderr, "\r[{:-<{}}] {:3}%  {} of {} {}\x1b[K", filled, width, 100 * done / total, done, total, words);
}

}  // namespace sluice::cli
