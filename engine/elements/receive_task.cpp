#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/triggers.hpp"

namespace sluice::engine::elements {

void execute(Step& step, Token& token, const definitions::ReceiveTask& /*task*/) {
  triggers::begin_wait(step, token);
  if (triggers::is_answered(token)) triggers::go_on_in_job(step, token, token.node->exclusive);
  if (token.awaits == Awaits::trigger) events::arm(step, token);
}

}  // namespace sluice::engine::elements
