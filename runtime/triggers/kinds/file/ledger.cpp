#include "runtime/triggers/kinds/file/ledger.hpp"

#include <utility>

namespace sluice::runtime::triggers {
namespace {

/// Follows the path in the id of a file that could not be read. No file's path ends in a slash.
constexpr char unread_ending = '/';
/// A note is one of these two, and then the stamp.
constexpr char to_remove = 'r';
constexpr char to_keep = 'k';

std::string note_of(const Ledger::Entry& entry) { return (entry.owes_removal ? to_remove : to_keep) + entry.stamp; }

}  // namespace

Ledger::Ledger(TriggerContext& context) : context_(context) {
  for (auto& [id, mark] : context.kept_marks()) {
    // An edit may have made this trigger out of one of another kind.
    if (mark.note.empty()) continue;
    Entry entry{std::move(mark.version), mark.note.substr(1), mark.note.front() == to_remove};
    if (id.ends_with(unread_ending)) {
      unread_[id.substr(0, id.size() - 1)] = std::move(entry);
    } else {
      remember(id, std::move(entry));
    }
  }
}

const Ledger::Entry* Ledger::taken(const std::string& path) const {
  const auto found = taken_.find(path);
  return found == taken_.end() ? nullptr : &found->second;
}

bool Ledger::knows(const std::string& path, const std::string& stamp) {
  bool is_known = false;
  for (auto* entries : {&taken_, &unread_}) {
    if (const auto found = entries->find(path); found != entries->end()) {
      found->second.round = round_;
      is_known = is_known || found->second.stamp == stamp;
    }
  }
  return is_known;
}

std::vector<std::string> Ledger::unseen() const {
  std::vector<std::string> paths;
  for (const auto* entries : {&taken_, &unread_}) {
    for (const auto& [path, entry] : *entries) {
      if (entry.round != round_) paths.push_back(path);
    }
  }
  return paths;
}

TriggerRecord Ledger::record(const std::string& path, Entry entry) {
  forget_unread(path);
  TriggerRecord record{.id = path, .version = entry.digest, .note = note_of(entry), .is_kept = true};
  record.acknowledge = [this, path, entry = std::move(entry)] { remember(path, entry); };
  return record;
}

TriggerRecord Ledger::unread_record(const std::string& path, const std::string& stamp, std::string problem) {
  const Entry& entry = unread_[path] = {.stamp = stamp, .round = round_};
  return {.id = path + unread_ending,
          .version = stamp,
          .note = note_of(entry),
          .is_kept = true,
          .problem = std::move(problem)};
}

bool Ledger::restamp(const std::string& path, const std::string& digest, const std::string& stamp) {
  const auto found = taken_.find(path);
  if (found == taken_.end() || found->second.digest != digest) return false;
  found->second.stamp = stamp;
  unsaved_notes_.emplace_back(path, note_of(found->second));
  forget_unread(path);
  return true;
}

void Ledger::forget(const std::string& path) {
  if (taken_.erase(path) > 0) unsaved_forgotten_.push_back(path);
  forget_unread(path);
  owing_.erase(path);
}

void Ledger::save() {
  if (!unsaved_notes_.empty()) context_.amend(std::exchange(unsaved_notes_, {}));
  if (!unsaved_forgotten_.empty()) context_.forget(std::exchange(unsaved_forgotten_, {}));
}

void Ledger::submit(std::vector<TriggerRecord> records) {
  save();
  if (!records.empty()) context_.submitter().submit_all(std::move(records));
}

void Ledger::remember(const std::string& path, Entry entry) {
  if (entry.owes_removal) {
    owing_.insert(path);
  } else {
    owing_.erase(path);
  }
  entry.round = round_;
  taken_[path] = std::move(entry);
}

void Ledger::forget_unread(const std::string& path) {
  if (unread_.erase(path) > 0) unsaved_forgotten_.push_back(path + unread_ending);
}

}  // namespace sluice::runtime::triggers
