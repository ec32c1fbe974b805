#include "runtime/triggers/kinds/file/batch.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

/// Each may hold a descriptor.
constexpr std::int64_t max_items = 128;
constexpr std::chrono::seconds retry_pause(2);

void copy_attributes(const Descriptor& from, const Stamp& stamp, const DurableFile& to) {
  struct stat status{};
  if (::fstat(from.get(), &status) != 0) return;
  // As with mv, a copy that cannot have the same owner or group is still good.
  [[maybe_unused]] const bool is_owned = ::fchown(to.descriptor(), status.st_uid, status.st_gid) == 0 ||
                                         ::fchown(to.descriptor(), static_cast<uid_t>(-1), status.st_gid) == 0;
  ::fchmod(to.descriptor(), (status.st_mode & ACCESSPERMS) | S_IRUSR);
  set_modified(to, stamp.modified);
}

/// Where the process finds the file, unless that name is taken.
fs::path place_of(const Arrival& arrival) {
  if (arrival.rule->move_to.empty()) return as_text(arrival.path);
  const std::string name = fs::path(arrival.path).filename();
  return fs::path(as_text(arrival.rule->target_of(arrival.path))) / (is_utf8(name) ? name : safe_file_name(name));
}

}  // namespace

Batch::Batch(TriggerContext& context, const Folders& folders, Ledger& ledger, Watcher& watcher, Content content)
    : context_(context),
      folders_(folders),
      ledger_(ledger),
      watcher_(watcher),
      content_(std::move(content)),
      most_items_(std::min(context.submitter().await_room(), max_items)) {}

bool Batch::is_full() const { return std::ssize(items_) >= most_items_ || bytes_ >= Reading::max_content_bytes; }

void Batch::add(const Arrival& arrival) {
  paths_.push_back(arrival.path);
  try {
    read(arrival);
  } catch (const std::system_error& error) {
    retry_later(arrival, error);
  }
}

void Batch::read(const Arrival& arrival) {
  if (Stamp::of(arrival.path) != arrival.stamp) return watcher_.examine(arrival.path);
  if (!arrival.rule->removes() && !is_utf8(arrival.path)) {
    items_.push_back({.arrival = arrival, .problem = "its path is not UTF-8, so no variable can name it"});
    return;
  }
  const Descriptor file = open_to_read(arrival.path);
  if (!file && (errno == EACCES || errno == EPERM)) {
    items_.push_back({.arrival = arrival, .problem = "it cannot be read: Permission denied"});
    return;
  }
  if (!file && (errno == ENOENT || errno == ELOOP)) return;
  // EWOULDBLOCK is for another's write lease, such as Samba's.
  if (!file && errno != EWOULDBLOCK) throw_errno("read", arrival.path);
  if (!file || watcher_.is_being_written(arrival, file)) return watcher_.give_back(arrival);

  Item item{.arrival = arrival, .place = place_of(arrival)};
  if (!arrival.rule->move_to.empty() && !context_.is_simulation()) {
    // Private, until it is given the mode of the original.
    item.copy = std::make_unique<DurableFile>(item.place.parent_path(), S_IRUSR | S_IWUSR);
  }
  item.reading = Reading(content_, item.copy.get());
  item.reading.add_file(file, arrival.path, context_.stop_token());
  if (context_.stop_token().stop_requested()) return;
  if (Stamp::of(file.get()) != arrival.stamp) return watcher_.examine(arrival.path);
  if (ledger_.restamp(arrival.path, item.reading.digest(), arrival.stamp.text())) return;

  item.problem = item.reading.problem();
  if (!item.problem.empty()) item.copy.reset();
  if (item.copy) {
    copy_attributes(file, arrival.stamp, *item.copy);
    // With every copy on its way to the disk, one commit of the file system's journal serves them all.
    ::sync_file_range(item.copy->descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
  bytes_ += item.reading.size();
  items_.push_back(std::move(item));
}

void Batch::place_copies() {
  const auto for_each_copy = [&](auto step) {
    std::erase_if(items_, [&](Item& item) {
      try {
        if (item.copy) step(item);
        return false;
      } catch (const std::system_error& error) {
        retry_later(item.arrival, error);
        return true;
      }
    });
  };
  for_each_copy([](Item& item) { item.copy->sync(); });
  for_each_copy([&](Item& item) {
    item.place =
        place_copy(*item.copy, item.place.filename(), item.reading, item.arrival.stamp.changed, ledger_.opened);
  });
  std::set<fs::path> synced;
  for_each_copy([&](Item& item) {
    if (!synced.contains(item.copy->folder())) sync_folder(item.copy->folder());
    synced.insert(item.copy->folder());
  });
}

void Batch::submit() {
  place_copies();
  const Time now = context_.now();
  std::vector<TriggerRecord> records;
  records.reserve(items_.size());
  for (Item& item : items_) {
    TriggerRecord& record = records.emplace_back(record_of(item, now));
    record.label = as_text(fs::path(item.arrival.path).lexically_relative(folders_.root()));
  }
  items_.clear();
  ledger_.submit(std::move(records));
}

TriggerRecord Batch::record_of(Item& item, Time now) {
  const auto& [path, rule, stamp, due, error] = item.arrival;
  if (!item.problem.empty()) return ledger_.unread_record(path, stamp.text(), item.problem);
  TriggerRecord record = ledger_.record(path, {item.reading.digest(), stamp.text(), rule->removes()});
  record.variables = file_variables(item.place, stamp.size, Time(std::chrono::floor<Duration>(stamp.modified)), now);
  record.variables.insert(rule->variables.begin(), rule->variables.end());
  item.reading.give_content(record.variables);
  return record;
}

void Batch::retry_later(Arrival arrival, const std::exception& error) {
  arrival.due = Steady::now() + retry_pause;
  arrival.error = error.what();
  watcher_.give_back(std::move(arrival));
}

}  // namespace sluice::runtime::triggers
