// Runs the code that a model names: a handler or an expression.
#pragma once

#include "engine/context.hpp"

namespace sluice::engine {

/// The handler that is all of this code; empty if it is an expression to evaluate.
std::string handler_of(Step& step, Token& token, const definitions::Code& code);

/// Evaluates the fields and arguments for that handler. A built-in one asks for its fields itself.
Call prepare_call(ExecutionContext& context, const definitions::Code& code, std::string handler);

/// The code of the token's HTTP or mail task, if `handler` is its built-in one; otherwise null.
const definitions::Code* built_in_of(const Token& token, std::string_view handler);
/// Empty if there is no such field.
std::vector<FieldPart> field_parts(Step& step, Token& token, const definitions::Code& code, std::string_view name);

/// Runs it within the step.
Value run(ExecutionContext& context, const definitions::Code& code);
void run(ExecutionContext& context, const definitions::Listener& listener);

/// Runs the execution listeners of one event.
void notify(Step& step, Token& token, const std::vector<definitions::Listener>& listeners, std::string_view event,
            const definitions::Flow* flow = nullptr);

}  // namespace sluice::engine
