// Format 5.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* running = R"(
-- instance_running has all definitions in one order, where those of one may lie behind a million others.
CREATE INDEX instance_unfinished ON instance (definition, id) WHERE definition > 0 AND end_time IS NULL;
)";

}  // namespace sluice::persistence::migrations
