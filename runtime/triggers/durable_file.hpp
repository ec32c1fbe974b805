// Puts what came from outside on disk, so that it survives a crash and overwrites nothing. What fails here throws
// std::system_error, whose message names the path.
#pragma once

#include <chrono>
#include <filesystem>
#include <sluice/detail/descriptor.hpp>
#include <string>
#include <string_view>

namespace sluice::runtime::triggers {

using detail::Descriptor;

/// Begins the names of the files that triggers make for their own use, which no trigger takes.
inline constexpr std::string_view own_file_prefix = ".sluice-";

/// "cannot ACTION 'PATH': " and what errno says.
[[noreturn]] void throw_errno(std::string_view action, const std::filesystem::path& path);

/// The last part of `outside`, as the name of one visible file: UTF-8 of at most 200 bytes with its suffix kept, and
/// with no control character and no dot, dash or space in front. It is "unnamed" if nothing is left.
std::string safe_file_name(std::string_view outside);
/// "a.txt" for 1, "a-2.txt" for 2, and so on.
std::string numbered_name(const std::string& name, int number);

/// Makes those that are missing, and syncs their parents.
void make_folders(const std::filesystem::path& folder);
void sync_folder(const std::filesystem::path& folder);
/// Within one file system. False, with nothing changed, if `to` exists. Syncs nothing.
bool rename_if_free(const std::filesystem::path& from, const std::filesystem::path& to);

/// A new file. Until it is placed it has a hidden name that ends in ".part", and it goes away with this object.
class DurableFile {
 public:
  /// Makes the folder if it is missing.
  explicit DurableFile(std::filesystem::path folder, unsigned mode = 0666);
  DurableFile(const DurableFile&) = delete;
  DurableFile& operator=(const DurableFile&) = delete;
  ~DurableFile();

  void write(std::string_view bytes);
  int descriptor() const { return file_.get(); }
  const std::filesystem::path& folder() const { return folder_; }

  void sync();
  /// Syncs it and gives it this name in its folder, which the caller must then sync. False if the name is taken;
  /// another may be tried.
  bool rename_to(const std::string& name);
  /// The same, and it syncs the folder too.
  bool place_as(const std::string& name);

  /// Removes the unplaced files that a crash has left in `folder`, once they have that age. It throws nothing.
  static void sweep(const std::filesystem::path& folder, std::chrono::hours age = std::chrono::hours(24));

 private:
  std::filesystem::path folder_;
  /// Empty once it is placed.
  std::filesystem::path temporary_;
  Descriptor file_;
  bool is_synced_ = false;
};

}  // namespace sluice::runtime::triggers
