#pragma once

#include <sluice/query.hpp>
#include <string>
#include <type_traits>

#include "persistence/database/database.hpp"
#include "persistence/queries/collection.hpp"

namespace sluice::persistence {

/// The page that a selection asks for. `read` makes a record of a row.
template <class Read>
auto read_page(Database& database, Selection selection, Read read) {
  Page<std::invoke_result_t<Read&, Row&>> page{.sort = std::string(selection.sort_name())};
  const auto usual = selection.needs_snapshot() ? &Database::snapshot : &Database::read;
  (database.*(selection.inspects() ? &Database::scan : usual))([&](Connection& connection) {
    page.total = selection.fetch(connection, [&](Row& row) { page.records.push_back(read(row)); });
  });
  return page;
}

}  // namespace sluice::persistence
