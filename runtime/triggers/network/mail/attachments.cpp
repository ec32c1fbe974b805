#include "runtime/triggers/network/mail/attachments.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include "runtime/triggers/durable_file.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& file, const std::string& content) {
  if (!fs::is_regular_file(fs::symlink_status(file)) || fs::file_size(file) != content.size()) return false;
  std::ifstream in(file, std::ios::binary);
  return std::equal(content.begin(), content.end(), std::istreambuf_iterator<char>(in), {});
}

}  // namespace

void name_apart(std::vector<Attachment>& attachments) {
  std::set<std::string> taken;
  for (Attachment& attachment : attachments) {
    const std::string name = safe_file_name(attachment.name);
    int number = 1;
    while (!taken.insert(numbered_name(name, number)).second) ++number;
    attachment.name = numbered_name(name, number);
  }
}

void store(std::vector<Attachment>& attachments, const fs::path& folder) {
  if (attachments.empty()) return;
  make_folders(folder);
  // Nobody else writes to this folder.
  DurableFile::sweep(folder, {});
  std::set<std::string> taken;
  for (Attachment& attachment : attachments) {
    for (int number = 1;; ++number) {
      std::string name = numbered_name(attachment.name, number);
      if (taken.contains(name)) continue;
      if (!fs::exists(fs::symlink_status(folder / name))) {
        DurableFile file(folder);
        file.write(attachment.content);
        if (!file.place_as(name)) continue;
      } else if (!holds(folder / name, attachment.content)) {
        continue;
      }
      attachment.name = *taken.insert(std::move(name)).first;
      break;
    }
  }
  // The earlier attempt may have ended before its own syncs.
  sync_folder(folder);
  sync_folder(folder.parent_path());
}

}  // namespace sluice::runtime::triggers::mail
