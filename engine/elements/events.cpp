#include "engine/elements/elements.hpp"

namespace sluice::engine::elements {

void execute(Step& step, Token& token, const definitions::StartEvent& /*event*/) { step.complete(token); }

void execute(Step& step, Token& token, const definitions::EndEvent& /*event*/) { step.complete(token); }

void execute(Step& step, Token& token, const definitions::PassThrough& /*element*/) { step.complete(token); }

}  // namespace sluice::engine::elements
