#pragma once

#include <string>

#include "engine/state/instance.hpp"
#include "persistence/database/connection.hpp"

namespace sluice::persistence {

/// Writes a step's changes within the caller's transaction. The root's revision must already be one higher than the
/// stored one; if it is not, someone wrote without the lock, and this throws.
void write_changes(Connection& connection, engine::Instance& instance, Time now);

/// Removes all that is stored of these finished root instances and those they called. Returns how many were there.
std::int64_t erase_history(Connection& connection, const std::vector<engine::Key>& roots);

}  // namespace sluice::persistence
