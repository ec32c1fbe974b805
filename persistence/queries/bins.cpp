#include "persistence/queries/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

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

std::optional<Passes> plan_passes(const Shelving& shelving, const std::vector<Bin>& bins, std::string_view sort) {
  Passes passes;
  for (const Bin& bin : bins) {
    Kind kind = bin.kind();
    const Shelf* shelf = bin.shelf != nullptr && sort.empty() ? bin.shelf : shelving.shelf_of(kind, bin.rows, sort);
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

/// The first rows of several passes, merged.
class Merge {
 public:
  Merge(Connection& connection, Selection& selection, std::string_view sort, Order order, std::int64_t depth)
      : connection_(connection),
        selection_(selection),
        sort_(sort),
        is_descending_(order == Order::descending),
        depth_(depth) {}

  std::vector<Ref> page(const Passes& passes, std::int64_t start) {
    for (const auto& [place, pass] : passes) {
      if (pass.bin.kind().is_instance()) read(*place.first, pass, "");
    }
    // No token comes before the first of the instances.
    const std::string bound =
        found_.empty() ? ""
                       : fmt::format(" AND t.root {} {}", is_descending_ ? "<=" : ">=", std::get<3>(sorted().front()));
    for (const auto& [place, pass] : passes) {
      if (!pass.bin.kind().is_instance()) read(*place.first, pass, place.first->mixes_definitions ? bound : "");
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

  void read(Shelf shelf, const Pass& pass, const std::string& bound) {
    const std::string_view direction = is_descending_ ? " DESC" : "";
    // First, since it is the test that may fail a million times.
    const std::string among =
        shelf.mixes_definitions ? fmt::format("t.definition IN ({}) AND ", fmt::join(pass.definitions, ", ")) : "";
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
  const auto passes = plan_passes(shelving, bins, sort);
  if (!passes) return std::nullopt;
  return Merge(connection, selection, sort, criteria.order, depth).page(*passes, criteria.start);
}

}  // namespace sluice::persistence
