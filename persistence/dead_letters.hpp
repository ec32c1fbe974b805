#pragma once

#include <sluice/query.hpp>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

struct DeadLetter {
  engine::Key root = 0;
  engine::Key job = 0;
  engine::Key token = 0;
};

/// In order of id, the first `most` dead letters after the job `after` that a query of jobs selects. The total counts
/// all after it.
Page<DeadLetter> find_dead_letters(Database& database, Criteria criteria, engine::Ref after,
                                   std::optional<std::int64_t> most);

}  // namespace sluice::persistence
