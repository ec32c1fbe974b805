#include "runtime/triggers/kinds/file/notifications.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace sluice::runtime::triggers {
namespace {

constexpr std::uint32_t left = IN_DELETE | IN_MOVED_FROM;
constexpr std::uint32_t folder_left = IN_DELETE_SELF | IN_MOVE_SELF | IN_UNMOUNT;
constexpr std::uint32_t wanted = IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVED_TO | left | folder_left;
constexpr std::chrono::minutes longest_unclosed(10);

}  // namespace

Notifications::Notifications() : inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

bool Notifications::watch(const std::string& folder) {
  if (!inotify_) return false;
  const int number = ::inotify_add_watch(inotify_.get(), folder.c_str(), wanted | IN_ONLYDIR | IN_EXCL_UNLINK);
  if (number < 0) return errno != ENOSPC;
  watches_[number] = {folder};
  return true;
}

void Notifications::drop_stale_watches() {
  std::erase_if(watches_, [&](const auto& entry) {
    if (!entry.second.is_wanted) ::inotify_rm_watch(inotify_.get(), entry.first);
    return !entry.second.is_wanted;
  });
  for (auto& [number, watch] : watches_) watch.is_wanted = false;
}

Notifications::Changes Notifications::take() {
  // More than a full queue holds, so that only a writer which never pauses is cut short.
  constexpr int most_reads = 256;
  Changes changes;
  std::array<char, std::size_t{64} << 10U> bytes;
  for (int reads = 0; inotify_ && reads < most_reads; ++reads) {
    const ssize_t size = ::read(inotify_.get(), bytes.data(), bytes.size());
    if (size <= 0) break;
    for (const char* next = bytes.data(); next < bytes.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      note(event, next + sizeof event, changes);
      next += sizeof event + event.len;
    }
  }
  const Steady::time_point oldest = Steady::now() - longest_unclosed;
  std::erase_if(unclosed_, [&](const auto& entry) { return entry.second.last < oldest; });
  return changes;
}

void Notifications::note(const inotify_event& event, const char* name, Changes& changes) {
  const auto has = [&](std::uint32_t bits) { return (event.mask & bits) != 0; };
  if (has(IN_Q_OVERFLOW)) {
    changes.is_incomplete = true;
    unclosed_.clear();
  }
  const auto watch = watches_.find(event.wd);
  if (watch == watches_.end()) return;
  const std::string& folder = watch->second.folder;
  if (event.len == 0) {
    if (has(folder_left)) changes.folders.insert(folder);
    if (has(IN_IGNORED)) watches_.erase(watch);
    return;
  }
  const std::string path = std::filesystem::path(folder) / name;
  if (has(IN_ISDIR)) {
    changes.folders.insert(path);
    return;
  }
  changes.files[path] |= has(left);
  if (has(IN_CREATE | IN_MODIFY)) unclosed_[path] = {Steady::now(), has(IN_MODIFY)};
  if (has(IN_CLOSE_WRITE | IN_MOVED_TO | left)) unclosed_.erase(path);
}

bool Notifications::is_unclosed(const std::string& path, bool is_empty) const {
  const auto found = unclosed_.find(path);
  return found != unclosed_.end() && (found->second.was_written || is_empty);
}

}  // namespace sluice::runtime::triggers
