// Walks through history. Steps are only skimmed, and a visitor decodes the events that it wants.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "persistence/codec/skim.hpp"
#include "persistence/database/connection.hpp"

namespace sluice::persistence {

/// It refers to its row, so it lasts only for the visit.
struct StoredEvent {
  engine::Key root;
  /// Of its step.
  std::int64_t revision;
  Time time;
  const codec::EventHead& head;

  engine::Event decode() const { return codec::decode_event(root, time, head); }
};
using EventVisitor = std::function<void(const StoredEvent&)>;

/// Of one tree, oldest first.
void each_event(Connection& connection, engine::Key root, const EventVisitor& visit, std::int64_t first_revision = 0,
                std::int64_t last_revision = INT64_MAX);
/// Of several trees, one after the other, in one statement.
void each_event(Connection& connection, const std::vector<engine::Key>& roots, const EventVisitor& visit);

}  // namespace sluice::persistence
