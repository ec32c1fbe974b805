#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace sluice::test::simulation {

/// Work that can stop half way and go on later. It has a thread, but runs only while its owner waits for it, so the
/// order of all that happens is the owner's choice.
class Strand {
 public:
  /// Returns once `work`, which must not throw, has paused or ended.
  explicit Strand(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    thread_ = std::thread([this, work = std::move(work)] {
      current = this;
      work();
      const std::lock_guard ending(mutex_);
      state_ = State::ended;
      changed_.notify_one();
    });
    changed_.wait(lock, [&] { return state_ != State::running; });
  }
  ~Strand() {
    while (!has_ended()) resume();
    thread_.join();
  }
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;

  bool has_ended() const { return state_ == State::ended; }
  void resume() { hand_over(State::running); }
  /// Null unless this thread is a strand's.
  static inline thread_local Strand* current = nullptr;
  void pause() { hand_over(State::paused); }

 private:
  enum class State { running, paused, ended };

  void hand_over(State state) {
    std::unique_lock lock(mutex_);
    state_ = state;
    changed_.notify_one();
    changed_.wait(lock, [&] { return state_ != state; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::running;
  std::thread thread_;
};

}  // namespace sluice::test::simulation
