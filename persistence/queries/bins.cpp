#include "persistence/queries/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <spanstream>
#include <tuple>

#include "persistence/queries/lists.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;

std::string select_from(Connection& connection, const Shelf& shelf, std::string_view columns, std::string_view tail) {
  return fmt::format("SELECT {} FROM {} t{} WHERE {} {}", columns, shelf.table, connection.by_index(shelf.index),
                     shelf.condition, tail);
}

/// Binds what a shelf's condition names, with `first` as {1} and `number` as {6}.
void ask_about(Connection& connection, Selection& selection, std::string_view sql, const Param& first, const Bin& bin,
               std::int64_t number, const Connection::Visitor& visit) {
  selection.ask(
      connection, sql,
      {first, bin.activity, bin.awaits, (bin.traits & trait::job) - 1, bin.kind().has(trait::job_has_failed), number},
      visit);
}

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

  std::vector<Ref> page(Passes passes, std::int64_t start, bool wants_some) {
    constexpr std::int64_t few_passes = 20;
    if (std::ssize(passes) > depth_ + few_passes) drop_latecomers(passes);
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

  std::string_view sort_value() const { return sort_.empty() ? "0" : sort_; }

  std::string order_and_limit(const Shelf& shelf) const {
    const std::string_view direction = is_descending_ ? " DESC" : "";
    std::string tail = sort_.empty() ? "ORDER BY " : fmt::format("ORDER BY {}{}, ", sort_, direction);
    if (shelf.key != "t.id") tail += fmt::format("{}{}, ", shelf.key, direction);
    return tail + fmt::format("t.id{} LIMIT {{6}}", direction);
  }

  /// A pass has nothing for the page if its first row comes after those of `depth_` others.
  void drop_latecomers(Passes& passes) {
    std::map<const Shelf*, std::vector<Passes::iterator>> by_shelf;
    for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
      if (!pass->first.first->mixes_definitions) by_shelf[pass->first.first].push_back(pass);
    }
    using FirstRow = std::array<std::int64_t, 3>;
    std::vector<std::pair<FirstRow, Passes::iterator>> ranked;
    for (const auto& [shelf, some] : by_shelf) {
      const auto bins = some | std::views::transform([](auto pass) -> const Bin* { return &pass->second.bin; });
      const auto rows =
          ask_each(connection_, selection_, *shelf, std::ranges::to<std::vector>(bins),
                   fmt::format("{} || ' ' || {} || ' ' || t.id", sort_value(), shelf->key), order_and_limit(*shelf), 1);
      for (const auto& [text, pass] : std::views::zip(rows, some)) {
        if (FirstRow row{}; std::ispanstream(text) >> row[0] >> row[1] >> row[2]) {
          ranked.emplace_back(row, pass);
        } else {
          passes.erase(pass);
        }
      }
    }
    std::ranges::sort(ranked, {}, [](const auto& each) { return each.first; });
    if (is_descending_) std::ranges::reverse(ranked);
    for (const auto& [row, pass] : ranked | std::views::drop(depth_)) passes.erase(pass);
  }

  void read(Shelf shelf, const Pass& pass, Key from_root) {
    // First, since it is the test that may fail a million times.
    const std::string among =
        shelf.mixes_definitions ? fmt::format("t.definition IN ({}) AND ", fmt::join(pass.definitions, ", ")) : "";
    const std::string bound =
        from_root != 0 ? fmt::format(" AND t.root {} {}", is_descending_ ? "<=" : ">=", from_root) : "";
    const std::string condition = among + std::string(shelf.condition) + bound;
    shelf.condition = condition;
    const std::string columns = fmt::format("{}, {}, t.id, t.root", sort_value(), shelf.key);
    // Once it has all that the tally knows of, it need not look further.
    ask_about(connection_, selection_, select_from(connection_, shelf, columns, order_and_limit(shelf)),
              pass.bin.definition, pass.bin, std::min(depth_, pass.bin.rows),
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

std::vector<std::string> ask_each(Connection& connection, Selection& selection, const Shelf& shelf,
                                  const std::vector<const Bin*>& bins, std::string_view value, std::string_view tail,
                                  std::int64_t number) {
  // The bins of one statement differ only in where they are. Each is a text: its place in `bins`, its definition and
  // its activity.
  std::map<std::pair<std::string_view, int>, Json::Array> alike;
  for (const auto& [place, bin] : std::views::enumerate(bins)) {
    alike[{bin->awaits, bin->traits}].emplace_back(
        fmt::format("{:010}{:019}{}", place, bin->definition, bin->activity));
  }
  const std::string one =
      fmt::format(fmt::runtime(select_from(connection, shelf, value, tail)), "{0}",
                  "CAST(substr(bin.value, 11, 19) AS bigint)", "substr(bin.value, 30)", "{3}", "{4}", "{5}", "{6}");
  const std::string sql =
      "SELECT CAST(substr(bin.value, 1, 10) AS bigint), CAST((" + one + ") AS text) FROM json_each({1}) bin";
  std::vector<std::string> values(bins.size());
  for (auto& [kind, list] : alike) {
    const Bin common{.awaits = std::string(kind.first), .traits = kind.second};
    ask_about(connection, selection, sql, Json(std::move(list)).dump(), common, number, [&](Row& row) {
      std::string& answer = values.at(row.integer());
      answer = row.text();
    });
  }
  return values;
}

std::optional<std::vector<Ref>> merge_bins(Connection& connection, Selection& selection, const Shelving& shelving,
                                           const std::vector<Bin>& bins, std::string_view sort,
                                           const Criteria& criteria, std::int64_t depth) {
  const bool wants_some =
      std::ranges::any_of(criteria.filters, [](const auto& filter) { return is_on_definitions(filter.first); });
  auto passes = plan_passes(shelving, bins, sort, wants_some);
  if (!passes) return std::nullopt;
  return Merge(connection, selection, sort, criteria.order, depth).page(std::move(*passes), criteria.start, wants_some);
}

}  // namespace sluice::persistence
