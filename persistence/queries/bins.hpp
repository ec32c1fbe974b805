// Reads the rows that the tally has counted, kind by kind.
#pragma once

#include <set>

#include "persistence/queries/collection.hpp"
#include "persistence/queries/shelves.hpp"

namespace sluice::persistence {

/// The rows of one kind, or of several that share a place on a shelf.
struct Bin {
  engine::Key definition = 0;
  std::string activity, awaits;
  int traits = 0;
  std::int64_t rows = 0;
  /// If set, a better place to find them than the usual one.
  const Shelf* shelf = nullptr;

  Kind kind() const { return {definition, activity, awaits, traits}; }
};

bool is_on_definitions(std::string_view filter);

/// The root of the first running instance of these definitions, before which they have no token. Nothing if any of
/// their instances was called, since those are not in the order of their roots.
std::optional<engine::Key> first_root(Connection& connection, const std::set<engine::Key>& definitions,
                                      bool is_descending);

/// What the tally has of a collection, for criteria that it can answer.
std::vector<Bin> bins_of(Connection& connection, const Collection& collection, const Criteria& tallied);

/// For each bin, the one value of "SELECT value FROM shelf WHERE ... tail", in which {6} is `number`, as text. It is
/// empty where that gives no row. Any number of bins take only a few statements.
std::vector<std::string> ask_each(Connection& connection, Selection& selection, const Shelf& shelf,
                                  const std::vector<const Bin*>& bins, std::string_view value, std::string_view tail,
                                  std::int64_t number);

/// The page that ends with row number `depth`. Nothing if a bin is on no shelf in this order.
std::optional<std::vector<engine::Ref>> merge_bins(Connection& connection, Selection& selection,
                                                   const Shelving& shelving, const std::vector<Bin>& bins,
                                                   std::string_view sort, const Criteria& criteria, std::int64_t depth);

}  // namespace sluice::persistence
