#include "engine/triggers.hpp"

#include <fmt/format.h>

#include <sluice/repairs.hpp>
#include <sluice/runtime.hpp>

#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/services/audit.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Ref;
using engine::Token;
using runtime::Core;
using runtime::UnitOfWork;

enum class Audit : std::uint8_t { no, yes };

void enter_in_audit(Core& core, UnitOfWork& unit, const Token& token, const Variables& variables) {
  std::string detail = fmt::format("at '{}'", token.node->id);
  if (!variables.empty()) detail += "; sets " + engine::variables::names_of(variables);
  runtime::audit(core, unit, token, "trigger", "execution " + unit.instance().id(token.key), detail);
}

TriggerResult apply(Core& core, UnitOfWork& unit, Token& token, runtime::Once& once, Audit audit,
                    engine::HeldTrigger trigger) {
  runtime::require_active(unit.instance(), token);
  if (audit == Audit::yes) enter_in_audit(core, unit, token, trigger.variables);
  // An activity that takes no trigger itself only says where the token is now.
  const definitions::Node* named = token.definition->process->find(trigger.activity);
  if (named != nullptr && !named->triggerable) trigger.activity.clear();
  runtime::take_lingering_outcome(core, unit.step(), token);
  const bool held = engine::triggers::trigger(unit.step(), token, std::move(trigger));
  return runtime::finish_with(core, unit, token, once, held);
}

/// The tokens that are at the wait or, if none is, those on their way to it.
std::vector<Token*> matches(Core& core, engine::Instance& instance, Ref process_instance, const std::string& activity) {
  std::vector<Token*> found;
  const auto collect = [&](const std::string& at, auto is_match) {
    for (const Key key : core.reader.tokens_at(process_instance, at)) {
      if (Token& token = instance.get(key); is_match(token)) found.push_back(&token);
    }
    return !found.empty();
  };
  if (collect(activity, [&](const Token& token) {
        return token.awaits != engine::Awaits::children && !token.is_standby() &&
               (!activity.empty() || token.node->triggerable);
      })) {
    return found;
  }
  const Token* top = instance.find(process_instance.key);
  const definitions::Node* wait = top != nullptr ? top->definition->process->find(activity) : nullptr;
  if (wait != nullptr && wait->triggerable) {
    collect({}, [&](const Token& token) { return engine::triggers::is_on_its_way(token, *wait); });
  }
  return found;
}

std::vector<Ref> instances_of(Core& core, const Wait& wait) {
  constexpr std::int64_t most = 1000;
  if (wait.business_key.empty()) return {runtime::a_running_instance.parse(wait.process_instance_id)};
  auto query = Runtime(core).instances().business_key(runtime::checked_key("a business key", wait.business_key));
  if (!wait.process_instance_id.empty()) query.process_instance_id(wait.process_instance_id);
  if (!wait.process_key.empty()) query.process_key(wait.process_key);
  const auto page = query.page(0, most);
  if (page.total > most) {
    throw Conflict(fmt::format("{} running instances have the business key '{}'; give the instance's id", page.total,
                               wait.business_key));
  }
  std::vector<Ref> refs;
  refs.reserve(page.records.size());
  for (const ProcessInstance& instance : page.records) refs.push_back(runtime::a_running_instance.parse(instance.id));
  return refs;
}

std::string describe(const Wait& wait) {
  return fmt::format(
      "{} in {}", wait.activity_id.empty() ? "for a trigger" : fmt::format("at '{}'", printable(wait.activity_id, 255)),
      wait.business_key.empty() ? fmt::format("process instance {}", wait.process_instance_id)
                                : fmt::format("an instance with the business key '{}'", wait.business_key));
}

/// What one look at the candidate instances found.
struct Survey {
  std::vector<Ref> matches;
  std::vector<std::string> matches_described;
  std::vector<std::string> other_waits;

  void add(engine::Instance& instance, Ref process_instance, const std::vector<Token*>& found) {
    constexpr std::size_t most = 20;
    for (const Token* token : found) {
      matches.push_back(process_instance);
      if (matches.size() > most) continue;
      matches_described.push_back(fmt::format("{} at '{}' in instance {} of '{}'", instance.id(token->key),
                                              token->node->id, process_instance.id(), token->definition->process->key));
    }
    Token* top = instance.find(process_instance.key);
    if (found.empty() && top != nullptr && top->is_instance() && other_waits.size() < most) {
      other_waits.push_back(engine::triggers::describe_waits(instance, *top));
    }
  }

  [[noreturn]] void refuse(const Wait& wait) const {
    if (!matches.empty()) {
      throw Conflict(fmt::format("{} executions wait {}; trigger one by its id: {}", matches.size(), describe(wait),
                                 fmt::join(matches_described, ", ")));
    }
    throw NotFound(fmt::format("nothing waits {}: {}", describe(wait),
                               other_waits.empty()
                                   ? "no such instance is running"
                                   : fmt::format("the executions there are {}", fmt::join(other_waits, ", "))));
  }
};

TriggerResult trigger_execution(Core& core, Audit audit, const Id& execution_id, const Variables& variables,
                                const StepOptions& options) {
  runtime::Once once(core, options, "trigger", execution_id, variables, options.transient_variables);
  if (auto answer = once.earlier<TriggerResult>()) return std::move(*answer);
  const Ref ref = runtime::an_execution.parse(execution_id);
  UnitOfWork unit(core, ref.root, runtime::settings_of(options));
  return apply(core, unit, runtime::an_execution.token(unit.instance(), ref.key, execution_id), once, audit,
               {.variables = variables, .transient = options.transient_variables});
}

TriggerResult trigger_wait(Core& core, Audit audit, const Wait& wait, const Variables& variables,
                           const StepOptions& options) {
  if (wait.process_instance_id.empty() && wait.business_key.empty()) {
    throw InvalidArgument("name the wait by a process instance id or a business key");
  }
  runtime::Once once(core, options, "trigger wait", wait.process_instance_id, wait.business_key, wait.activity_id,
                     wait.process_key, variables, options.transient_variables);
  if (auto answer = once.earlier<TriggerResult>()) return std::move(*answer);
  bool has_waited_for_starts = wait.business_key.empty();
  std::vector<Ref> candidates = instances_of(core, wait);
  while (true) {
    Survey survey;
    for (const Ref candidate : candidates) {
      UnitOfWork unit(core, candidate.root, runtime::settings_of(options));
      const auto found = matches(core, unit.instance(), candidate, wait.activity_id);
      if (found.size() == 1 && candidates.size() == 1) {
        return apply(core, unit, *found.front(), once, audit,
                     {.variables = variables, .transient = options.transient_variables, .activity = wait.activity_id});
      }
      survey.add(unit.instance(), candidate, found);
    }
    if (survey.matches.size() == 1) {
      candidates = survey.matches;
    } else if (survey.matches.empty() && !std::exchange(has_waited_for_starts, true)) {
      core.database.locks().await_starts(wait.business_key);
      candidates = instances_of(core, wait);
    } else {
      survey.refuse(wait);
    }
  }
}

}  // namespace

TriggerResult Runtime::trigger(const Id& execution_id, const Variables& variables, const StepOptions& options) {
  return trigger_execution(core_, Audit::no, execution_id, variables, options);
}

TriggerResult Runtime::trigger(const Wait& wait, const Variables& variables, const StepOptions& options) {
  return trigger_wait(core_, Audit::no, wait, variables, options);
}

TriggerResult Repairs::trigger(const Id& execution_id, const Variables& variables, StepOptions options) {
  if (!user_.empty()) options.user = user_;
  return trigger_execution(core_, Audit::yes, execution_id, variables, options);
}

TriggerResult Repairs::trigger(const Wait& wait, const Variables& variables, StepOptions options) {
  if (!user_.empty()) options.user = user_;
  return trigger_wait(core_, Audit::yes, wait, variables, options);
}

}  // namespace sluice
