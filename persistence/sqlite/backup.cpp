#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sluice/databases.hpp>
#include <sluice/detail/descriptor.hpp>
#include <sluice/error.hpp>
#include <system_error>

#include "persistence/sqlite/format.hpp"

namespace sluice {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& file) {
  const int cause = errno;
  const auto message = fmt::format("cannot write the backup {}: {}", file, std::generic_category().message(cause));
  constexpr std::array of_a_bad_path{ENOENT, ENOTDIR, ENAMETOOLONG, ELOOP, EACCES, EROFS};
  if (std::ranges::contains(of_a_bad_path, cause)) throw InvalidArgument(message);
  throw StorageError(message);
}

[[noreturn]] void refuse(const std::string& file) {
  throw Conflict(fmt::format("{} exists, and a backup replaces nothing", file));
}

/// Whoever next opened that database would take the backup for its own file, and delete or overwrite it.
void refuse_a_side_file(const std::string& file) {
  const std::size_t dash = file.rfind('-');
  constexpr std::array<std::string_view, 5> endings{"-journal", "-wal", "-shm", "-lock", "-password"};
  if (dash == std::string::npos || !std::ranges::contains(endings, std::string_view(file).substr(dash))) return;
  std::error_code ignored;
  if (!fs::is_regular_file(file.substr(0, dash), ignored)) return;
  throw InvalidArgument(
      fmt::format("the name {} is kept for a file of {}; choose another for the backup", file, file.substr(0, dash)));
}

void sync(const fs::path& path, const std::string& file) {
  const detail::Descriptor opened(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened || ::fsync(opened.get()) != 0) fail(file);
}

/// An empty file of its owner's beside the backup, which is gone in the end.
class Draft {
 public:
  explicit Draft(const std::string& file) : file_(file), path_(fs::absolute(file).string() + ".partial-XXXXXX") {
    if (!detail::Descriptor(::mkostemp(path_.data(), O_CLOEXEC))) fail(file);
  }
  ~Draft() { ::unlink(path_.c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& path() const { return path_; }

  void publish() const {
    sync(path_, file_);
    // Neither replaces a file. Network file systems lack the first, and some others the second.
    if (::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, file_.c_str(), RENAME_NOREPLACE) != 0 &&
        ::link(path_.c_str(), file_.c_str()) != 0) {
      errno == EEXIST ? refuse(file_) : fail(file_);
    }
    sync(fs::path(path_).parent_path(), file_);
  }

 private:
  std::string file_;
  std::string path_;
};

}  // namespace

std::int64_t back_up_database(const std::string& database, const std::string& file) {
  if (is_postgresql_url(database)) {
    throw InvalidArgument("only a SQLite file can be backed up this way; for PostgreSQL, run pg_dump --schema=sluice");
  }
  std::error_code ignored;
  if (!fs::is_regular_file(database, ignored)) throw NotFound("there is no database at " + without_password(database));
  refuse_a_side_file(file);
  // SQLite would replay a log that an earlier database of this name has left.
  for (const std::string& name : {file, file + "-wal", file + "-journal"}) {
    if (fs::exists(fs::symlink_status(name, ignored))) refuse(name);
  }
  const std::string path = fs::canonical(database);
  const auto source = persistence::open_sqlite(path, std::chrono::seconds(30), nullptr);
  persistence::read_format(*source, path, false);
  source->script("PRAGMA trusted_schema = OFF");
  const Draft draft(file);
  source->execute("VACUUM INTO ?1", {draft.path()});
  draft.publish();
  return static_cast<std::int64_t>(fs::file_size(file));
}

}  // namespace sluice
