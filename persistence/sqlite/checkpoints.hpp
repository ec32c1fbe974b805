#pragma once

#include <cstdint>

struct sqlite3;

namespace sluice::persistence {

/// Copies the log into the database after a connection's commits, and keeps the log from growing without end.
///
/// SQLite's own checkpoints wait for nobody, and the log starts over only at a moment when no reader needs it. With
/// readers that overlap, that moment never comes. So once the log is long, writes pause until the readers have left.
class Checkpoints {
 public:
  explicit Checkpoints(sqlite3* connection);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;

  /// The connection's busy handler must not wait meanwhile.
  bool is_running() const { return is_running_; }

 private:
  /// In pages of 4 KiB. The first is SQLite's default.
  static constexpr int usual_length = 1000;
  static constexpr int long_length = 8192;

  void after_commit(int pages);
  bool run(int mode);

  sqlite3* connection_;
  /// Doubles after each pause in vain, so that a backup, which reads for long, costs only a few.
  std::int64_t next_pause_at_ = long_length;
  bool is_running_ = false;
};

}  // namespace sluice::persistence
