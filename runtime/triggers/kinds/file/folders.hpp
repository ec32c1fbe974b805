// Which files a file trigger wants, as its settings say. Paths here are absolute, with no slash at the end.
#pragma once

#include <filesystem>
#include <set>
#include <sluice/trigger_settings.hpp>
#include <string>
#include <vector>

#include "runtime/triggers/kinds/file/name_filter.hpp"

namespace sluice::runtime::triggers {

/// True also if they are the same.
bool is_within(std::string_view path, std::string_view folder);

/// One `<dir>`, with what it inherits.
struct FolderRule {
  std::string path;
  NameFilter filter{};
  Variables variables;
  bool is_recursive = false;
  /// Where the files that are directly in `path` go. Empty if they are not moved.
  std::string move_to;
  bool deletes = false;

  bool removes() const { return deletes || !move_to.empty(); }
  /// The folder that one of its files is moved to.
  std::filesystem::path target_of(const std::filesystem::path& file) const;
};

class Folders {
 public:
  using Rules = std::vector<const FolderRule*>;

  explicit Folders(const TriggerSettings& settings);

  const std::string& root() const { return root_; }
  /// Those that the settings name.
  const std::set<std::string>& named() const { return named_; }
  const std::set<std::string>& targets() const { return targets_; }
  /// The rules for the files directly in a folder, the innermost first. With none, it is not watched.
  Rules rules_in(const std::string& folder) const;
  /// These two give null if the file is not wanted.
  const FolderRule* rule_for(const std::filesystem::path& file) const;
  static const FolderRule* choose(const Rules& rules, const std::string& name);

 private:
  void add(const TriggerSettings& dir, const FolderRule& parent);
  bool reaches(const FolderRule& rule, const std::string& folder) const;

  std::string root_;
  std::vector<FolderRule> rules_;
  std::set<std::string> named_;
  std::set<std::string> targets_;
};

}  // namespace sluice::runtime::triggers
