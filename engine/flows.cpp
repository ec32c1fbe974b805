#include "engine/flows.hpp"

#include <fmt/core.h>

#include <sluice/error.hpp>

#include "engine/context.hpp"
#include "engine/variables.hpp"

namespace sluice::engine {
namespace {

using definitions::Flow;

bool skipping_is_on(Step& step, Token& token) {
  for (const char* name : {"_ACTIVITI_SKIP_EXPRESSION_ENABLED", "_FLOWABLE_SKIP_EXPRESSION_ENABLED"}) {
    if (const Value* value = variables::find(step.instance, token, name)) return *value == Value(true);
  }
  return false;
}

bool is_open(Step& step, Token& token, const Flow& flow) {
  if (flow.skip && skipping_is_on(step, token)) return test(step, token, flow.skip, flow.id);
  return !flow.condition || test(step, token, flow.condition, flow.id);
}

}  // namespace

std::vector<const Flow*> choose_flows(Step& step, Token& token) {
  const definitions::Node& node = *token.node;
  if (node.is<definitions::ParallelGateway>() || node.is<definitions::EventGateway>()) return node.outgoing;
  std::vector<const Flow*> chosen;
  for (const Flow* flow : node.outgoing) {
    if (flow == node.default_flow || !is_open(step, token, *flow)) continue;
    chosen.push_back(flow);
    if (node.is<definitions::ExclusiveGateway>()) break;
  }
  if (!chosen.empty()) return chosen;
  if (node.default_flow != nullptr) return {node.default_flow};
  throw StepFailed(
      fmt::format("no flow can be taken from '{}': every condition is false and it has no default flow", node.id));
}

bool is_skipped(Step& step, Token& token) {
  return token.node->skip && skipping_is_on(step, token) && test(step, token, token.node->skip, token.node->id);
}

}  // namespace sluice::engine
