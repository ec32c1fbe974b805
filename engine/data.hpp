// Moves data as a model's mappings and parameters say.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::data {

/// The targets, each with the value of its source as `from` sees it.
Variables map(Step& step, Token& from, const std::vector<definitions::Mapping>& mappings);

/// Stores what an event has brought: all of it, or what the catching node maps.
void receive(Step& step, Token& token, const definitions::Node& catcher, const Variables& payload);

/// Input parameters are local to the visit, and output parameters outlive it.
void enter(Step& step, Token& token);
void leave(Step& step, Token& token);

}  // namespace sluice::engine::data
