// Removes files whose start is stored, and never a file that has taken the place of one.
//
// A file is first renamed to a hidden name and checked there. Then it is forgotten, and only then deleted. So after a
// crash at any point, it is clear whether a file under the old name is the one that was taken.
#pragma once

#include <string>
#include <vector>

#include "runtime/triggers/kinds/file/ledger.hpp"

namespace sluice::runtime::triggers {

struct Removal {
  /// These were left, because they have changed.
  std::vector<std::string> changed;
  /// The last failure, if any. Such a file still owes its removal.
  std::string error;
};

/// Passes over the paths that owe no removal.
Removal remove_taken(TriggerContext& context, Ledger& ledger, const std::vector<std::string>& paths);

/// Deletes `path` if it is a hidden file that this trigger has forgotten but, for a crash, not deleted.
void sweep_removed(TriggerContext& context, const Ledger& ledger, const std::string& path);

}  // namespace sluice::runtime::triggers
