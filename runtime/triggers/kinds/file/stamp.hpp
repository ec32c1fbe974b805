// What the system can tell of a file without reading it.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "runtime/triggers/durable_file.hpp"

namespace sluice::runtime::triggers {

/// Any write changes a file's stamp, even if the writer then sets the time back.
struct Stamp {
  // These give nothing for what is not a regular file, or cannot be reached. Then errno says why, or is ENOENT.

  static std::optional<Stamp> of(const char* name, int folder);
  static std::optional<Stamp> of(const std::filesystem::path& path) { return of(path.c_str(), AT_FDCWD); }
  static std::optional<Stamp> of(int descriptor) { return of("", descriptor); }

  /// For storing. It leaves out the device, whose number may differ after a reboot or on another node.
  std::string text() const;
  bool has_inode_of(std::string_view text) const;
  /// But for the time of the last change, which renaming sets.
  bool has_content_of(std::string_view text) const;
  bool operator==(const Stamp&) const = default;

  dev_t device = 0;
  ino_t inode = 0;
  std::int64_t size = 0;
  // Since 1970.
  std::chrono::nanoseconds modified{};
  std::chrono::nanoseconds changed{};
};

/// Seconds since 1970, cut to the years 1677 to 2262 that nanoseconds can hold.
std::chrono::nanoseconds to_nanoseconds(std::int64_t seconds);

/// It follows no link and does not wait for a FIFO's writer. If it fails, errno says why.
Descriptor open_to_read(const std::filesystem::path& path);

/// True if the file system is of a kind that only this machine writes to, by this machine's clock.
bool is_on_local_disk(const std::filesystem::path& path);

/// Whether a process has a file on a local disk open for writing. Only its owner and root are told.
std::optional<bool> has_writer(const Descriptor& file);

}  // namespace sluice::runtime::triggers
