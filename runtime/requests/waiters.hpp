#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <sluice/time.hpp>
#include <stop_token>
#include <string>
#include <unordered_map>

namespace sluice::runtime {

/// The callers that wait for an instance or a topic. This process's commits wake them. For the commits of others, one
/// waiter of each channel polls.
class Waiters {
 public:
  using Clock = std::chrono::steady_clock;
  explicit Waiters(Duration poll_interval) : poll_interval_(poll_interval) {}

  /// Take one before the first look, so that no news is missed between a look and the next wait.
  class Place {
   public:
    /// `on_news` serves one who does not wait. It must be quick, and must not use the waiters.
    Place(Waiters& waiters, std::string channel, std::function<void()> on_news = nullptr);
    ~Place();
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    /// True if it is worth another look; false at the deadline or when stopped.
    bool wait(Clock::time_point deadline, const std::stop_token& stop);

   private:
    friend class Waiters;
    void wake();

    Waiters& waiters_;
    std::string channel_;
    std::function<void()> on_news_;
    std::list<Place*>* line_;
    std::list<Place*>::iterator position_;
    std::condition_variable_any signal_;
    bool is_asleep_ = false;
    bool has_news_ = false;
  };

  bool is_empty() const { return count_ == 0; }
  void wake_one(const std::string& channel);
  void wake_all(const std::string& channel);

 private:
  static void wake_one_of(const std::list<Place*>& line);

  Duration poll_interval_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::list<Place*>> lines_;
  std::atomic<int> count_ = 0;
};

}  // namespace sluice::runtime
