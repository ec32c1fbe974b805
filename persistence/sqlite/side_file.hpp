#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace sluice::persistence {

/// The file DATABASE-lock, through which the processes that share a SQLite database keep out of each other's way. It
/// holds nothing that must last: locks on its bytes, which end with their process, and counters mapped into memory.
class SideFile {
 public:
  static constexpr std::size_t counters = 16384;

  /// An empty `database` gives a file that nobody else can open.
  explicit SideFile(const std::string& database);
  ~SideFile();
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;

  /// False if another SideFile, in any process, has the byte.
  bool try_lock(std::int64_t byte) const;
  void unlock(std::int64_t byte) const noexcept;
  /// The first locked byte that is found in a range, whoever has it; negative if there is none.
  std::int64_t find_locked(std::int64_t first, std::int64_t count) const;

  std::atomic_ref<std::uint64_t> counter(std::size_t index) const { return std::atomic_ref(memory_[index]); }

 private:
  void open(const std::string& database);
  void close() noexcept;

  int descriptor_ = -1;
  /// A second open file description, to which our own locks are visible.
  int observer_ = -1;
  std::uint64_t* memory_ = nullptr;
};

}  // namespace sluice::persistence
