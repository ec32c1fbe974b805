// Whole databases, which are named as in Options::database.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace sluice {

bool is_postgresql_url(std::string_view database);
/// For messages: a path as it is, and a URL without its password and parameters.
std::string without_password(std::string_view database);

struct DatabaseFormat {
  /// Zero if it has no tables yet.
  std::int64_t stored = 0;
  /// The one that this version writes.
  std::int64_t current = 0;

  /// An Engine would upgrade it, and earlier versions could then no longer open it.
  bool is_outdated() const { return stored > 0 && stored < current; }
};

/// Neither creates nor upgrades the database.
DatabaseFormat format_of(const std::string& database);

struct CopyProgress {
  std::string table;
  /// False while rows are written, true while they are read back and compared.
  bool is_verifying = false;
  /// Of all tables.
  std::int64_t rows = 0;
  std::int64_t total_rows = 0;
};

/// Copies a SQLite database, with its running instances, into an empty PostgreSQL one, and returns the number of rows.
/// It is one commit, made only once every table has been read back and found equal. Throws Conflict if either is open
/// elsewhere, or the target holds anything.
std::int64_t copy_database(const std::string& from, const std::string& to,
                           const std::function<void(const CopyProgress&)>& report = nullptr);

/// Writes a SQLite database as it was at one commit to a new file that only its owner can read, and returns its size.
/// It holds up no writer, and does not migrate the original. The file appears only once it is whole and on disk. Throws
/// Conflict if it exists, and InvalidArgument if its folder is missing or may not be written to.
std::int64_t back_up_database(const std::string& database, const std::string& file);

}  // namespace sluice
