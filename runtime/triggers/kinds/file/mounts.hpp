#pragma once

#include <set>
#include <sluice/trigger_kind.hpp>
#include <string>
#include <vector>

namespace sluice::runtime::triggers {

/// Where a trigger has seen file systems mounted. A folder that has been unmounted looks just like one whose files are
/// all gone, so this is kept in the checkpoint.
class Mounts {
 public:
  explicit Mounts(TriggerContext& context);

  /// Remembers the folder if it is a mount point.
  void note(const std::string& folder);
  /// Those where nothing is mounted now.
  std::vector<std::string> absent() const;
  void forget(const std::string& folder);

 private:
  void save();

  TriggerContext& context_;
  std::set<std::string> points_;
};

}  // namespace sluice::runtime::triggers
