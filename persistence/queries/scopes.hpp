#pragma once

#include <unordered_map>
#include <vector>

#include "persistence/catalog.hpp"

namespace sluice::persistence {

/// The variables of some tokens, and of instances that have ended, read in a few statements for all of them. It holds
/// their small variables, and reads a large one only when it is asked for.
class StoredScopes {
 public:
  StoredScopes(Connection& connection, Catalog& catalog, const std::vector<engine::Ref>& owners);

  /// True if `test` is for the owner's variable of this name, or for any of its variables if the name is empty.
  bool any(engine::Key owner, const std::string& name, const std::function<bool(const Value&)>& test) const;

 private:
  struct Scope {
    engine::Ref ref;
    Variables small;
    bool has_rows = false;
  };

  void read_ended(const std::vector<engine::Ref>& instances);

  Connection& connection_;
  std::unordered_map<engine::Key, Scope> scopes_;
};

}  // namespace sluice::persistence
