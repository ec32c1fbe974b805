#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <sluice/trigger_kind.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace sluice::runtime::triggers {

/// The files that a trigger has taken or could not read, by path: its marks, held in memory. After any exception it is
/// out of step with them, and must be made anew.
class Ledger {
 public:
  struct Entry {
    std::string digest;
    /// Text that changes when the file may have. While it stays the same, the file is not read again.
    std::string stamp;
    /// Its start is stored, and it has yet to be removed from its source.
    bool owes_removal = false;
    /// The last round in which `knows` was asked about it.
    std::uint32_t round = 0;
  };

  explicit Ledger(TriggerContext& context);

  /// By the clock of files' times.
  const std::chrono::nanoseconds opened = std::chrono::system_clock::now().time_since_epoch();

  /// Of a file that was taken; null if there is none.
  const Entry* taken(const std::string& path) const;
  /// True if the file has been taken or set aside with this stamp.
  bool knows(const std::string& path, const std::string& stamp);
  /// The paths that owe their removal.
  const std::set<std::string>& owing() const { return owing_; }

  void begin_round() { ++round_; }
  /// The paths that `knows` has not been asked about in this round.
  std::vector<std::string> unseen() const;

  /// The file counts as taken once this record is stored.
  TriggerRecord record(const std::string& path, Entry entry);
  /// Sets the file aside. What was taken from that path before stays known.
  TriggerRecord unread_record(const std::string& path, const std::string& stamp, std::string problem);
  /// False, with nothing done, unless the file was taken with this digest.
  bool restamp(const std::string& path, const std::string& digest, const std::string& stamp);
  void forget(const std::string& path);

  /// Stores what `restamp` and `forget` have changed.
  void save();
  /// Saves, and then submits.
  void submit(std::vector<TriggerRecord> records);

 private:
  void remember(const std::string& path, Entry entry);
  void forget_unread(const std::string& path);

  TriggerContext& context_;
  std::unordered_map<std::string, Entry> taken_;
  std::unordered_map<std::string, Entry> unread_;
  std::set<std::string> owing_;
  std::uint32_t round_ = 0;

  std::vector<std::pair<std::string, std::string>> unsaved_notes_;
  std::vector<std::string> unsaved_forgotten_;
};

}  // namespace sluice::runtime::triggers
