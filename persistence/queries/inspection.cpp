#include "persistence/queries/inspection.hpp"

#include <algorithm>
#include <optional>

#include "persistence/codec/state.hpp"

namespace sluice::persistence {
namespace {

using engine::Event;
using engine::Key;
using engine::Ref;

/// From the columns time and events.
void visit_events(Row& row, Key root, const std::function<void(Event&)>& visit) {
  const Time time = row.time();
  for (Event& event : codec::decode_events(root, time, row.bytes())) visit(event);
}

/// The variables of a token, or of an instance that has ended.
class StoredScope {
 public:
  StoredScope(Connection& connection, Catalog& catalog, Ref owner) : connection_(connection), scope_(owner) {
    bool is_running = false;
    connection.query("SELECT state FROM execution WHERE root = ?1 AND id = ?2", {owner.root, owner.key}, [&](Row& row) {
      const auto token = codec::decode_token(owner.root, row.bytes(),
                                             [&](Key key) -> const engine::Definition& { return catalog.get(key); });
      is_running = true;
      scope_.key = token->scope;
      small_ = std::move(token->variables);
      may_have_rows_ = token->has_variable_rows;
    });
    if (!is_running) read_last_step();
  }

  bool satisfies(const VariableCondition& condition) const {
    const std::string& name = condition.name();
    if (const auto found = small_.find(name); found != small_.end()) return condition.accepts(found->second);
    bool is_met = name.empty() && std::ranges::any_of(small_, [&](auto& one) { return condition.accepts(one.second); });
    if (is_met || !may_have_rows_) return is_met;
    const auto test = [&](Row& row) { is_met = is_met || condition.accepts(codec::decode_value(row.bytes())); };
    if (name.empty()) {
      connection_.query("SELECT value FROM variable WHERE root = ?1 AND scope = ?2", {scope_.root, scope_.key}, test);
    } else {
      connection_.query("SELECT value FROM variable WHERE root = ?1 AND scope = ?2 AND name = ?3",
                        {scope_.root, scope_.key, name}, test);
    }
    return is_met;
  }

 private:
  void read_last_step() {
    const auto keep = [&](Event& event) {
      if (event.kind == Event::Kind::variables && event.key == scope_.key) small_ = std::move(event.variables);
    };
    connection_.query(
        "SELECT time, events FROM history WHERE root = ?1 AND time = (SELECT end_time FROM instance WHERE id = ?2)",
        {scope_.root, scope_.key}, [&](Row& row) { visit_events(row, scope_.root, keep); });
  }

  Connection& connection_;
  Ref scope_;
  Variables small_;
  bool may_have_rows_ = true;
};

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
  each_event(connection, instance.root,
             [&](const Event& event) { is_found |= event.instance == instance.key && event.assignee == user; });
  return is_found;
}

}  // namespace

void each_event(Connection& connection, Key root, const std::function<void(Event&)>& visit) {
  connection.query("SELECT time, events FROM history WHERE root = ?1 ORDER BY revision", {root},
                   [&](Row& row) { visit_events(row, root, visit); });
}

bool Inspection::admits(Connection& connection, Catalog& catalog, Ref instance, Key record) const {
  std::optional<StoredScope> own;
  std::optional<StoredScope> shared;
  const auto is_met = [&](const VariableCondition& condition) {
    const Key owner = condition.is_local() ? record : instance.key;
    auto& scope = owner == instance.key ? shared : own;
    if (!scope) scope.emplace(connection, catalog, Ref{instance.root, owner});
    return scope->satisfies(condition);
  };
  return std::ranges::all_of(conditions, is_met) &&
         std::ranges::all_of(participants, [&](const auto& user) { return takes_part(connection, instance, user); });
}

}  // namespace sluice::persistence
