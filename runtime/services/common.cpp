#include "runtime/services/common.hpp"

#include "runtime/requests/once.hpp"
#include "runtime/services/afterwards.hpp"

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

TriggerResult finish_with(Core& core, UnitOfWork& unit, Token& token, Once& once, bool held) {
  TriggerResult result{held};
  std::optional<Execution>& execution = result.execution;
  const engine::Key root = unit.instance().root_key();
  const engine::Key scope = token.scope;
  engine::Key key = 0;
  const bool went_on = finish(core, unit, [&] {
    key = token.key;
    if (!token.gone) {
      execution = to_execution(unit.instance(), token, unit.instance().get(token.instance).header->business_key);
    }
    once.keep(unit, result);
  });
  if (!went_on || !execution) return result;

  // What this thread has done since may have moved the token, and given it a new id.
  refresh(core, execution, [&] {
    std::optional<Execution> latest;
    engine::Instance tree(root, core.reader);
    if (const Token* same = tree.find(key)) return std::optional(to_execution(tree, *same, execution->business_key));
    core.reader.each_token(root, [&](const Token& each) {
      if (each.scope == scope) latest = to_execution(tree, each, execution->business_key);
    });
    return latest;
  });
  once.amend(result);
  return result;
}

Token& instance_in(engine::Instance& tree, const Id& id) {
  Token& instance = a_running_instance.token(tree, a_running_instance.parse(id).key, id);
  if (!instance.is_instance()) a_running_instance.not_found(id);
  return instance;
}

void change_instance(Core& core, const Id& id, const std::function<void(engine::Step&, Token&)>& change) {
  UnitOfWork unit(core, a_running_instance.parse(id).root);
  change(unit.step(), instance_in(unit.instance(), id));
  finish(core, unit);
}

void accept(Core& core, engine::Key root, const Trace& trace, const std::function<void(UnitOfWork&, bool)>& apply) {
  const auto step = [&](bool goes_on) {
    UnitOfWork unit(core, root, {.trace = trace});
    apply(unit, goes_on);
    return unit.commit();
  };
  ClaimList claims;
  try {
    claims = step(true);
  } catch (const StorageError&) {
    throw;
  } catch (const Error&) {
    // A refusal of the answer itself comes again.
    claims = step(false);
  }
  run_claims(core, std::move(claims));
}

void require_active(engine::Instance& instance, const Token& token) {
  if (!instance.get(token.instance).header->is_suspended) return;
  throw Conflict(fmt::format("process instance {} is suspended", instance.id(token.instance)));
}

void require_active(Core& core, const engine::Definition& definition) {
  if (!core.suspensions.is_suspended(definition.key)) return;
  throw Conflict(fmt::format("the process definition {} is suspended", definition.id));
}

void require_activity(const engine::Definition& definition, const std::string& activity_id) {
  if (definition.process->find(activity_id) != nullptr) return;
  throw InvalidArgument(fmt::format("{} has no activity '{}'", definition.id, printable(activity_id, 255)));
}

void check_duration(std::string_view what, Duration duration) {
  if (duration >= Duration::zero() && duration <= std::chrono::years(100)) return;
  throw InvalidArgument(fmt::format("{} must be from zero to 100 years", what));
}

std::optional<Id> running_with(Core& core, const std::string& process_key, const std::string& business_key) {
  auto found = Runtime(core).instances().business_key(business_key).process_key(process_key).list(1);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front().id));
}

}  // namespace sluice::runtime
