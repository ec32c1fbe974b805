#include "runtime/triggers/kinds/file/removal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>

#include "runtime/triggers/kinds/file/reading.hpp"
#include "runtime/triggers/kinds/file/stamp.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

std::string short_digest(std::string_view text) {
  Reading reading;
  reading.add(text);
  std::string digest = reading.digest().substr(0, 16);
  std::ranges::replace(digest, '/', '_');
  return digest;
}

std::string hidden_prefix(const TriggerContext& context) {
  return fmt::format("{}taken-{}-", own_file_prefix, short_digest(context.name()));
}

void put_back(const fs::path& hidden, const fs::path& path) {
  const std::string name = path.filename();
  int number = 1;
  while (!rename_if_free(hidden, path.parent_path() / numbered_name(name, number))) ++number;
}

/// True if the file with this stamp now has the hidden name.
bool hide(const fs::path& path, const std::string& stamp, const fs::path& hidden) {
  if (const std::optional<Stamp> found = Stamp::of(path); found && found->text() == stamp) {
    if (::rename(path.c_str(), hidden.c_str()) != 0 && errno != ENOENT) throw_errno("remove", path);
  }
  const std::optional<Stamp> moved = Stamp::of(hidden);
  if (moved && !moved->has_content_of(stamp)) put_back(hidden, path);
  return moved && moved->has_content_of(stamp);
}

}  // namespace

Removal remove_taken(TriggerContext& context, Ledger& ledger, const std::vector<std::string>& paths) {
  const std::string prefix = hidden_prefix(context);
  Removal removal;
  // By folder: each path, and its hidden one.
  std::map<fs::path, std::vector<std::pair<std::string, fs::path>>> hidden;
  for (const std::string& path : paths) {
    if (!ledger.owing().contains(path)) continue;
    const std::string stamp = ledger.taken(path)->stamp;
    const fs::path folder = fs::path(path).parent_path();
    const fs::path name = folder / (prefix + short_digest(std::string(path).append(stamp)));
    try {
      if (hide(path, stamp, name)) {
        hidden[folder].emplace_back(path, name);
      } else if (const std::optional<Stamp> other = Stamp::of(path)) {
        if (!other->has_inode_of(stamp)) ledger.forget(path);
        removal.changed.push_back(path);
      }
    } catch (const std::system_error& error) {
      removal.error = error.what();
    }
  }
  for (const auto& [folder, files] : hidden) {
    // Or a power cut could bring back a file that is no longer known.
    sync_folder(folder);
    for (const auto& [path, name] : files) ledger.forget(path);
  }
  ledger.save();
  for (const auto& [folder, files] : hidden) {
    for (const auto& [path, name] : files) ::unlink(name.c_str());
  }
  return removal;
}

void sweep_removed(TriggerContext& context, const Ledger& ledger, const std::string& path) {
  if (context.is_simulation() || !ledger.owing().empty()) return;
  if (fs::path(path).filename().native().starts_with(hidden_prefix(context))) ::unlink(path.c_str());
}

}  // namespace sluice::runtime::triggers
