#include "runtime/triggers/durable_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <sluice/value.hpp>
#include <system_error>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unplaced_suffix = ".part";

/// With its dot. What is too long to tell a file's type counts as part of the name.
std::string_view suffix_of(std::string_view name) {
  constexpr std::size_t longest = 20;
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 || name.size() - dot > longest ? "" : name.substr(dot);
}

}  // namespace

void throw_errno(std::string_view action, const fs::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", action, definitions::text::quote(path.native(), 1000)));
}

std::string safe_file_name(std::string_view outside) {
  constexpr std::size_t longest = 200;
  outside.remove_prefix(outside.find_last_of("/\\") + 1);
  std::string name = printable(definitions::text::trim(outside), std::string::npos);
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '_');
  name.erase(0, name.find_first_not_of(".- "));
  if (name.empty()) return "unnamed";
  const std::string suffix(suffix_of(name));
  name.resize(name.size() - suffix.size());
  return printable(name, longest - suffix.size()) + suffix;
}

std::string numbered_name(const std::string& name, int number) {
  if (number == 1) return name;
  const std::string_view suffix = suffix_of(name);
  return fmt::format("{}-{}{}", name.substr(0, name.size() - suffix.size()), number, suffix);
}

void make_folders(const fs::path& folder) {
  if (std::error_code ignored; fs::is_directory(folder, ignored)) return;
  const fs::path parent = fs::absolute(folder).parent_path();
  make_folders(parent);
  std::error_code error;
  fs::create_directory(folder, error);
  errno = error.value();
  if (error) throw_errno("make the folder", folder);
  sync_folder(parent);
}

void sync_folder(const fs::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // EINVAL is from a file system that has no such thing as syncing a folder.
  if (!opened || (::fsync(opened.get()) != 0 && errno != EINVAL)) throw_errno("sync the folder", folder);
}

bool rename_if_free(const fs::path& from, const fs::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS, among others, does not know the flag.
  if ((errno == EINVAL || errno == ENOSYS) && ::link(from.c_str(), to.c_str()) == 0) {
    if (::unlink(from.c_str()) != 0) throw_errno("remove", from);
    return true;
  }
  if (errno != EEXIST) throw_errno("move a file to", to);
  return false;
}

DurableFile::DurableFile(fs::path folder, unsigned mode) : folder_(std::move(folder)) {
  make_folders(folder_);
  std::random_device random;
  temporary_ = folder_ / fmt::format("{}{:08x}{:08x}{}", own_file_prefix, random(), random(), unplaced_suffix);
  file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file_) throw_errno("make a file in", folder_);
}

DurableFile::~DurableFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void DurableFile::write(std::string_view bytes) {
  is_synced_ = false;
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_errno("write a file in", folder_);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void DurableFile::sync() {
  if (!is_synced_ && ::fsync(file_.get()) != 0) throw_errno("sync a file in", folder_);
  is_synced_ = true;
}

bool DurableFile::rename_to(const std::string& name) {
  sync();
  if (!rename_if_free(temporary_, folder_ / name)) return false;
  temporary_.clear();
  file_ = Descriptor();
  return true;
}

bool DurableFile::place_as(const std::string& name) {
  if (!rename_to(name)) return false;
  sync_folder(folder_);
  return true;
}

void DurableFile::sweep(const fs::path& folder, std::chrono::hours age) {
  const auto old = fs::file_time_type::clock::now() - age;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(own_file_prefix) || !name.ends_with(unplaced_suffix)) continue;
    if (entry->last_write_time(error) <= old && !error) fs::remove(entry->path(), error);
  }
}

}  // namespace sluice::runtime::triggers
