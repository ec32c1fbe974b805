#include "persistence/queries/failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "persistence/queries/bins.hpp"
#include "persistence/queries/collections.hpp"

namespace sluice::persistence {

bool is_on_failures(const Criteria& criteria) {
  const auto is_covered = [](const auto& filter) {
    return is_on_definitions(filter.first) ||
           has_name("activityId elementId state withException exceptionMessage errorContains", filter.first);
  };
  return criteria.variables.empty() && std::ranges::all_of(criteria.filters, is_covered) &&
         std::ranges::contains(criteria.filters, std::pair<std::string, Value>("state", "dead"));
}

std::string failures_for(Connection& connection, const Criteria& criteria) {
  Criteria tallied{.filters = criteria.filters};
  const bool is_exact =
      std::erase_if(tallied.filters, [](const auto& filter) { return filter.first == "exceptionMessage"; }) > 0;
  std::erase_if(tallied.filters, [](const auto& filter) { return filter.first == "errorContains"; });
  // They are spelled out, since no planner moves a subquery into a view that groups. The list must not be empty.
  std::set<engine::Key> definitions{0};
  for (const Bin& bin : bins_of(connection, collections::jobs, tallied)) definitions.insert(bin.definition);
  return fmt::format("(SELECT definition, activity, {} AS error, 3 AS state, n FROM failure WHERE definition IN ({}))",
                     is_exact ? "error" : "shared_error", fmt::join(definitions, ", "));
}

}  // namespace sluice::persistence
