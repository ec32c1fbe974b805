#include "runtime/triggers/kinds/file/watcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "definitions/values/text.hpp"
#include "runtime/triggers/kinds/file/removal.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

std::string quote(const std::string& path) { return definitions::text::quote(path, 1000); }

bool is_folder(DIR* entries, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  struct stat status{};
  return ::fstatat(::dirfd(entries), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

struct CloseFolder {
  void operator()(DIR* entries) const { ::closedir(entries); }
};

}  // namespace

Watcher::Watcher(TriggerContext& context, const Folders& folders, Ledger& ledger, Duration settle)
    : context_(context), folders_(folders), ledger_(ledger), settle_(settle), mounts_(context) {}

void Watcher::look() {
  const Notifications::Changes changes = notifications_.take();
  if (changes.is_incomplete) scans_.hurry();
  for (const auto& [path, was_removed] : changes.files) {
    if (was_removed) {
      const std::optional<Stamp> stamp = Stamp::of(path);
      if (!stamp || !ledger_.knows(path, stamp->text())) ledger_.forget(path);
    }
    examine(path);
  }
  for (const std::string& folder : changes.folders) {
    if (folders_.named().contains(folder)) {
      scans_.hurry();
    } else if (!folders_.rules_in(folder).empty()) {
      scan_tree(folder);
    }
  }
  scans_.run_if_due([&] { scan_all(); });
  ledger_.save();
}

void Watcher::examine(const std::string& path) {
  const FolderRule* rule = folders_.rule_for(path);
  if (rule == nullptr) return;
  if (const std::optional<Stamp> stamp = Stamp::of(path)) {
    consider(path, *rule, *stamp);
  } else {
    arrivals_.erase(path);
  }
}

void Watcher::scan_all() {
  if (!Descriptor(::open(folders_.root().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC))) {
    throw_errno("read the folder", folders_.root());
  }
  missing_.clear();
  trouble_.clear();
  ledger_.begin_round();
  for (const std::string& folder : folders_.named()) {
    for (fs::path outer = folder; outer.has_relative_path(); outer = outer.parent_path()) mounts_.note(outer);
    scan_tree(folder);
  }
  if (context_.stop_token().stop_requested()) return;
  notifications_.drop_stale_watches();
  forget_the_gone();
}

void Watcher::scan_tree(const std::string& top) {
  const std::stop_token stop = context_.stop_token();
  for (std::vector folders{top}; !folders.empty() && !stop.stop_requested();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    try {
      scan_folder(folder, folders);
    } catch (const std::system_error& error) {
      trouble_ = error.what();
    }
  }
}

void Watcher::scan_folder(const std::string& folder, std::vector<std::string>& inner) {
  const bool is_named = folders_.named().contains(folder);
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | (is_named ? 0 : O_NOFOLLOW));
  if (descriptor < 0) {
    if (errno != ENOENT && errno != ENOTDIR) throw_errno("read the folder", folder);
    if (is_named) missing_.push_back(folder);
    return;
  }
  const std::unique_ptr<DIR, CloseFolder> entries(::fdopendir(descriptor));
  if (!entries) {
    const Descriptor unused(descriptor);
    throw_errno("read the folder", folder);
  }
  mounts_.note(folder);
  // The watch comes first, so that a file which the scan misses is reported.
  if (!context_.is_simulation() && !notifications_.watch(folder)) {
    warn_once("inotify's limits (fs.inotify.max_user_*) are used up, so some files are only found by the next scan");
  }
  scan_entries(entries.get(), folder, inner);
}

void Watcher::scan_entries(DIR* entries, const std::string& folder, std::vector<std::string>& inner) {
  const Folders::Rules rules = folders_.rules_in(folder);
  const std::string prefix = fs::path(folder) / "";
  std::string name;
  std::string path;
  errno = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
  for (const dirent* entry = nullptr; (entry = ::readdir(entries)) != nullptr; errno = 0) {
    name = entry->d_name;
    path.assign(prefix).append(name);
    if (is_folder(entries, *entry)) {
      if (!folders_.named().contains(path) && !folders_.rules_in(path).empty()) inner.push_back(path);
    } else if (const FolderRule* rule = Folders::choose(rules, name)) {
      const std::optional<Stamp> stamp = Stamp::of(entry->d_name, ::dirfd(entries));
      if (!stamp && (errno == EACCES || errno == ENOTCONN)) throw_errno("read the folder", folder);
      if (stamp) consider(path, *rule, *stamp);
    } else if (name.starts_with('.')) {
      sweep_removed(context_, ledger_, path);
    }
  }
  if (errno != 0) throw_errno("read the folder", folder);
}

void Watcher::forget_the_gone() {
  const std::vector<std::string> unmounted = mounts_.absent();
  // For each folder whose files are out of sight, whether any of them is known.
  std::map<std::string, bool> hides_files;
  for (const std::string& folder : unmounted) hides_files[folder] = false;
  for (const std::string& folder : missing_) hides_files[folder] = false;

  for (const std::string& path : ledger_.unseen()) {
    if (Stamp::of(path) || errno != ENOENT) continue;
    bool is_hidden = false;
    for (auto& [folder, hides] : hides_files) {
      if (is_within(path, folder)) is_hidden = hides = true;
    }
    if (!is_hidden) ledger_.forget(path);
  }
  for (const std::string& folder : missing_) trouble_ = fmt::format("the folder {} does not exist", quote(folder));
  for (const std::string& point : unmounted) judge_unmounted(point, hides_files[point]);
}

/// A former mount point that has files of its own is taken for a deliberate change.
void Watcher::judge_unmounted(const std::string& point, bool hides_files) {
  const auto overlaps = [&](const std::string& named) { return is_within(named, point) || is_within(point, named); };
  std::error_code ignored;
  if (std::ranges::any_of(folders_.named(), overlaps) && fs::is_empty(point, ignored)) {
    trouble_ = fmt::format("the folder {} is no longer mounted", quote(point));
  } else if (!hides_files) {
    mounts_.forget(point);
  }
}

void Watcher::consider(const std::string& path, const FolderRule& rule, const Stamp& stamp) {
  if (ledger_.knows(path, stamp.text())) return;
  Arrival& arrival = arrivals_[path];
  if (arrival.rule != nullptr && arrival.stamp == stamp) return;
  // Another machine's clock says nothing of how long a file has been at rest.
  std::chrono::nanoseconds at_rest{};
  if (is_local(path, stamp)) at_rest = std::chrono::system_clock::now().time_since_epoch() - stamp.changed;
  at_rest = std::clamp<std::chrono::nanoseconds>(at_rest, {}, settle_);
  arrival = {path, &rule, stamp, Steady::now() + settle_ - at_rest};
}

std::vector<Arrival> Watcher::take_due(Steady::time_point time) {
  std::vector<Arrival> due;
  for (auto entry = arrivals_.begin(); entry != arrivals_.end();) {
    if (entry->second.due <= time) {
      due.push_back(std::move(entry->second));
      entry = arrivals_.erase(entry);
    } else {
      ++entry;
    }
  }
  std::ranges::sort(due, {}, [](const Arrival& one) { return std::tie(one.stamp.modified, one.path); });
  return due;
}

void Watcher::give_back(Arrival arrival) {
  std::string path = arrival.path;
  arrivals_.emplace(std::move(path), std::move(arrival));
}

std::optional<Steady::time_point> Watcher::last_due(Steady::time_point limit) const {
  const Steady::time_point now = Steady::now();
  Steady::time_point last = now;
  for (const auto& [path, arrival] : arrivals_) {
    if (arrival.due <= limit && arrival.error.empty()) last = std::max(last, arrival.due);
  }
  return last > now ? std::optional(last) : std::nullopt;
}

bool Watcher::is_being_written(const Arrival& arrival, const Descriptor& file) {
  const std::optional<bool> answer = is_local(arrival.path, arrival.stamp) ? has_writer(file) : std::nullopt;
  return answer.value_or(notifications_.is_unclosed(arrival.path, arrival.stamp.size == 0));
}

std::string Watcher::trouble() const {
  const auto failed = std::ranges::find_if(arrivals_, [](const auto& entry) { return !entry.second.error.empty(); });
  return trouble_.empty() && failed != arrivals_.end() ? failed->second.error : trouble_;
}

bool Watcher::is_local(const std::string& path, const Stamp& stamp) {
  const auto [entry, is_new] = is_local_.try_emplace(stamp.device);
  if (is_new) entry->second = is_on_local_disk(fs::path(path).parent_path());
  return entry->second;
}

void Watcher::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) context_.log(LogLevel::warning, message);
}

}  // namespace sluice::runtime::triggers
