// Decides which storage calls fail. A call is one of SQLite's to the disk, or a round trip to PostgreSQL.
#pragma once

#include <cstdint>
#include <mutex>

namespace sluice::test {

enum class Fault : std::uint8_t {
  /// One call fails, and has no effect.
  once,
  /// One call takes effect, and then reports a failure.
  unconfirmed,
  /// One call and all that follow fail.
  lasting,
  /// One write and all that follow find no room, while reads go on.
  full,
};

class Injector {
 public:
  enum class Verdict : std::uint8_t { passes, fails, fails_afterwards, finds_no_room };
  /// A growth is a change that needs room.
  enum class Call : std::uint8_t { read, change, growth };

  /// The fault begins at the `nth` call from now that it can apply to.
  void arm(Fault fault, int nth) {
    const std::lock_guard lock(mutex_);
    fault_ = fault;
    left_ = nth;
    is_armed_ = true;
    has_struck_ = false;
  }
  void stop() {
    const std::lock_guard lock(mutex_);
    is_armed_ = false;
  }
  /// Since `arm`.
  bool has_struck() const {
    const std::lock_guard lock(mutex_);
    return has_struck_;
  }

  /// No call fails or is counted while the test looks at the database.
  template <class Look>
  auto aside(const Look& look) {
    const Pause pause(*this);
    return look();
  }

  Verdict judge(Call call) {
    const std::lock_guard lock(mutex_);
    const Call least = fault_ == Fault::full ? Call::growth : fault_ == Fault::unconfirmed ? Call::change : Call::read;
    if (!is_armed_ || is_paused_ || call < least || (!has_struck_ && --left_ > 0)) return Verdict::passes;
    has_struck_ = true;
    is_armed_ = fault_ == Fault::lasting || fault_ == Fault::full;
    if (fault_ == Fault::full) return Verdict::finds_no_room;
    return fault_ == Fault::unconfirmed ? Verdict::fails_afterwards : Verdict::fails;
  }

 private:
  struct Pause {
    explicit Pause(Injector& injector) : injector(injector) { set(true); }
    ~Pause() { set(false); }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    void set(bool is_paused) const {
      const std::lock_guard lock(injector.mutex_);
      injector.is_paused_ = is_paused;
    }
    Injector& injector;
  };

  mutable std::mutex mutex_;
  Fault fault_ = Fault::once;
  int left_ = 0;
  bool is_armed_ = false;
  bool is_paused_ = false;
  bool has_struck_ = false;
};

}  // namespace sluice::test
