// A SQLite VFS between ours and the real one, in which calls can fail and the power can be cut. It never really syncs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "injector.hpp"

namespace sluice::test {

/// The files in one folder, for as long as this lives. It must outlive their connections.
class Disk {
 public:
  Disk(const std::filesystem::path& folder, Injector& injector);
  ~Disk();
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;

  /// From now on it keeps apart what is synced and what is not, and calls `before_sync` just before each sync. What the
  /// files hold now counts as synced.
  void watch_syncs(std::function<void()> before_sync);
  /// Writes to `target` what a power cut would leave now. Each sector that is not synced, and each truncation or
  /// deletion, has reached the disk with this `chance`.
  void cut_power(const std::filesystem::path& target, double chance, std::mt19937& random) const;

  // For the VFS.

  /// Files in other folders are on one that never fails.
  static Disk& of(const char* path);
  Injector& injector() const { return injector_; }
  void note_write(const std::string& path, std::int64_t offset, std::string_view bytes);
  void note_truncation(const std::string& path, std::int64_t size);
  void note_deletion(const std::string& path);
  /// SQLite syncs the folder along with the first sync of a log or journal that it has opened.
  void note_sync(const std::string& path, bool with_folder);

 private:
  /// Without bytes, a truncation to `offset`.
  struct Change {
    std::size_t offset;
    std::string bytes;
  };
  struct File {
    std::string synced;
    std::vector<Change> pending;
    std::string with(const std::function<bool()>& has_arrived) const;
  };

  void note(const std::string& path, Change change);

  std::filesystem::path folder_;
  Injector& injector_;
  std::function<void()> before_sync_;
  mutable std::mutex mutex_;
  std::map<std::string, File> files_;
  /// Until the folder is synced, these can come back.
  std::map<std::string, File> deleted_;
};

}  // namespace sluice::test
