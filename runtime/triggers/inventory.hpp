#pragma once

#include <map>
#include <set>

#include "persistence/trigger_store.hpp"
#include "runtime/triggers/loader.hpp"

namespace sluice::runtime {
class Core;
}

namespace sluice::runtime::triggers {

/// A trigger that this engine has, or a file that fails to give one.
struct Entry {
  persistence::TriggerRow::Description description;
  /// Null if no version of its file has loaded.
  std::shared_ptr<const Definition> definition;
};

/// The triggers that one engine has: from its program, its watched folders and the deployments, in that order of
/// precedence. Safe from any thread.
class Inventory {
 public:
  explicit Inventory(Core& core) : core_(core) {}

  const Loader& loader() const { return loader_; }
  void add_kind(TriggerKind kind);
  void add(std::shared_ptr<const Definition> definition);
  /// False if the program has added none of that name.
  bool remove(const std::string& name);
  void watch(const std::filesystem::path& folder);

  /// By name, after reading what has changed.
  std::map<std::string, Entry> refresh();
  /// True if this engine would have a trigger of that origin, were there still one.
  bool covers(const std::string& origin);
  /// The definition behind a row, even if another engine installed it. Throws if that is out of reach.
  std::shared_ptr<const Definition> definition_of(const persistence::TriggerRow& row);

 private:
  struct File {
    /// Changes when the file does.
    std::string signature;
    /// The last that loaded.
    std::shared_ptr<const Definition> definition;
    std::string error;
    /// What it is listed as if it has no name of its own.
    std::string short_name;
    /// Where it was reached when it last loaded, in an earlier run of the program.
    std::string former_address;
    /// Of two files with one name, the one that has had it longer keeps it.
    std::int64_t rank = 0;
    std::chrono::steady_clock::time_point last_seen;
  };
  void update(File& file, const Loaded& loaded);
  /// Of a file that is seen for the first time.
  void recall(File& file, const std::string& origin, const std::vector<persistence::TriggerRow>& rows);
  void scan(const std::filesystem::path& folder);
  void read_deployments();

  Core& core_;
  Loader loader_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Definition>> installed_;
  /// With the error of its last scan.
  std::map<std::filesystem::path, std::string> folders_;
  /// These two are by origin.
  std::map<std::string, File> watched_, deployed_;
  std::optional<std::uint64_t> catalog_stamp_;
  std::int64_t last_rank_ = 0;
};

}  // namespace sluice::runtime::triggers
