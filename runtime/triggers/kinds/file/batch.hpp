#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/triggers/kinds/file/reading.hpp"
#include "runtime/triggers/kinds/file/watcher.hpp"

namespace sluice::runtime::triggers {

/// Files that are read, copied to where they are moved, and then submitted together.
///
/// A move is a copy before the start and a removal after it. A rename could not come after the start, when the process
/// may already be looking for the file. With a hard link, the process and the sender would write to each other's file.
class Batch {
 public:
  Batch(TriggerContext& context, const Folders& folders, Ledger& ledger, Watcher& watcher, Content content);

  /// One that turns out not to be ready goes back to the watcher.
  void add(const Arrival& arrival);
  bool is_full() const;
  /// The paths of all that were added.
  const std::vector<std::string>& paths() const { return paths_; }
  void submit();

 private:
  struct Item {
    Arrival arrival;
    std::unique_ptr<DurableFile> copy;
    Reading reading{};
    std::string problem;
    /// Where the process finds it.
    std::filesystem::path place;
  };

  void read(const Arrival& arrival);
  void place_copies();
  TriggerRecord record_of(Item& item, Time now);
  void retry_later(Arrival arrival, const std::exception& error);

  TriggerContext& context_;
  const Folders& folders_;
  Ledger& ledger_;
  Watcher& watcher_;
  Content content_;
  std::int64_t most_items_;

  std::vector<Item> items_;
  std::vector<std::string> paths_;
  std::int64_t bytes_ = 0;
};

}  // namespace sluice::runtime::triggers
