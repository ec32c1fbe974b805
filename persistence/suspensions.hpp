#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// Which definitions are suspended, and which changes to that have a date. A change needs the catalog's lock.
class Suspensions {
 public:
  explicit Suspensions(Database& database) : database_(database) {}

  /// Needs no query while the catalog's stamp stands.
  bool is_suspended(engine::Key definition);
  static void set(Connection& connection, engine::Key definition, bool is_suspended);
  std::vector<engine::Ref> running_instances(engine::Key definition, engine::Key after = 0);

  struct Plan {
    engine::Key key = 0;
    engine::Key definition = 0;
    Time due;
    bool suspends = false;
    bool with_instances = false;
  };
  static void add(Connection& connection, const Plan& plan);
  static void remove(Connection& connection, const Plan& plan);
  /// Hides its plans until then from a search of all definitions.
  static void put_off(Connection& connection, engine::Key definition, Time until);
  /// The earliest of this definition, or of any.
  std::optional<Plan> next_plan(engine::Key definition = 0);

 private:
  Database& database_;
  std::mutex mutex_;
  std::optional<std::uint64_t> stamp_;
  std::set<engine::Key> suspended_;
};

}  // namespace sluice::persistence
