#include "runtime/triggers/kinds/file/stamp.hpp"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace sluice::runtime::triggers {
namespace {

using std::chrono::nanoseconds;

nanoseconds since_1970(const timespec& time) { return to_nanoseconds(time.tv_sec) + nanoseconds(time.tv_nsec); }

}  // namespace

nanoseconds to_nanoseconds(std::int64_t seconds) {
  constexpr std::int64_t most = nanoseconds::max().count() / std::nano::den - 1;
  return std::chrono::seconds(std::clamp(seconds, -most, most));
}

std::optional<Stamp> Stamp::of(const char* name, int folder) {
  struct stat status{};
  if (::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0) {
    if (errno == ENOTDIR) errno = ENOENT;
    return {};
  }
  if (!S_ISREG(status.st_mode)) {
    errno = ENOENT;
    return {};
  }
  return Stamp{status.st_dev, status.st_ino, status.st_size, since_1970(status.st_mtim), since_1970(status.st_ctim)};
}

std::string Stamp::text() const {
  return fmt::format("{:x} {:x} {:x} {:x}", inode, size, modified.count(), changed.count());
}

bool Stamp::has_inode_of(std::string_view text) const { return text.starts_with(fmt::format("{:x} ", inode)); }

bool Stamp::has_content_of(std::string_view text) const {
  return text.starts_with(fmt::format("{:x} {:x} {:x} ", inode, size, modified.count()));
}

Descriptor open_to_read(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

bool is_on_local_disk(const std::filesystem::path& path) {
  constexpr std::uint32_t zfs = 0x2FC12FC1;
  constexpr auto local = std::to_array<std::uint32_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                       F2FS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs});
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::contains(local, static_cast<std::uint32_t>(system.f_type));
}

/// A read lease is refused while there is a writer. NFS and SMB also refuse it for reasons of their own.
std::optional<bool> has_writer(const Descriptor& file) {
  // A writer that came during the lease would send us SIGIO, which ends a process. SIGURG is ignored by default.
  if (::fcntl(file.get(), F_SETSIG, SIGURG) != 0) return {};
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? std::optional(true) : std::nullopt;
  ::fcntl(file.get(), F_SETLEASE, F_UNLCK);
  return false;
}

}  // namespace sluice::runtime::triggers
