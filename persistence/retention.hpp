#pragma once

#include <optional>

#include "persistence/catalog.hpp"

namespace sluice::persistence {

/// Deletes the history of root instances that ended long ago, a small batch to a commit.
class Retention {
 public:
  Retention(Database& database, Catalog& catalog) : database_(database), catalog_(catalog) {}

  /// Makes the index that the next two need. Only a database with a retention time pays for it.
  void prepare();
  std::optional<Time> earliest_end();
  /// One batch of those that ended by `time`. False if none is left.
  bool erase_oldest(Time time);

  /// All that ended by `time`, in one pass that needs no index. `report` is told how many so far, which is returned.
  std::int64_t erase_all(Time time, const std::function<void(std::int64_t)>& report);
  std::int64_t count(Time time);

 private:
  std::vector<engine::Key> select(std::string_view tail, Connection::Params params);
  std::int64_t erase(const std::vector<engine::Key>& roots);
  /// Of the deleted deployments, those that no history needs any more.
  void purge_deployments();

  Database& database_;
  Catalog& catalog_;
};

}  // namespace sluice::persistence
