// Moves data as a model's mappings and parameters say.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::data {

using Mappings = std::vector<definitions::Mapping>;

/// The targets, each with the value of its source as `from` sees it.
/// If `transient` is given, it gets the values of the mappings that say they are.
Variables map(Step& step, Token& from, const Mappings& mappings, Variables* transient = nullptr);
/// Leaves out those that copy a variable which does not exist, and would give null.
Mappings without_missing(Mappings mappings, const std::function<bool(const std::string&)>& exists);

/// Stores what an event has brought: all of it, or what the catching node maps.
void receive(Step& step, Token& token, const definitions::Node& catcher, const Variables& payload);

/// Input parameters are local to the visit, and output parameters outlive it.
void enter(Step& step, Token& token);
void leave(Step& step, Token& token);

/// Puts what a step has set, or its output parameters if it has any, into history as the instance's result.
void keep_result(Step& step, Token& token);

}  // namespace sluice::engine::data
