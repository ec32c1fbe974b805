#include "persistence/queries/scopes.hpp"

#include <algorithm>

#include "persistence/codec/state.hpp"
#include "persistence/queries/lists.hpp"

namespace sluice::persistence {

using engine::Key;
using engine::Ref;

StoredScopes::StoredScopes(Connection& connection, Catalog& catalog, const std::vector<Ref>& owners)
    : connection_(connection) {
  if (owners.empty()) return;
  connection.query(
      "SELECT e.root, e.state FROM json_each(?1) j CROSS JOIN execution e"
      " WHERE e.root = j.value ->> 0 AND e.id = j.value ->> 1",
      {lists::of(owners)}, [&](Row& row) {
        const Key root = row.integer();
        const auto token = codec::decode_token(root, row.bytes(),
                                               [&](Key key) -> const engine::Definition& { return catalog.get(key); });
        scopes_[token->key] = {{root, token->scope}, std::move(token->variables), token->has_variable_rows};
      });
  std::vector<Ref> ended;
  for (const Ref& owner : owners) {
    if (scopes_.try_emplace(owner.key, Scope{owner}).second) ended.push_back(owner);
  }
  if (!ended.empty()) read_ended(ended);
}

void StoredScopes::read_ended(const std::vector<Ref>& instances) {
  connection_.query(
      "SELECT i.id, (SELECT 1 FROM variable WHERE root = i.root AND scope = i.id LIMIT 1), h.time, h.events"
      " FROM json_each(?1) j CROSS JOIN instance i CROSS JOIN history h"
      " WHERE i.id = j.value ->> 1 AND h.root = i.root AND h.time = i.end_time",
      {lists::of(instances)}, [&](Row& row) {
        Scope& scope = scopes_.at(row.integer());
        scope.has_rows = row.flag();
        const Time time = row.time();
        for (engine::Event& event : codec::decode_events(scope.ref.root, time, row.bytes())) {
          if (event.kind == engine::Event::Kind::variables && event.key == scope.ref.key) {
            scope.small = std::move(event.variables);
          }
        }
      });
}

bool StoredScopes::any(Key owner, const std::string& name, const std::function<bool(const Value&)>& test) const {
  const auto& [ref, small, has_rows] = scopes_.at(owner);
  if (const auto found = small.find(name); found != small.end()) return test(found->second);
  bool is_met = name.empty() && std::ranges::any_of(small, [&](const auto& one) { return test(one.second); });
  if (is_met || !has_rows) return is_met;
  const auto test_row = [&](Row& row) { is_met = is_met || test(codec::decode_value(row.bytes())); };
  if (name.empty()) {
    connection_.query("SELECT value FROM variable WHERE root = ?1 AND scope = ?2", {ref.root, ref.key}, test_row);
  } else {
    connection_.query("SELECT value FROM variable WHERE root = ?1 AND scope = ?2 AND name = ?3",
                      {ref.root, ref.key, name}, test_row);
  }
  return is_met;
}

}  // namespace sluice::persistence
