#include "persistence/sqlite/side_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sluice/error.hpp>
#include <system_error>
#include <tuple>

namespace sluice::persistence {
namespace {

constexpr std::size_t size = SideFile::counters * sizeof(std::uint64_t);

void check(bool succeeded, std::string_view what) {
  if (!succeeded) throw StorageError(fmt::format("lock file {}: {}", what, std::generic_category().message(errno)));
}

struct flock range(short type, std::int64_t first, std::int64_t count) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = first, .l_len = count};
}

}  // namespace

SideFile::SideFile(const std::string& database) {
  try {
    open(database);
  } catch (...) {
    close();
    throw;
  }
}

SideFile::~SideFile() { close(); }

void SideFile::open(const std::string& database) {
  std::string path = database + "-lock";
  if (database.empty()) {
    descriptor_ = ::memfd_create("sluice-lock", MFD_CLOEXEC);
    path = fmt::format("/proc/self/fd/{}", descriptor_);
  } else {
    // Like SQLite's own side files, it takes the database's mode, and its owner if root makes it.
    struct stat status{};
    check(::stat(database.c_str(), &status) == 0, path);
    descriptor_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    check(descriptor_ >= 0, path);
    if (::geteuid() == 0) std::ignore = ::fchown(descriptor_, status.st_uid, status.st_gid);
    std::ignore = ::fchmod(descriptor_, status.st_mode & 0666U);
  }
  observer_ = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  check(observer_ >= 0, path);
  // Its blocks must exist now: a store to a hole on a full disk would be a SIGBUS.
  errno = ::posix_fallocate(descriptor_, 0, size);
  check(errno == 0, path);
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  check(memory != MAP_FAILED, path);
  memory_ = static_cast<std::uint64_t*>(memory);
}

void SideFile::close() noexcept {
  if (memory_ != nullptr) ::munmap(memory_, size);
  if (observer_ >= 0) ::close(observer_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool SideFile::try_lock(std::int64_t byte) const {
  auto lock = range(F_WRLCK, byte, 1);
  if (::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0) return true;
  check(errno == EAGAIN || errno == EACCES || errno == EINTR, "cannot be locked");
  return false;
}

void SideFile::unlock(std::int64_t byte) const noexcept {
  auto lock = range(F_UNLCK, byte, 1);
  ::fcntl(descriptor_, F_OFD_SETLK, &lock);
}

std::int64_t SideFile::find_locked(std::int64_t first, std::int64_t count) const {
  auto lock = range(F_WRLCK, first, count);
  check(::fcntl(observer_, F_OFD_GETLK, &lock) == 0, "cannot be read");
  return lock.l_type == F_UNLCK ? -1 : std::max<std::int64_t>(lock.l_start, first);
}

}  // namespace sluice::persistence
