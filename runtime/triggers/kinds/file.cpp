// Starts a process for each new or changed file in some folders. See docs/triggers/file.md.
#include <optional>

#include "runtime/triggers/kinds/file/batch.hpp"
#include "runtime/triggers/kinds/file/removal.hpp"
#include "runtime/triggers/kinds/kinds.hpp"

namespace sluice::runtime::triggers {
namespace {

using namespace std::chrono_literals;

struct FileSettings {
  explicit FileSettings(const TriggerSettings& settings)
      : folders(settings), settle(settings.duration("settle", 2s)), content(content_setting(settings)) {
    if (settings.flag("deletefile") && !settings.has("content")) {
      settings.error("deletefile",
                     "the process could not read a deleted file: set <content> to text or bytes, or to none if it "
                     "needs only the name");
    }
  }

  Folders folders;
  Duration settle;
  Content content;
};

/// What a trigger knows from its first poll until it rests.
class Collector {
 public:
  Collector(TriggerContext& context, const FileSettings& settings)
      : context_(context),
        settings_(settings),
        ledger_(context),
        watcher_(context, settings.folders, ledger_, settings.settle) {
    if (context.is_simulation()) return;
    for (const std::string& target : settings.folders.targets()) DurableFile::sweep(target);
  }

  /// Returns what it had to go on past, if anything.
  std::string poll(Duration time_to_wait) {
    if (context_.is_simulation()) {
      take(Steady::time_point::max());
      return watcher_.trouble();
    }
    retries_.run_if_due([&] {
      removal_error_.clear();
      remove({ledger_.owing().begin(), ledger_.owing().end()});
    });
    take({});
    // A long interval should not be added to a short settling time.
    const auto due = watcher_.last_due(Steady::now() + time_to_wait);
    if (due && context_.sleep_for(time_until(*due))) take({});
    return removal_error_.empty() ? watcher_.trouble() : removal_error_;
  }

 private:
  /// The files that are due by then, or by now.
  void take(Steady::time_point due_by) {
    watcher_.look();
    const std::vector<Arrival> arrivals = watcher_.take_due(std::max(due_by, Steady::now()));
    const std::stop_token stop = context_.stop_token();
    for (auto next = arrivals.begin(); next != arrivals.end() && !stop.stop_requested();) {
      Batch batch(context_, settings_.folders, ledger_, watcher_, settings_.content);
      while (next != arrivals.end() && !batch.is_full()) batch.add(*next++);
      try {
        batch.submit();
      } catch (const TriggerStopped&) {
        remove(batch.paths());
        throw;
      }
      remove(batch.paths());
    }
  }

  void remove(const std::vector<std::string>& paths) {
    if (context_.is_simulation() || ledger_.owing().empty()) return;
    const Removal removal = remove_taken(context_, ledger_, paths);
    for (const std::string& path : removal.changed) watcher_.examine(path);
    if (!removal.error.empty()) removal_error_ = removal.error;
  }

  TriggerContext& context_;
  const FileSettings& settings_;
  Ledger ledger_;
  Watcher watcher_;
  Pace retries_;
  std::string removal_error_;
};

class FileTrigger : public PollingTrigger {
 public:
  explicit FileTrigger(const TriggerSettings& settings) : PollingTrigger(settings, 1s), settings_(settings) {}

 private:
  void poll(TriggerContext& context) override {
    if (!collector_) collector_.emplace(context, settings_);
    report_trouble(collector_->poll(time_to_wait()));
  }
  void rest() override { collector_.reset(); }

  FileSettings settings_;
  std::optional<Collector> collector_;
};

}  // namespace

TriggerKind file_kind() {
  return trigger_kind<FileTrigger>(
      "file", {"rootdir", "dir", "filefilter", "recursive", "settle", "moveto", "deletefile", "content", "charset"});
}

}  // namespace sluice::runtime::triggers
