// Waiting for events, and what happens when one comes.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::events {

/// Sets up the timer or subscription of the token's node, if it has one.
void arm(Step& step, Token& token);
/// Gives `owner` an armed child for each of its boundary events, or start events of event sub-processes.
void arm_listeners(Step& step, Token& owner, const std::vector<const definitions::Node*>& nodes);
/// Arms a process's own message, signal or timer start event, as the root of a new tree.
void arm_starter(Step& step, const Definition& definition, const definitions::Node& start);
/// True if arming this event evaluates an expression.
bool can_fail_to_arm(const definitions::Node& event);

/// These tokens leave an event-based gateway together.
void begin_race(Step& step, const std::vector<Token*>& tokens);
/// The others that are still in the token's race, in order of key.
std::vector<Token*> rivals_of(Instance& instance, const Token& token);

/// The token waits no longer. Its listeners go, and so do its rivals behind an event-based gateway.
void disarm(Step& step, Token& token);
void unsubscribe(Step& step, Token& token);

/// The event that this token is armed for has come.
void fire(Step& step, Token& token, const Variables& payload);
/// `event` is a boundary event of `owner`, or starts an event sub-process in it. Returns the token that now stands for
/// the catch, which sees the variables of the scope that goes on.
Token& catch_at(Step& step, Token& owner, const definitions::Node& event, const std::string& reason = {});

/// If variables have changed, fires the conditional events that have become true.
void test_conditions(Step& step);

}  // namespace sluice::engine::events
