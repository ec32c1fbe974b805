#include "persistence/queries/inspection.hpp"

#include <algorithm>

#include "persistence/queries/scopes.hpp"
#include "persistence/queries/stored_events.hpp"

namespace sluice::persistence {
namespace {

using engine::Ref;

bool takes_part(Connection& connection, Ref instance, const std::string& user) {
  bool is_found = connection
                      .integer(
                          "SELECT 1 FROM instance WHERE id = ?2 AND start_user = ?3 UNION ALL"
                          " SELECT 1 FROM task t WHERE root = ?1 AND instance = ?2 AND (assignee = ?3 OR owner = ?3"
                          "  OR EXISTS (SELECT 1 FROM candidate c"
                          "   WHERE c.root = ?1 AND c.task = t.id AND c.is_group = 0 AND c.name = ?3))",
                          {instance.root, instance.key, user})
                      .has_value();
  if (is_found || user.empty()) return is_found;
  each_event(connection, instance.root, [&](const StoredEvent& event) {
    is_found = is_found || (event.head.instance == instance.key && event.decode().assignee == user);
  });
  return is_found;
}

}  // namespace

void Inspection::sift(Connection& connection, Catalog& catalog, std::vector<Match>& matches) const {
  const bool has_local = std::ranges::any_of(conditions, &VariableCondition::is_local);
  const bool has_shared = !std::ranges::all_of(conditions, &VariableCondition::is_local);
  std::vector<Ref> owners;
  for (const Match& match : matches) {
    if (has_local) owners.push_back({match.root, match.id});
    if (has_shared) owners.push_back({match.root, match.instance});
  }
  const StoredScopes scopes(connection, catalog, owners);
  std::erase_if(matches, [&](const Match& match) {
    const auto is_met = [&](const VariableCondition& condition) {
      return scopes.any(condition.is_local() ? match.id : match.instance, condition.name(),
                        [&](const Value& value) { return condition.accepts(value); });
    };
    const auto has_part = [&](const auto& user) { return takes_part(connection, {match.root, match.instance}, user); };
    return !std::ranges::all_of(conditions, is_met) || !std::ranges::all_of(participants, has_part);
  });
}

}  // namespace sluice::persistence
