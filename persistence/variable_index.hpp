#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "persistence/state_reader.hpp"

namespace sluice::persistence {

/// Finds the instances in which a variable may have a value, for messages that name no instance or business key. Only
/// the names that such messages use are indexed, and only in processes that take messages.
class VariableIndex {
 public:
  VariableIndex(Database& database, StateReader& reader) : database_(database), reader_(reader) {}

  /// The hint of the one among these that the fewest instances and waiting messages share. The first use of a name
  /// reads all running instances.
  std::int64_t rarest(const std::string& message, const Variables& correlation);
  std::vector<std::string> names();

  // Within a commit.

  static void note(Connection& connection, engine::Ref instance, const std::string& name, std::int64_t hint);
  static void forget(Connection& connection, engine::Ref instance);

 private:
  void require(const std::string& name);
  void fill(const std::string& name);

  Database& database_;
  StateReader& reader_;
  std::mutex mutex_;
  std::set<std::string> indexed_;
};

}  // namespace sluice::persistence
