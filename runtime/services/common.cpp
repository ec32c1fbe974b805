#include "runtime/services/common.hpp"

namespace sluice::runtime {
namespace {

using engine::Token;

Execution to_execution(engine::Instance& instance, const Token& token, const std::string& business_key) {
  return {.id = instance.id(token.key),
          .parent_id = instance.id(token.parent),
          .process_instance_id = instance.id(token.instance),
          .definition_id = token.definition->id,
          .process_key = token.definition->process->key,
          .business_key = business_key,
          .activity_id = token.node->id,
          .waits_for = std::string(waits_for(token)),
          .since = token.since};
}

}  // namespace

std::optional<Execution> finish_with(Core& core, UnitOfWork& unit, Token& token) {
  std::optional<Execution> execution;
  const engine::Key root = unit.instance().root_key();
  const engine::Key scope = token.scope;
  const bool went_on = finish(core, unit, [&] {
    if (token.gone) return;
    execution = to_execution(unit.instance(), token, unit.instance().get(token.instance).header->business_key);
  });
  if (!went_on || !execution) return execution;

  // The jobs that this thread has run since may have moved the token, and given it a new id.
  const std::string business_key = std::exchange(execution, std::nullopt)->business_key;
  engine::Instance tree(root, core.reader);
  core.reader.each_token(root, [&](const Token& each) {
    if (each.scope == scope) execution = to_execution(tree, each, business_key);
  });
  return execution;
}

}  // namespace sluice::runtime
