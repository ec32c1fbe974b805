#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "runtime/triggers/durable_file.hpp"
#include "runtime/triggers/kinds/file/pace.hpp"

struct inotify_event;

namespace sluice::runtime::triggers {

/// What inotify tells of some folders. It hears nothing of what other machines do to a network file system.
class Notifications {
 public:
  struct Changes {
    /// True for a file that was deleted or moved away, though another may have its name by now.
    std::map<std::string, bool> files;
    /// Those that have come, gone or been given other permissions.
    std::set<std::string> folders;
    /// Anything else may have changed too.
    bool is_incomplete = false;
  };

  Notifications();

  /// False if the system's limits allow no more.
  bool watch(const std::string& folder);
  /// Ends the watches that have not been asked for again since the last call.
  void drop_stale_watches();
  /// Since the last call.
  Changes take();

  /// True if the file was seen being made or written, and has not been closed since. Setting its size or time by name
  /// looks the same, so this holds for ten minutes at most.
  bool is_unclosed(const std::string& path, bool is_empty) const;

 private:
  struct Watch {
    std::string folder;
    bool is_wanted = true;
  };
  struct Unclosed {
    Steady::time_point last;
    /// Making a link is also reported as making a file, and no close follows.
    bool was_written = false;
  };

  void note(const inotify_event& event, const char* name, Changes& changes);

  Descriptor inotify_;
  std::unordered_map<int, Watch> watches_;
  std::unordered_map<std::string, Unclosed> unclosed_;
};

}  // namespace sluice::runtime::triggers
