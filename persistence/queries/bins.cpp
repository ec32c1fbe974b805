#include "persistence/queries/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "persistence/queries/lists.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;

/// One statement's worth of bins.
struct Pass {
  Bin bin;
  std::set<Key> definitions;
};
using Passes = std::map<std::pair<const Shelf*, Kind>, Pass>;

std::optional<Passes> plan_passes(const Shelving& shelving, const std::vector<Bin>& bins, std::string_view sort,
                                  bool wants_some) {
  Passes passes;
  for (const Bin& bin : bins) {
    Kind kind = bin.kind();
    const Shelf* shelf = bin.shelf != nullptr && sort.empty() ? bin.shelf : shelving.shelf_of(kind, bin.rows, sort);
    if (shelf == nullptr) return std::nullopt;
    if (wants_some && shelf->unmixed != nullptr) shelf = shelf->unmixed;
    if (shelf->mixes_definitions) kind.definition = 0;
    if (!shelf->condition.contains("{2}")) kind.activity = {};
    if (!shelf->condition.contains("{4}")) kind.traits = 0;
    const auto [pass, is_new] = passes.try_emplace({shelf, kind}, Pass{bin});
    if (!is_new) pass->second.bin.rows += bin.rows;
    pass->second.definitions.insert(bin.definition);
  }
  return passes;
}

/// The first rows of several passes, merged.
class Merge {
 public:
  Merge(Connection& connection, Selection& selection, std::string_view sort, Order order, std::int64_t depth)
      : connection_(connection),
        selection_(selection),
        sort_(sort),
        is_descending_(order == Order::descending),
        depth_(depth) {}

  std::vector<Ref> page(const Passes& passes, std::int64_t start, bool wants_some) {
    for (const auto& [place, pass] : passes) {
      if (pass.bin.kind().is_instance()) read(*place.first, pass, 0);
    }
    // No token comes before the first of the instances.
    const Key first_instance = found_.empty() ? 0 : std::get<3>(sorted().front());
    for (const auto& [place, pass] : passes) {
      if (pass.bin.kind().is_instance()) continue;
      const Shelf& shelf = *place.first;
      Key from_root = shelf.mixes_definitions ? first_instance : 0;
      if (from_root == 0 && wants_some && shelf.mixes_definitions && shelf.table == "execution") {
        from_root = first_root(connection_, pass.definitions, is_descending_).value_or(0);
      }
      read(shelf, pass, from_root);
    }
    sorted();
    std::vector<Ref> refs;
    for (std::int64_t i = start; i < std::min(depth_, std::ssize(found_)); ++i) {
      refs.push_back({std::get<3>(found_[i]), std::get<2>(found_[i])});
    }
    return refs;
  }

 private:
  /// The value that it is sorted by, the shelf's key, its id and its root.
  using Entries = std::vector<std::tuple<std::int64_t, Key, Key, Key>>;

  const Entries& sorted() {
    std::ranges::sort(found_);
    if (is_descending_) std::ranges::reverse(found_);
    return found_;
  }

  void read(Shelf shelf, const Pass& pass, Key from_root) {
    const std::string_view direction = is_descending_ ? " DESC" : "";
    // First, since it is the test that may fail a million times.
    const std::string among =
        shelf.mixes_definitions ? fmt::format("t.definition IN ({}) AND ", fmt::join(pass.definitions, ", ")) : "";
    const std::string bound =
        from_root != 0 ? fmt::format(" AND t.root {} {}", is_descending_ ? "<=" : ">=", from_root) : "";
    const std::string condition = among + std::string(shelf.condition) + bound;
    shelf.condition = condition;
    std::string tail = sort_.empty() ? "ORDER BY " : fmt::format("ORDER BY {}{}, ", sort_, direction);
    if (shelf.key != "t.id") tail += fmt::format("{}{}, ", shelf.key, direction);
    tail += fmt::format("t.id{} LIMIT {{6}}", direction);
    // Once it has all that the tally knows of, it need not look further.
    read_shelf(connection_, selection_, shelf, pass.bin,
               fmt::format("{}, {}, t.id, t.root", sort_.empty() ? "0" : sort_, shelf.key), tail,
               std::min(depth_, pass.bin.rows),
               [&](Row& row) { found_.push_back({row.integer(), row.integer(), row.integer(), row.integer()}); });
  }

  Connection& connection_;
  Selection& selection_;
  std::string_view sort_;
  bool is_descending_;
  std::int64_t depth_;
  Entries found_;
};

}  // namespace

bool is_on_definitions(std::string_view filter) {
  return (filter.starts_with("processDefinition") && !filter.starts_with("processDefinitionEngine")) ||
         has_name("excludeProcessDefinitionKeys deploymentId deploymentIdIn", filter);
}

std::optional<Key> first_root(Connection& connection, const std::set<Key>& definitions, bool is_descending) {
  const std::string list = lists::of(std::vector(definitions.begin(), definitions.end()));
  const std::string listed = lists::integers_in("?1");
  const auto called = connection.integer("SELECT CAST(sum(n) AS bigint) FROM tally WHERE definition IN " + listed +
                                             " AND activity = '' AND awaits <> 'ended' AND traits & ?2 <> 0",
                                         {list, trait::called});
  if (called.value_or(0) != 0) return std::nullopt;
  return connection.integer(
      fmt::format("SELECT {}((SELECT id FROM instance{} WHERE definition > 0 AND end_time IS NULL AND definition = d.id"
                  " ORDER BY id{} LIMIT 1)) FROM definition d WHERE d.id IN {}",
                  is_descending ? "max" : "min", connection.by_index("instance_unfinished"),
                  is_descending ? " DESC" : "", listed),
      {list});
}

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

std::optional<std::vector<Ref>> merge_bins(Connection& connection, Selection& selection, const Shelving& shelving,
                                           const std::vector<Bin>& bins, std::string_view sort,
                                           const Criteria& criteria, std::int64_t depth) {
  const bool wants_some =
      std::ranges::any_of(criteria.filters, [](const auto& filter) { return is_on_definitions(filter.first); });
  const auto passes = plan_passes(shelving, bins, sort, wants_some);
  if (!passes) return std::nullopt;
  return Merge(connection, selection, sort, criteria.order, depth).page(*passes, criteria.start, wants_some);
}

}  // namespace sluice::persistence
