#include "runtime/requests/waiters.hpp"

#include <ranges>
#include <utility>

namespace sluice::runtime {

Waiters::Place::Place(Waiters& waiters, std::string channel, std::function<void()> on_news)
    : waiters_(waiters), channel_(std::move(channel)), on_news_(std::move(on_news)) {
  const std::lock_guard lock(waiters_.mutex_);
  line_ = &waiters_.lines_[channel_];
  position_ = line_->insert(line_->end(), this);
  ++waiters_.count_;
}

Waiters::Place::~Place() {
  const std::lock_guard lock(waiters_.mutex_);
  --waiters_.count_;
  const bool has_polled = line_->front() == this;
  line_->erase(position_);
  if (line_->empty()) {
    waiters_.lines_.erase(channel_);
  } else if (has_polled) {
    line_->front()->wake();
  } else if (has_news_) {
    wake_one_of(*line_);
  }
}

void Waiters::Place::wake() {
  has_news_ = true;
  signal_.notify_one();
  if (on_news_) on_news_();
}

bool Waiters::Place::wait(Clock::time_point deadline, const std::stop_token& stop) {
  if (Clock::now() >= deadline) return false;
  std::unique_lock lock(waiters_.mutex_);
  if (line_->front() == this) deadline = std::min(deadline, Clock::now() + waiters_.poll_interval_);
  is_asleep_ = true;
  signal_.wait_until(lock, stop, deadline, [&] { return has_news_; });
  is_asleep_ = false;
  if (stop.stop_requested()) return false;
  has_news_ = false;
  return true;
}

void Waiters::wake_one_of(const std::list<Place*>& line) {
  // The newest is the least likely to have hung up.
  for (Place* place : line | std::views::reverse) {
    if (place->is_asleep_ && !place->has_news_) return place->wake();
  }
  for (Place* place : line) place->wake();
}

void Waiters::wake_one(const std::string& channel) {
  const std::lock_guard lock(mutex_);
  if (const auto found = lines_.find(channel); found != lines_.end()) wake_one_of(found->second);
}

void Waiters::wake_all(const std::string& channel) {
  const std::lock_guard lock(mutex_);
  if (const auto found = lines_.find(channel); found != lines_.end()) {
    for (Place* place : found->second) place->wake();
  }
}

}  // namespace sluice::runtime
