// Reads a step's history at a small part of the cost of decoding it.
#pragma once

#include <functional>
#include <string_view>

#include "engine/state/changes.hpp"

namespace sluice::persistence::codec {

/// The first fields of an event. It refers to the stored bytes.
struct EventHead {
  engine::Event::Kind kind{};
  engine::Key instance = 0;
  std::string_view element;
  /// The whole event, for `decode_event`.
  std::string_view bytes;
};

void skim_events(engine::Key root, std::string_view bytes, const std::function<void(const EventHead&)>& visit);
engine::Event decode_event(engine::Key root, Time time, const EventHead& head);

}  // namespace sluice::persistence::codec
