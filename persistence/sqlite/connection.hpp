#pragma once

#include <functional>
#include <memory>
#include <string>

#include "persistence/database/connection.hpp"

namespace sluice::persistence {

class SqliteConnection : public Connection {
 public:
  /// The file's first hundred bytes, read with no lock and no regard for its log. Those that it lacks are zero.
  virtual std::string header() = 0;
  /// The last connection to close copies the log into the file and deletes it, unless it is told to leave it. To begin
  /// with, it leaves a log that was there before it, so that a file which is refused stays as it was.
  virtual void leave_log_on_close(bool leaves) = 0;
};

/// Opens a file that exists, or ":memory:". While another connection has the lock that a statement needs, `on_busy` is
/// called about every 100 microseconds, for up to `timeout`.
std::unique_ptr<SqliteConnection> open_sqlite(const std::string& path, Duration timeout, std::function<void()> on_busy);

}  // namespace sluice::persistence
