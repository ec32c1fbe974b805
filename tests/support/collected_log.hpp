#pragma once

#include <mutex>
#include <sluice/options.hpp>
#include <string>

namespace sluice::test {

/// Keeps what any thread logs. It must outlive whatever is given its sink.
class CollectedLog {
 public:
  Log sink() {
    return [this](const LogEntry& entry) {
      const std::lock_guard lock(mutex_);
      text_ += entry.message + " [" + entry.trace_id + "]\n";
    };
  }

  /// A line for each entry, with its trace id.
  std::string text() const {
    const std::lock_guard lock(mutex_);
    return text_;
  }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

}  // namespace sluice::test
