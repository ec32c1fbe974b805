// What happened to one instance. Steps are skimmed, and only the events that are asked for are decoded.
#pragma once

#include <sluice/query.hpp>
#include <sluice/records.hpp>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// Its events and its open waits, by time. It has no filters.
Page<HistoryEvent> timeline_of(Database& database, engine::Ref instance, const Criteria& criteria);

/// The ids of the nodes and flows that it has passed or is at, each once, in the order of their bytes.
std::vector<std::string> path_of(Database& database, engine::Ref instance);

}  // namespace sluice::persistence
