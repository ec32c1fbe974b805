#include "persistence/queries/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "persistence/queries/collection.hpp"
#include "persistence/queries/queries.hpp"
#include "persistence/queries/stored_events.hpp"

namespace sluice::persistence {
namespace {

using codec::EventHead;
using engine::Event;
using engine::Ref;

bool is_told(Event::Kind kind) {
  static const auto told = [] {
    std::array<bool, 256> kinds{};
    for (std::size_t each = 0; each < kinds.size(); ++each) {
      kinds.at(each) = !timeline_word(Event{.kind = static_cast<Event::Kind>(each)}).empty();
    }
    return kinds;
  }();
  return told.at(static_cast<std::size_t>(kind));
}

/// An instance's timeline as of one commit. Its entries are numbered from the oldest. A wait comes after the events of
/// the moment when it began.
class Timeline {
 public:
  Timeline(Connection& connection, Ref instance) : connection_(connection), instance_(instance) {
    connection.query(
        "SELECT since, activity, awaits FROM execution"
        " WHERE root = ?1 AND instance = ?2 AND awaits NOT IN ('children', 'standby') ORDER BY id",
        {instance.root, instance.key},
        [&](Row& row) { waits_.push_back({row.time(), "waiting", row.text(), "for " + row.text()}); });
    std::ranges::stable_sort(waits_, {}, &HistoryEvent::time);
    each_event(connection, instance.root, [&](const StoredEvent& event) {
      if (!has(event.head)) return;
      number_waits_before(event.time);
      revisions_.push_back(event.revision);
    });
    number_waits_before(Time::max());
  }

  std::int64_t size() const { return std::ssize(revisions_) + std::ssize(waits_); }

  std::vector<HistoryEvent> read(std::int64_t first, std::int64_t end) {
    std::vector<HistoryEvent> events;
    std::int64_t wait = waits_before(first);
    if (const std::int64_t last = end - waits_before(end); first - wait < last) add_events(events, first - wait, last);
    std::vector<HistoryEvent> entries;
    for (std::int64_t number = first, event = 0; number < end; ++number) {
      const bool is_wait = wait < std::ssize(waits_) && wait_numbers_.at(wait) == number;
      entries.push_back(is_wait ? waits_.at(wait++) : std::move(events.at(event++)));
    }
    return entries;
  }

 private:
  void number_waits_before(Time time) {
    while (wait_numbers_.size() < waits_.size() && waits_.at(wait_numbers_.size()).time < time) {
      wait_numbers_.push_back(std::ssize(revisions_) + std::ssize(wait_numbers_));
    }
  }

  std::int64_t waits_before(std::int64_t number) const {
    return std::ranges::lower_bound(wait_numbers_, number) - wait_numbers_.begin();
  }

  bool has(const EventHead& head) const { return head.instance == instance_.key && is_told(head.kind); }

  void add_events(std::vector<HistoryEvent>& entries, std::int64_t first, std::int64_t end) {
    const std::int64_t first_revision = revisions_.at(first);
    std::int64_t next = std::ranges::lower_bound(revisions_, first_revision) - revisions_.begin();
    const auto add = [&](const StoredEvent& stored) {
      if (!has(stored.head)) return;
      if (const std::int64_t number = next++; number < first || number >= end) return;
      Event event = stored.decode();
      entries.push_back(
          {event.time, std::string(timeline_word(event)), std::move(event.element), std::move(event.detail)});
    };
    each_event(connection_, instance_.root, add, first_revision, revisions_.at(end - 1));
  }

  Connection& connection_;
  Ref instance_;
  /// Of the step that each event is in.
  std::vector<std::int64_t> revisions_;
  /// Oldest first, and the number of each among the entries.
  std::vector<HistoryEvent> waits_;
  std::vector<std::int64_t> wait_numbers_;
};

}  // namespace

Page<HistoryEvent> timeline_of(Database& database, Ref instance, const Criteria& criteria) {
  check_criteria(criteria);
  if (!criteria.filters.empty() || !criteria.variables.empty()) {
    throw InvalidArgument(
        fmt::format("a timeline cannot be filtered by '{}'; it has no filters",
                    criteria.filters.empty() ? "variable" : printable(criteria.filters[0].first, 60)));
  }
  if (!criteria.sort.empty() && criteria.sort != "time")
    throw InvalidArgument("a timeline can be sorted only by 'time'");
  Page<HistoryEvent> page{.sort = "time"};
  const bool is_descending = criteria.order == Order::descending;
  database.snapshot([&](Connection& connection) {
    Timeline timeline(connection, instance);
    page.total = timeline.size();
    const std::int64_t start = std::min(criteria.start, page.total);
    const std::int64_t size = std::min(criteria.size.value_or(page.total), page.total - start);
    const std::int64_t first = is_descending ? page.total - start - size : start;
    page.records = timeline.read(first, first + size);
  });
  if (is_descending) std::ranges::reverse(page.records);
  return page;
}

std::vector<std::string> path_of(Database& database, Ref instance) {
  std::set<std::string, std::less<>> passed;
  database.snapshot([&](Connection& connection) {
    each_event(connection, instance.root, [&](const StoredEvent& event) {
      const EventHead& head = event.head;
      const bool is_passage = head.kind == Event::Kind::visit || head.kind == Event::Kind::flow;
      if (is_passage && head.instance == instance.key && !passed.contains(head.element)) passed.emplace(head.element);
    });
    connection.query(
        "SELECT DISTINCT activity FROM execution"
        " WHERE root = ?1 AND instance = ?2 AND id <> instance AND awaits <> 'standby'",
        {instance.root, instance.key}, [&](Row& row) { passed.insert(row.text()); });
  });
  return {passed.begin(), passed.end()};
}

std::vector<HistoryEvent> Queries::timeline(Ref instance) { return timeline_of(database_, instance, {}).records; }

std::vector<FailedAttempt> Queries::attempts(Ref job) {
  std::vector<FailedAttempt> found;
  database_.read([&](Connection& connection) {
    each_event(connection, job.root, [&](const StoredEvent& stored) {
      if (stored.head.kind != Event::Kind::failed) return;
      Event event = stored.decode();
      if (event.key == job.key) found.push_back({event.time, std::move(event.detail)});
    });
  });
  return found;
}

}  // namespace sluice::persistence
