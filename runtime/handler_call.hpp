// Calls a handler. Whatever it throws, other than a BPMN error, comes out as a HandlerFailed with the original
// nested inside.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "engine/step.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {

/// A synchronous handler, which works on the step's own state.
Value call_in_step(Core& core, engine::Step& step, engine::Token& token, const engine::Call& call,
                   const std::stop_token& stop);

/// The handler of a claimed job, outside every lock. `on_timeout` is called on another thread, and must not block.
CallOutcome call_for_job(Core& core, Claim& claim, std::function<void(const std::string& error)> on_timeout);

std::string message_of(const std::exception_ptr& error);

}  // namespace sluice::runtime
