#include "persistence/queries/shortcut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "persistence/queries/bins.hpp"
#include "persistence/queries/collections.hpp"
#include "persistence/queries/failures.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;
using NamedValue = std::pair<std::string, Value>;

/// Further into a list than this, to merge the kinds would cost more than it saves.
constexpr std::int64_t deepest = 20'000;

/// The criteria's filters, parted into those that the tally answers and the rest.
struct Parted {
  Parted(const Collection& collection, const Criteria& criteria) {
    for (const NamedValue& filter : criteria.filters) {
      const bool is_tallied = is_on_definitions(filter.first) || has_name(collection.shelving->filters, filter.first);
      (is_tallied ? tallied.filters : rest).push_back(filter);
    }
    if (rest.size() != 1) return;
    is_on_errors = collection.shelving == &shelvings::jobs && is_on_failures(criteria);
    if (collection.shelving == &shelvings::executions && rest[0].first == "sinceBefore") age = &rest[0].second;
    if (collection.shelving == &shelvings::instances && has_name("activityId activeActivityId", rest[0].first) &&
        std::ranges::all_of(tallied.filters, [](const NamedValue& filter) { return filter.first != "suspended"; })) {
      activity = &rest[0].second;
    }
  }
  Parted(const Parted&) = delete;
  Parted& operator=(const Parted&) = delete;

  Criteria tallied;
  std::vector<NamedValue> rest;
  /// Set if the rest is this one filter.
  const Value* age = nullptr;
  const Value* activity = nullptr;
  bool is_on_errors = false;
};

std::int64_t rows_in(const std::vector<Bin>& bins) {
  std::int64_t rows = 0;
  for (const Bin& bin : bins) rows += bin.rows;
  return rows;
}

/// How many rows there are up to the end of the page.
std::int64_t depth_of(const Criteria& criteria, std::int64_t total) {
  const std::int64_t size = std::min(criteria.size.value_or(total), total - criteria.start);
  return size > 0 ? criteria.start + size : 0;
}

/// Leaves each bin with the tokens that have been there since `cut`. In a large one it counts the side that seems
/// smaller.
void count_older(Connection& connection, Selection& tallied, std::vector<Bin>& bins, std::int64_t cut) {
  const auto ask = [&](const std::vector<const Bin*>& some, std::string_view value, std::string_view tail,
                       std::int64_t number) {
    return ask_each(connection, tallied, shelvings::all_tokens_by_age, some, value, tail, number) |
           std::views::transform([](const std::string& text) { return text.empty() ? 0 : std::stoll(text); }) |
           std::ranges::to<std::vector<std::int64_t>>();
  };
  std::vector<const Bin*> large;
  std::vector<const Bin*> by_older;
  std::vector<const Bin*> by_newer;
  for (const Bin& bin : bins) (bin.rows > few_rows ? large : by_older).push_back(&bin);
  const auto oldest = ask(large, "t.since", "ORDER BY t.since LIMIT {6}", 1);
  const auto newest = ask(large, "t.since", "ORDER BY t.since DESC LIMIT {6}", 1);
  for (const auto [bin, first, last] : std::views::zip(large, oldest, newest)) {
    (cut - first < last - cut ? by_older : by_newer).push_back(bin);
  }
  const auto older = ask(by_older, "count(*)", "AND t.since <= {6}", cut);
  const auto newer = ask(by_newer, "count(*)", "AND t.since > {6}", cut);
  for (const auto [bin, rows] : std::views::zip(by_older, older)) bins[bin - bins.data()].rows = rows;
  for (const auto [bin, rows] : std::views::zip(by_newer, newer)) bins[bin - bins.data()].rows -= rows;
}

/// Leaves each bin of dead letters with those whose error matches.
void count_by_error(Connection& connection, Selection& selection, const Criteria& criteria, std::vector<Bin>& bins,
                    bool is_exact) {
  std::map<std::tuple<Key, std::string, bool>, std::int64_t> matches;
  selection.ask(connection,
                "SELECT t.definition, t.activity, CASE WHEN t.error = '' THEN 0 ELSE 1 END, CAST(sum(t.n) AS bigint)"
                " FROM " +
                    failures_for(connection, criteria) + " t WHERE {0} GROUP BY 1, 2, 3",
                {}, [&](Row& row) {
                  std::int64_t& rows = matches[{row.integer(), row.text(), row.flag()}];
                  rows = row.integer();
                });
  for (Bin& bin : bins) {
    bin.rows = matches[{bin.definition, bin.activity, bin.kind().has(trait::job_has_failed)}];
    if (is_exact || bin.rows <= few_rows) bin.shelf = &shelvings::dead_letters;
  }
}

/// What the tally says of one definition's running instances and one activity.
struct Presence {
  std::int64_t tokens = 0;
  /// Active tokens less instances. Every instance has one, so without a surplus none has two.
  std::int64_t surplus = 0;
  bool has_called = false;
};

std::map<Key, Presence> presence_at(Connection& connection, const std::vector<Bin>& instances,
                                    const std::string& activity) {
  std::map<Key, Presence> found;
  for (const Bin& bin : instances) {
    if (bin.kind().is_running_instance()) found[bin.definition];
  }
  for (const Bin& bin : bins_of(connection, collections::executions, {})) {
    const auto entry = found.find(bin.definition);
    if (entry == found.end()) continue;
    Presence& presence = entry->second;
    if (bin.kind().is_instance()) {
      presence.surplus -= bin.rows;
      presence.has_called |= bin.kind().has(trait::called);
      continue;
    }
    if (bin.activity == activity) presence.tokens += bin.rows;
    if (bin.activity == activity || bin.kind().is_active()) presence.surplus += bin.rows;
  }
  std::erase_if(found, [](const auto& entry) { return entry.second.tokens == 0; });
  return found;
}

/// The tally counts tokens, of which an instance may have several at one activity.
std::optional<Shortcut> instances_at(Connection& connection, const std::vector<Bin>& instances,
                                     const std::string& activity, const Criteria& criteria, std::string_view sort) {
  Shortcut shortcut{.page = std::vector<Ref>()};
  std::set<Key> definitions;
  bool may_have_twins = false;
  for (const auto& [definition, presence] : presence_at(connection, instances, activity)) {
    // The order of their ids is not that of their roots.
    if (presence.has_called) return std::nullopt;
    definitions.insert(definition);
    shortcut.total += presence.tokens;
    may_have_twins |= presence.surplus != 0;
  }
  if (definitions.empty()) return shortcut;
  const std::string roots =
      fmt::format("SELECT DISTINCT root FROM execution{} WHERE activity = ?1 AND instance <> 0 AND definition IN ({})",
                  connection.by_index("execution_by_activity"), fmt::join(definitions, ", "));
  if (may_have_twins)
    shortcut.total = connection.integer("SELECT count(*) FROM (" + roots + ") roots", {activity}).value();
  const std::int64_t depth = depth_of(criteria, shortcut.total);
  if (depth == 0) return shortcut;
  if (!sort.empty()) return Shortcut{shortcut.total};
  const bool is_descending = criteria.order == Order::descending;
  connection.query(fmt::format("{} AND root {} ?4 ORDER BY root{} LIMIT ?2 OFFSET ?3", roots,
                               is_descending ? "<=" : ">=", is_descending ? " DESC" : ""),
                   {activity, depth - criteria.start, criteria.start,
                    first_root(connection, definitions, is_descending).value_or(is_descending ? INT64_MAX : 0)},
                   [&](Row& row) {
                     const Key root = row.integer();
                     shortcut.page->push_back({root, root});
                   });
  return shortcut;
}

}  // namespace

bool has_shortcut(const Collection& collection, const Criteria& criteria) {
  if (collection.shelving == nullptr || !criteria.variables.empty()) return false;
  const Parted parted(collection, criteria);
  return parted.rest.empty() || parted.age != nullptr || parted.activity != nullptr || parted.is_on_errors;
}

std::optional<Shortcut> take_shortcut(Connection& connection, const Collection& collection, const Criteria& criteria,
                                      std::string_view sort) {
  if (!has_shortcut(collection, criteria)) return std::nullopt;
  const Parted parted(collection, criteria);
  std::vector<Bin> bins = bins_of(connection, collection, parted.tallied);
  if (parted.activity != nullptr) return instances_at(connection, bins, parted.activity->to_string(), criteria, sort);
  if (parted.age != nullptr) {
    if (std::ranges::any_of(bins, [](const Bin& bin) { return bin.kind().is_instance(); })) return std::nullopt;
    const std::int64_t cut = parse_time(parted.age->to_string()).time_since_epoch().count();
    Selection tallied(collection, parted.tallied);
    // In the order of age, a page is found at once however many match.
    const bool needs_counts =
        criteria.count || sort != "t.since" || criteria.size.value_or(INT64_MAX) > deepest - criteria.start;
    if (needs_counts) count_older(connection, tallied, bins, cut);
  }
  Selection selection(collection, criteria);
  if (parted.is_on_errors) {
    count_by_error(connection, selection, criteria, bins, parted.rest[0].first == "exceptionMessage");
  }
  std::erase_if(bins, [](const Bin& bin) { return bin.rows == 0; });
  Shortcut shortcut{rows_in(bins)};
  const std::int64_t depth = depth_of(criteria, shortcut.total);
  // PostgreSQL would look for the first running instance among all those that have finished.
  const bool is_table_order =
      criteria.filters.empty() && sort.empty() && &collection != &collections::running_instances;
  if (depth == 0) shortcut.page.emplace();
  if (depth == 0 || depth > deepest || is_table_order) return shortcut;
  shortcut.page = merge_bins(connection, selection, *collection.shelving, bins, sort, criteria, depth);
  return shortcut;
}

}  // namespace sluice::persistence
