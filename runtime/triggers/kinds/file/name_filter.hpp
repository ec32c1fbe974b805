#pragma once

#include <sluice/trigger_settings.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::runtime::triggers {

/// Chooses files by name. It passes over the names that programs give to unfinished files, unless a pattern itself
/// begins or ends that way.
class NameFilter {
 public:
  /// Shell patterns, separated by commas. Empty means all.
  explicit NameFilter(std::string_view patterns = {});

  bool matches(const std::string& name) const;
  static NameFilter read(const TriggerSettings& settings, std::string_view name);

 private:
  std::string whole_;
  std::vector<std::string> patterns_;
};

}  // namespace sluice::runtime::triggers
