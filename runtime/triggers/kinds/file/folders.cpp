#include "runtime/triggers/kinds/file/folders.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

std::string normal(const fs::path& path) {
  std::string text = path.lexically_normal();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

/// Reads what the trigger and a `<dir>` both may say: one in elements, and the other, with `at`, in attributes.
void read_options(const TriggerSettings& settings, const std::string& at, FolderRule& rule) {
  if (settings.has(at + "filefilter")) rule.filter = NameFilter::read(settings, at + "filefilter");
  rule.is_recursive = settings.flag(at + "recursive", rule.is_recursive);
  if (settings.has(at + "moveto")) rule.move_to = normal(settings.path(at + "moveto"));
  if (rule.deletes && settings.has(at + "moveto")) {
    settings.error(at + "moveto", "a file cannot be both moved and deleted");
  }
}

}  // namespace

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

fs::path FolderRule::target_of(const fs::path& file) const {
  return normal(move_to / file.parent_path().lexically_relative(path));
}

Folders::Folders(const TriggerSettings& settings) {
  settings.required("rootdir");
  root_ = normal(settings.path("rootdir"));
  FolderRule top{.path = root_, .deletes = settings.flag("deletefile")};
  read_options(settings, "", top);
  if (!top.move_to.empty()) targets_.insert(top.move_to);
  for (const TriggerSettings& dir : settings.children("dir")) add(dir, top);
  if (rules_.empty()) rules_.push_back(top);

  std::ranges::stable_sort(rules_, std::greater(), [](const FolderRule& rule) { return rule.path.size(); });
  for (const FolderRule& rule : rules_) named_.insert(rule.path);
  for (const std::string& target : targets_) {
    if (!named_.contains(target)) continue;
    settings.error("moveto", fmt::format("files would be moved to '{}', which is itself watched", target));
  }
}

void Folders::add(const TriggerSettings& dir, const FolderRule& parent) {
  FolderRule rule = parent;
  rule.path = normal(fs::path(parent.path) / dir.required("@path"));
  if (!parent.move_to.empty() && is_within(rule.path, parent.path)) {
    rule.move_to = parent.target_of(fs::path(rule.path) / "file");
  }
  read_options(dir, "@", rule);
  if (!rule.move_to.empty()) targets_.insert(rule.move_to);
  for (auto& [name, value] : dir.variables()) rule.variables[name] = std::move(value);
  rules_.push_back(rule);
  for (const TriggerSettings& inner : dir.children("dir")) add(inner, rule);
}

/// Recursion leaves out hidden folders, and those that files are moved to.
bool Folders::reaches(const FolderRule& rule, const std::string& folder) const {
  if (folder == rule.path) return true;
  if (!rule.is_recursive || !is_within(folder, rule.path)) return false;
  const std::string_view below = std::string_view(folder).substr(rule.path == "/" ? 0 : rule.path.size());
  if (below.contains("/.") || below.ends_with("/lost+found")) return false;
  return std::ranges::none_of(
      targets_, [&](const std::string& target) { return is_within(folder, target) && is_within(target, rule.path); });
}

Folders::Rules Folders::rules_in(const std::string& folder) const {
  Rules rules;
  for (const FolderRule& rule : rules_) {
    if (reaches(rule, folder)) rules.push_back(&rule);
  }
  return rules;
}

const FolderRule* Folders::rule_for(const fs::path& file) const {
  return choose(rules_in(file.parent_path()), file.filename());
}

const FolderRule* Folders::choose(const Rules& rules, const std::string& name) {
  const auto found = std::ranges::find_if(rules, [&](const FolderRule* rule) { return rule->filter.matches(name); });
  return found == rules.end() ? nullptr : *found;
}

}  // namespace sluice::runtime::triggers
