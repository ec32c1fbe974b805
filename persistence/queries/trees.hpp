#pragma once

#include <algorithm>
#include <map>

#include "persistence/codec/state.hpp"
#include "persistence/queries/inspection.hpp"
#include "persistence/queries/lists.hpp"
#include "persistence/queries/stored_events.hpp"

namespace sluice::persistence {

/// Some chosen instances, whose trees are read together, since each statement may be a round trip.
class Trees {
 public:
  using Key = engine::Key;

  Trees(Connection& connection, Catalog& catalog) : connection_(connection), catalog_(catalog) {}

  /// In the order of their roots.
  void add(const Match& instance) {
    if (roots_.empty() || roots_.back() != instance.root) roots_.push_back(instance.root);
    instances_.emplace(instance.id, instance);
  }
  /// True if it has enough, and all of its last root.
  bool is_full_before(Key root) const { return roots_.size() >= 100 && roots_.back() != root; }
  void clear() {
    roots_.clear();
    instances_.clear();
  }

  // These visit only what belongs to a chosen instance.

  void each_event(std::initializer_list<engine::Event::Kind> kinds,
                  const std::function<void(const Match&, engine::Event&)>& visit) const {
    persistence::each_event(connection_, roots_, [&](const StoredEvent& stored) {
      const Match* instance = std::ranges::contains(kinds, stored.head.kind) ? find(stored.head.instance) : nullptr;
      if (instance == nullptr) return;
      engine::Event event = stored.decode();
      visit(*instance, event);
    });
  }

  void each_token(const std::function<void(const Match&, engine::Token&)>& visit) const {
    const auto definition = [&](Key key) -> const engine::Definition& { return catalog_.get(key); };
    select("instance, state FROM execution", [&](Row& row) {
      const Match* instance = find(row.integer());
      if (instance != nullptr) visit(*instance, *codec::decode_token(instance->root, row.bytes(), definition));
    });
  }

  /// A root at a time, since they can be of many megabytes.
  void each_large_variable(const std::function<void(const Match&, Key scope, const std::string&, Value)>& visit) const {
    select("DISTINCT root FROM variable", [&](Row& root) {
      connection_.query("SELECT instance, scope, name, value FROM variable WHERE root = ?1", {root.integer()},
                        [&](Row& row) {
                          const Match* instance = find(row.integer());
                          const Key scope = row.integer();
                          const std::string name = row.text();
                          if (instance != nullptr) visit(*instance, scope, name, codec::decode_value(row.bytes()));
                        });
    });
  }

 private:
  const Match* find(Key instance) const {
    const auto found = instances_.find(instance);
    return found != instances_.end() ? &found->second : nullptr;
  }

  void select(std::string_view what, const Connection::Visitor& visit) const {
    if (roots_.empty()) return;
    connection_.query(fmt::format("SELECT {} WHERE root IN {}", what, lists::integers_in("?1")), {lists::of(roots_)},
                      visit);
  }

  Connection& connection_;
  Catalog& catalog_;
  std::vector<Key> roots_;
  std::map<Key, Match> instances_;
};

}  // namespace sluice::persistence
