#include "runtime/triggers/kinds/file/mounts.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <iterator>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers {
namespace {

bool is_mount_point(const std::string& folder) {
  struct statx own{};
  struct statx parent{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, 0, &own) != 0) return false;
  if ((own.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) != 0) return (own.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
  // Before Linux 5.8.
  return ::statx(AT_FDCWD, (folder + "/..").c_str(), 0, 0, &parent) == 0 &&
         (own.stx_dev_major != parent.stx_dev_major || own.stx_dev_minor != parent.stx_dev_minor);
}

}  // namespace

Mounts::Mounts(TriggerContext& context) : context_(context) {
  const std::string stored = context.checkpoint().value_or("");
  for (const std::string_view point : definitions::text::split(stored, '\0')) {
    if (point.starts_with('/')) points_.emplace(point);
  }
}

void Mounts::note(const std::string& folder) {
  if (folder != "/" && is_mount_point(folder) && points_.insert(folder).second) save();
}

std::vector<std::string> Mounts::absent() const {
  std::vector<std::string> absent;
  std::ranges::remove_copy_if(points_, std::back_inserter(absent), is_mount_point);
  return absent;
}

void Mounts::forget(const std::string& folder) {
  if (points_.erase(folder) > 0) save();
}

void Mounts::save() {
  std::string stored;
  for (const std::string& point : points_) stored += point + '\0';
  context_.save_checkpoint(stored);
}

}  // namespace sluice::runtime::triggers
