#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "persistence/database/connection.hpp"
#include "persistence/tally.hpp"

namespace sluice::persistence {

/// What the steps of one transaction have in common. Their counts are summed here and written once, at its end.
class Books {
 public:
  /// How far back the table `flow` goes.
  static constexpr std::chrono::days flow_kept{32};

  /// The texts of `kind` must outlive the transaction.
  void count(const Kind& kind, std::int64_t change) { tally_[kind] += change; }
  void note_start(Time now) { ++flow_[minute_of(now)].started; }
  void note_end(Time now) { ++flow_[minute_of(now)].finished; }

  struct Indexed {
    std::int64_t id;
    std::string name;
  };
  /// As last read. If another process has changed them since, the transaction starts over.
  const std::vector<Indexed>& indexed_variables(Connection& connection);

  void open();
  /// Throws StartOver, now or when the connection settles.
  void close(Connection& connection);

  static std::int64_t minute_of(Time time) {
    return std::chrono::duration_cast<std::chrono::minutes>(time.time_since_epoch()).count();
  }

 private:
  struct Flow {
    std::int64_t started = 0;
    std::int64_t finished = 0;
  };

  void sweep(Connection& connection, std::int64_t minute);

  std::map<Kind, std::int64_t> tally_;
  std::map<std::int64_t, Flow> flow_;
  std::int64_t swept_minute_ = 0;

  std::vector<Indexed> indexed_;
  /// How many indexes had been added or dropped when `indexed_` was read.
  std::optional<std::int64_t> index_changes_;
  bool relies_on_indexed_ = false;
};

}  // namespace sluice::persistence
