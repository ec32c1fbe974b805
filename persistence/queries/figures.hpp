// The sums that operators look at. None takes longer the more instances there are.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "persistence/database/connection.hpp"
#include "persistence/tally.hpp"

namespace sluice::persistence::figures {

/// Each kind of token that there is, with how many, of one definition or with zero of all.
void each_kind(Connection& connection, engine::Key definition,
               const std::function<void(const Kind&, std::int64_t)>& visit);

struct Flow {
  std::int64_t started = 0;
  std::int64_t finished = 0;
};
/// `count` periods in a row, of whole minutes.
std::vector<Flow> flow(Connection& connection, Time from, std::chrono::minutes each, std::int64_t count);

/// By activity, how long each completed visit took in the definition's latest few hundred instances. `running` is how
/// many of its instances are.
std::map<std::string, std::vector<Duration>> recent_visits(Connection& connection, engine::Key definition,
                                                           std::int64_t running);

}  // namespace sluice::persistence::figures
