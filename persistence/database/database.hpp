#pragma once

#include <memory>
#include <string>

#include "persistence/database/backend.hpp"
#include "persistence/database/locks.hpp"

namespace sluice::persistence {

/// A SQLite or PostgreSQL database with synced commits: one connection that writes, and several that read.
class Database {
 public:
  /// Creates or migrates the schema. One that is not ours, or is newer than we know, is refused and left as it is.
  explicit Database(const DatabaseOptions& options);

  /// See GroupCommit::write.
  void write(const Work& work, const Meanwhile& meanwhile = nullptr) { backend_->write(work, meanwhile); }
  /// Each statement sees every commit that has returned.
  void read(const Work& work) { backend_->read(work); }
  /// All of the statements see one commit.
  void snapshot(const Work& work) { backend_->snapshot(work); }
  /// As `snapshot`, for work that may read every instance. It leaves connections for the steps.
  void scan(const Work& work) { backend_->scan(work); }

  /// The clock that all its processes agree on.
  Time now() { return backend_->now(); }
  Locks& locks() { return locks_; }
  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
  Locks locks_;
};

}  // namespace sluice::persistence
