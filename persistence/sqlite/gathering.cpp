#include "persistence/sqlite/gathering.hpp"

#include <sqlite3.h>

#include <sluice/error.hpp>
#include <string>

namespace sluice::persistence {
namespace {

/// SQLite's own xWrite takes less than 128 KiB.
constexpr std::size_t most_bytes = 120 << 10U;

/// Writes in a row to one log.
struct Gathered {
  sqlite3_file* file = nullptr;
  sqlite3_int64 offset = 0;
  std::string bytes;
};
/// Set while this thread commits.
thread_local Gathered* gathered = nullptr;

/// Those of the logs, which all have the same.
struct Methods {
  explicit Methods(const sqlite3_io_methods* real);
  const sqlite3_io_methods* real;
  sqlite3_io_methods ours;
};
const Methods& methods(const sqlite3_io_methods* of_the_first_log = nullptr) {
  static const Methods only(of_the_first_log);
  return only;
}

int flush() {
  if (gathered == nullptr || gathered->bytes.empty()) return SQLITE_OK;
  auto& [file, offset, bytes] = *gathered;
  const int result = methods().real->xWrite(file, bytes.data(), static_cast<int>(bytes.size()), offset);
  bytes.clear();
  return result;
}

template <auto Method, class... Arguments>
int after_flush(sqlite3_file* file, Arguments... arguments) {
  const int result = flush();
  return result != SQLITE_OK ? result : (methods().real->*Method)(file, arguments...);
}

int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  if (gathered == nullptr) return methods().real->xWrite(file, data, size, offset);
  const bool follows = file == gathered->file && offset == gathered->offset + std::ssize(gathered->bytes);
  if (!follows || gathered->bytes.size() + size > most_bytes) {
    if (const int result = flush(); result != SQLITE_OK) return result;
    gathered->file = file;
    gathered->offset = offset;
  }
  gathered->bytes.append(static_cast<const char*>(data), size);
  return SQLITE_OK;
}

Methods::Methods(const sqlite3_io_methods* real) : real(real), ours(*real) {
  ours.xWrite = write;
  ours.xRead = after_flush<&sqlite3_io_methods::xRead>;
  ours.xSync = after_flush<&sqlite3_io_methods::xSync>;
  ours.xTruncate = after_flush<&sqlite3_io_methods::xTruncate>;
  ours.xFileSize = after_flush<&sqlite3_io_methods::xFileSize>;
}

sqlite3_vfs& default_vfs() {
  static sqlite3_vfs& vfs = *sqlite3_vfs_find(nullptr);
  return vfs;
}

int open(sqlite3_vfs* /*ours*/, const char* name, sqlite3_file* file, int flags, int* out_flags) {
  const int result = default_vfs().xOpen(&default_vfs(), name, file, flags, out_flags);
  if (result != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return result;
  // Otherwise SQLite pads a commit, and goes on writing after the sync.
  const bool syncs_last = (file->pMethods->xDeviceCharacteristics(file) & SQLITE_IOCAP_POWERSAFE_OVERWRITE) != 0;
  if (syncs_last && methods(file->pMethods).real == file->pMethods) file->pMethods = &methods().ours;
  return SQLITE_OK;
}

}  // namespace

const char* gathering_vfs() {
  static sqlite3_vfs vfs = default_vfs();
  static const bool is_usable = [] {
    vfs.zName = "sluice";
    vfs.xOpen = open;
    return std::string_view(default_vfs().zName) == "unix" && sqlite3_vfs_register(&vfs, 0) == SQLITE_OK;
  }();
  return is_usable ? vfs.zName : default_vfs().zName;
}

void gather_log_writes(const std::function<void()>& commit) {
  Gathered writes;
  // So that `write`, which C calls, cannot throw.
  writes.bytes.reserve(most_bytes);
  gathered = &writes;
  try {
    commit();
  } catch (...) {
    gathered = nullptr;
    throw;
  }
  gathered = nullptr;
  if (!writes.bytes.empty()) throw StorageError("SQLite did not sync its log");
}

}  // namespace sluice::persistence
