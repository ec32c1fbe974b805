#include "persistence/sqlite/errors.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <sluice/error.hpp>
#include <system_error>

namespace sluice::persistence {
namespace {

/// Only some values of errno are believed, since SQLite also makes calls that it expects to fail.
[[noreturn]] void throw_file_error(const std::string& path, std::string_view text, int system_error) {
  const std::string cause = std::generic_category().message(system_error);
  switch (system_error) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      throw Busy(fmt::format("the disk of the database {} is full ({}); make room and try again", path, cause));
    case EMFILE:
    case ENFILE:
      throw Busy(fmt::format("a file of the database {} cannot be opened ({}); try again", path, cause));
    case EACCES:
    case EIO:
    case EROFS:
      throw StorageError(fmt::format("database {}: {} ({})", path, text, cause));
    default:
      throw StorageError(fmt::format("database {}: {}", path, text));
  }
}

}  // namespace

void throw_sqlite_error(const std::string& path, int code, std::string_view text, int system_error) {
  switch (code) {
    case SQLITE_BUSY:
    // It has lost the race for the log's locks many times in a row.
    case SQLITE_PROTOCOL:
      throw Busy(fmt::format("the database {} is locked by another program; try again", path));
    case SQLITE_FULL:
      throw_file_error(path, text, ENOSPC);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw_file_error(path, text, system_error);
    case SQLITE_CORRUPT:
      throw_damaged(path, text);
    case SQLITE_NOTADB:
      throw StorageError(fmt::format("{} is not a database, or its header is damaged", path));
    case SQLITE_TOOBIG:
      throw InvalidArgument("a value is too large to be stored");
    default:
      throw StorageError(fmt::format("database {}: {}", path, text));
  }
}

void throw_damaged(const std::string& path, std::string_view how) {
  throw StorageError(fmt::format("the database {} is damaged ({}); restore a backup", path, how));
}

}  // namespace sluice::persistence
