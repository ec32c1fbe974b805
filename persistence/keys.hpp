#pragma once

#include <mutex>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// Hands out keys from blocks that are reserved on disk first, so none repeats after a rollback or a crash.
class Keys {
 public:
  explicit Keys(Database& database) : database_(database) {}

  /// May commit, so it must not be called within a write.
  engine::Key next();

 private:
  Database& database_;
  std::mutex mutex_;
  engine::Key next_ = 0;
  engine::Key end_ = 0;
  /// Small at first, so that a short-lived command leaves only a small gap.
  engine::Key block_ = 32;
};

}  // namespace sluice::persistence
