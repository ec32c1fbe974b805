#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "persistence/database/group_commit.hpp"
#include "persistence/database/locks.hpp"

namespace sluice::persistence {

/// A SQLite database in WAL mode with synced commits: one connection that writes, and as many that read as are needed.
class Database {
 public:
  /// Creates or migrates the schema. A file that is not ours, or is newer than we know, is refused and left as it is.
  Database(const std::string& path, bool create, Duration lock_timeout);

  /// See GroupCommit::write.
  void write(const Work& work) { commits_.write(work); }
  /// Each statement sees every commit that has returned.
  void read(const Work& work);
  /// All of the statements see one commit.
  void snapshot(const Work& work);

  Locks& locks() { return locks_; }

 private:
  bool is_in_memory() const { return path_.empty(); }
  std::unique_ptr<Connection> open_writer(bool create);
  std::unique_ptr<Connection> take_reader();

  /// Empty for a database in memory, which has only the one connection.
  std::string path_;
  Duration timeout_;
  bool is_open_ = false;
  std::unique_ptr<Connection> writer_;
  Locks locks_;
  std::recursive_mutex writer_in_use_;
  GroupCommit commits_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace sluice::persistence
