// A list that is filtered only by definition, activity and state takes its total from the tally. The tally also says
// which kinds of rows match, so the first few of each kind are all that must be read for the page.
#pragma once

#include <optional>
#include <vector>

#include "persistence/queries/collection.hpp"

namespace sluice::persistence {

struct Shortcut {
  /// It may be too high unless the criteria ask for a count.
  std::int64_t total = 0;
  /// The rows of the page, if they could be found this way too.
  std::optional<std::vector<engine::Ref>> page;
};

bool has_shortcut(const Collection& collection, const Criteria& criteria);
/// In a snapshot. `sort` is a column, or empty for the order of ids.
std::optional<Shortcut> take_shortcut(Connection& connection, const Collection& collection, const Criteria& criteria,
                                      std::string_view sort);

}  // namespace sluice::persistence
