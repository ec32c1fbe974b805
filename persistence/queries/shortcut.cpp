#include "persistence/queries/shortcut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "persistence/queries/collections.hpp"
#include "persistence/queries/shelves.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;
using NamedValue = std::pair<std::string, Value>;

/// Further into a list than this, to merge the kinds would cost more than it saves.
constexpr std::int64_t deepest = 20'000;

bool is_on_definitions(std::string_view filter) {
  return (filter.starts_with("processDefinition") && !filter.starts_with("processDefinitionEngine")) ||
         has_name("excludeProcessDefinitionKeys deploymentId deploymentIdIn", filter);
}

/// The criteria's filters, parted into those that the tally answers and the rest.
struct Parted {
  Parted(const Collection& collection, const Criteria& criteria) {
    for (const NamedValue& filter : criteria.filters) {
      const bool is_tallied = is_on_definitions(filter.first) || has_name(collection.shelving->filters, filter.first);
      (is_tallied ? tallied.filters : rest).push_back(filter);
    }
    if (rest.size() != 1) return;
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
};

/// The rows of one kind, or of several that share a place on a shelf.
struct Bin {
  Key definition = 0;
  std::string activity, awaits;
  int traits = 0;
  std::int64_t rows = 0;

  Kind kind() const { return {definition, activity, awaits, traits}; }
};

std::vector<Bin> bins_of(Connection& connection, const Collection& collection, const Criteria& tallied) {
  std::vector<Bin> bins;
  Selection(collection, tallied)
      .ask(connection,
           fmt::format("SELECT t.definition, t.activity, t.awaits, t.traits & {}, CAST(sum(t.n) AS bigint) FROM {} t"
                       " WHERE {{0}} GROUP BY 1, 2, 3, 4 HAVING sum(t.n) > 0",
                       collection.shelving->traits, collection.shelving->tally),
           {}, [&](Row& row) { bins.push_back({row.integer(), row.text(), row.text(), row.small(), row.integer()}); });
  return bins;
}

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

/// Runs "SELECT columns FROM shelf WHERE ... tail", in which {6} is `number`.
void read_shelf(Connection& connection, Selection& selection, const Shelf& shelf, const Bin& bin,
                std::string_view columns, std::string_view tail, std::int64_t number,
                const Connection::Visitor& visit) {
  selection.ask(connection,
                fmt::format("SELECT {} FROM {} t{} WHERE {} {}", columns, shelf.table, connection.by_index(shelf.index),
                            shelf.condition, tail),
                {bin.definition, bin.activity, bin.awaits, (bin.traits & trait::job) - 1,
                 bin.kind().has(trait::job_has_failed), number},
                visit);
}

/// One statement's worth of bins.
struct Pass {
  Bin bin;
  std::set<Key> definitions;
};
using Passes = std::map<std::pair<const Shelf*, Kind>, Pass>;

std::optional<Passes> plan_passes(const Shelving& shelving, const std::vector<Bin>& bins, std::string_view sort) {
  Passes passes;
  for (const Bin& bin : bins) {
    Kind kind = bin.kind();
    const Shelf* shelf = shelving.shelf_of(kind, bin.rows, sort);
    if (shelf == nullptr) return std::nullopt;
    if (shelf->mixes_definitions) kind.definition = 0;
    if (shelf->condition.find("{2}") == std::string_view::npos) kind.activity = {};
    if (shelf->condition.find("{4}") == std::string_view::npos) kind.traits = 0;
    const auto [pass, is_new] = passes.try_emplace({shelf, kind}, Pass{bin});
    if (!is_new) pass->second.bin.rows += bin.rows;
    pass->second.definitions.insert(bin.definition);
  }
  return passes;
}

/// Reads the first `depth` rows of each pass, and merges them.
std::vector<Ref> find_page(Connection& connection, Selection& selection, const Passes& passes, std::string_view sort,
                           const Criteria& criteria, std::int64_t depth) {
  const std::string_view direction = criteria.order == Order::descending ? " DESC" : "";
  std::vector<std::tuple<std::int64_t, Key, Key, Key>> found;
  for (const auto& [place, pass] : passes) {
    const Shelf& shelf = *place.first;
    std::string tail;
    if (shelf.mixes_definitions) tail = fmt::format("AND t.definition IN ({}) ", fmt::join(pass.definitions, ", "));
    tail += sort.empty() ? "ORDER BY " : fmt::format("ORDER BY {}{}, ", sort, direction);
    if (shelf.key != "t.id") tail += fmt::format("{}{}, ", shelf.key, direction);
    tail += fmt::format("t.id{} LIMIT {{6}}", direction);
    // Once it has all that the tally knows of, it need not look further.
    read_shelf(connection, selection, shelf, pass.bin,
               fmt::format("{}, {}, t.id, t.root", sort.empty() ? "0" : sort, shelf.key), tail,
               std::min(depth, pass.bin.rows),
               [&](Row& row) { found.push_back({row.integer(), row.integer(), row.integer(), row.integer()}); });
  }
  std::ranges::sort(found);
  if (criteria.order == Order::descending) std::ranges::reverse(found);
  std::vector<Ref> page;
  for (std::int64_t i = criteria.start; i < std::min(depth, std::ssize(found)); ++i) {
    page.push_back({std::get<3>(found[i]), std::get<2>(found[i])});
  }
  return page;
}

/// How many of these tokens have been where they are since `cut`. It counts whichever side seems the smaller.
std::int64_t count_older(Connection& connection, Selection& tallied, const Bin& bin, std::int64_t cut) {
  const auto ask = [&](std::string_view column, std::string_view tail, std::int64_t number) {
    std::int64_t answer = 0;
    read_shelf(connection, tallied, shelvings::tokens_by_age, bin, column, tail, number,
               [&](Row& row) { answer = row.integer(); });
    return answer;
  };
  const std::int64_t oldest = ask("t.since", "ORDER BY t.since LIMIT {6}", 1);
  if (oldest > cut) return 0;
  const std::int64_t newest = ask("t.since", "ORDER BY t.since DESC LIMIT {6}", 1);
  if (newest <= cut) return bin.rows;
  return cut - oldest < newest - cut ? ask("count(*)", "AND t.since <= {6}", cut)
                                     : bin.rows - ask("count(*)", "AND t.since > {6}", cut);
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
  std::vector<Key> definitions;
  bool may_have_twins = false;
  for (const auto& [definition, presence] : presence_at(connection, instances, activity)) {
    // The order of their ids is not that of their roots.
    if (presence.has_called) return std::nullopt;
    definitions.push_back(definition);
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
  connection.query(
      fmt::format("{} ORDER BY root{} LIMIT ?2 OFFSET ?3", roots, criteria.order == Order::descending ? " DESC" : ""),
      {activity, depth - criteria.start, criteria.start}, [&](Row& row) {
        const Key root = row.integer();
        shortcut.page->push_back({root, root});
      });
  return shortcut;
}

}  // namespace

bool has_shortcut(const Collection& collection, const Criteria& criteria) {
  if (collection.shelving == nullptr || !criteria.variables.empty()) return false;
  const Parted parted(collection, criteria);
  return parted.rest.empty() || parted.age != nullptr || parted.activity != nullptr;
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
    for (Bin& bin : bins) bin.rows = count_older(connection, tallied, bin, cut);
    std::erase_if(bins, [](const Bin& bin) { return bin.rows == 0; });
  }
  Shortcut shortcut{rows_in(bins)};
  const std::int64_t depth = depth_of(criteria, shortcut.total);
  const bool is_table_order = criteria.filters.empty() && sort.empty();
  if (depth == 0) shortcut.page.emplace();
  if (depth == 0 || depth > deepest || is_table_order) return shortcut;
  if (const auto passes = plan_passes(*collection.shelving, bins, sort)) {
    Selection selection(collection, criteria);
    shortcut.page = find_page(connection, selection, *passes, sort, criteria, depth);
  }
  return shortcut;
}

}  // namespace sluice::persistence
