// Triggers, and what becomes of those that come early.
#pragma once

#include <string>
#include <vector>

#include "engine/step.hpp"

namespace sluice::engine::triggers {

/// Applies a trigger, or holds it and returns true. Throws if the token cannot take one. With `in_job`, what follows
/// the wait is left to a job.
bool trigger(Step& step, Token& token, HeldTrigger trigger, bool in_job = false);
/// True if the token has had its trigger, which is held or about to take it on.
bool has_had_one(const Token& token);
/// True if the token is at a wait, or will hold a trigger for the next.
bool can_take_one(const Token& token);

/// True if a trigger for this token would be held for `wait`, which it has yet to reach.
bool is_on_its_way(const Token& token, const definitions::Node& wait);

/// The token has entered a triggerable node. A held trigger that is meant for another is set aside.
void begin_wait(Step& step, Token& token);
/// True if a trigger is held for the wait that the token is in.
bool is_answered(const Token& token);
/// Sets the held trigger's variables. The caller sees to it that the token leaves.
void apply_held(Step& step, Token& token);
/// Acts on the held trigger so that a failure of what follows does not undo this step.
void go_on_in_job(Step& step, Token& token, bool exclusive);
/// True if the token has had a trigger by this deadline, and is about to act on it.
bool outruns(const Token& token, Time deadline);
/// Sets aside the trigger that the token holds, if any, where an operator can see it.
void abandon(Step& step, Token& token, const std::string& reason);

/// Of the flows of a fork, the one that the token itself takes: the first that leads to a trigger, since its id may
/// have been handed out for that, or else the first.
const definitions::Flow* flow_to_wait(const Token& token, const std::vector<const definitions::Flow*>& flows);

/// "12-15 at 'verify' (waits for trigger), ..." for the innermost tokens under `top`.
std::string describe_waits(Instance& instance, Token& top);

}  // namespace sluice::engine::triggers
