#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/state/changes.hpp"
#include "persistence/catalog.hpp"
#include "persistence/queries/variable_condition.hpp"

namespace sluice::persistence {

/// The indexes that users ask for, by which running and finished instances are found from the value of a variable of
/// their own. An entry is a hash and may be out of date, so it only says which instances are worth reading.
class VariableLookup {
 public:
  /// The numbers are stored. From `clearing` on, it has been dropped.
  enum class State : std::uint8_t { filling, ready, clearing, gone };
  struct Index {
    std::int64_t id = 0;
    std::string name;
    State state = State::filling;
    engine::Key reached = 0;
  };
  static constexpr std::size_t most_indexes = 20;

  VariableLookup(Database& database, Catalog& catalog) : database_(database), catalog_(catalog) {}

  /// Those that have not been dropped, by name.
  std::vector<Index> list();
  /// From its return on, every step keeps it up to date. Does nothing if there is one.
  void add(const std::string& name);
  /// False if there is none.
  bool drop(const std::string& name);

  /// One that has yet to be filled or cleared.
  std::optional<Index> unfinished();
  /// Does the next few hundred instances.
  void advance(const Index& index);

  /// Within a step's commit.
  static void note(Connection& connection, engine::Key root, const engine::Changes& changes);
  /// What follows "SELECT root" or "SELECT instance" to give all that may meet the condition. Empty without an index.
  static std::string candidates(Connection& connection, const VariableCondition& condition);

 private:
  std::vector<Index> select(std::string_view condition);
  void fill(const Index& index);
  void clear(const Index& index);

  Database& database_;
  Catalog& catalog_;
};

}  // namespace sluice::persistence
