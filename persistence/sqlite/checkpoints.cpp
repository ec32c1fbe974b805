#include "persistence/sqlite/checkpoints.hpp"

#include <sqlite3.h>

#include "persistence/database/poll.hpp"

namespace sluice::persistence {

Checkpoints::Checkpoints(sqlite3* connection) : connection_(connection) {
  const auto hook = [](void* self, sqlite3*, const char*, int pages) {
    static_cast<Checkpoints*>(self)->after_commit(pages);
    // The commit is on disk whatever became of the checkpoint, which the next commit tries again.
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection, hook, this);
}

void Checkpoints::after_commit(int pages) {
  if (pages < long_length) next_pause_at_ = long_length;
  if (pages < usual_length) return;
  if (pages < next_pause_at_) {
    run(SQLITE_CHECKPOINT_PASSIVE);
    return;
  }
  // Each try looks at the readers afresh. A busy handler would keep waiting for a slot that newer ones have taken over.
  constexpr std::chrono::milliseconds patience(500);
  const bool is_over =
      poll_until(std::chrono::steady_clock::now() + patience, [&] { return run(SQLITE_CHECKPOINT_RESTART); });
  next_pause_at_ = is_over ? long_length : std::int64_t{2} * pages;
}

bool Checkpoints::run(int mode) {
  is_running_ = true;
  const int result = sqlite3_wal_checkpoint_v2(connection_, "main", mode, nullptr, nullptr);
  is_running_ = false;
  return result == SQLITE_OK;
}

}  // namespace sluice::persistence
