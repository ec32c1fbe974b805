#pragma once

#include <dirent.h>

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/triggers/kinds/file/folders.hpp"
#include "runtime/triggers/kinds/file/ledger.hpp"
#include "runtime/triggers/kinds/file/mounts.hpp"
#include "runtime/triggers/kinds/file/notifications.hpp"
#include "runtime/triggers/kinds/file/stamp.hpp"

namespace sluice::runtime::triggers {

/// A file whose stamp the ledger does not know.
struct Arrival {
  std::string path;
  const FolderRule* rule = nullptr;
  Stamp stamp;
  /// When it will have settled, or is to be tried again.
  Steady::time_point due;
  /// Why the last try failed.
  std::string error;
};

/// Finds the files that are new or may have changed, and has the ledger forget those that are gone.
class Watcher {
 public:
  Watcher(TriggerContext& context, const Folders& folders, Ledger& ledger, Duration settle);

  /// Reads the notifications, and scans everything if that is due. Throws if the root cannot be read.
  void look();
  /// At one file.
  void examine(const std::string& path);

  /// Hands over those that are due by then, the oldest first.
  std::vector<Arrival> take_due(Steady::time_point time);
  void give_back(Arrival arrival);
  /// The latest time that is still to come, up to `limit`, at which one falls due.
  std::optional<Steady::time_point> last_due(Steady::time_point limit) const;

  bool is_being_written(const Arrival& arrival, const Descriptor& file);
  /// What is wrong with a part of the source; empty if nothing is.
  std::string trouble() const;

 private:
  void scan_all();
  void scan_tree(const std::string& top);
  void scan_folder(const std::string& folder, std::vector<std::string>& inner);
  void scan_entries(DIR* entries, const std::string& folder, std::vector<std::string>& inner);
  void forget_the_gone();
  void judge_unmounted(const std::string& point, bool hides_files);
  void consider(const std::string& path, const FolderRule& rule, const Stamp& stamp);
  bool is_local(const std::string& path, const Stamp& stamp);
  void warn_once(const std::string& message);

  TriggerContext& context_;
  const Folders& folders_;
  Ledger& ledger_;
  Duration settle_;

  Notifications notifications_;
  Mounts mounts_;
  Pace scans_;
  std::unordered_map<std::string, Arrival> arrivals_;
  std::map<dev_t, bool> is_local_;
  std::set<std::string> warnings_;

  // As the last scan found them.
  std::vector<std::string> missing_;
  std::string trouble_;
};

}  // namespace sluice::runtime::triggers
