// Messages, signals and conditions from outside.
#include "engine/elements/events.hpp"

#include <sluice/runtime.hpp>

#include "engine/elements/signals.hpp"
#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Step;
using engine::Token;
using runtime::Core;
using runtime::UnitOfWork;
using EventType = engine::Subscription::Type;

std::optional<Execution> send(Core& core, const Id& execution_id, EventType kind, const std::string& name,
                              const Variables& variables, const StepOptions& options) {
  runtime::Once once(core, options, "event", execution_id, kind, name, variables, options.transient_variables);
  if (auto answer = once.earlier<TriggerResult>()) return std::move(answer->execution);
  const auto ref = runtime::an_execution.parse(execution_id);
  UnitOfWork unit(core, ref.root, runtime::settings_of(options));
  Token& token = runtime::an_execution.token(unit.instance(), ref.key, execution_id);
  runtime::require_active(unit.instance(), token);
  const auto& awaited = token.subscription;
  if (!awaited || awaited->type != kind || awaited->name != name) {
    throw Conflict(fmt::format("execution {} does not wait for the {} '{}'{}", execution_id, to_string(kind),
                               printable(name, 300),
                               awaited ? fmt::format(", but for the {} '{}'", to_string(awaited->type), awaited->name)
                                       : "; look for its event subscription, which names the execution that does"));
  }
  unit.step().cause = once.cause();
  unit.instance().transient[token.instance] = options.transient_variables;
  engine::events::fire(unit.step(), token, variables);
  return runtime::finish_with(core, unit, token, once).execution;
}

}  // namespace

std::optional<Execution> Runtime::send_message(const Id& execution_id, const std::string& message,
                                               const Variables& variables, const StepOptions& options) {
  return send(core_, execution_id, EventType::message, message, variables, options);
}

std::optional<Execution> Runtime::send_signal(const Id& execution_id, const std::string& signal,
                                              const Variables& variables, const StepOptions& options) {
  return send(core_, execution_id, EventType::signal, signal, variables, options);
}

void Runtime::broadcast(const std::string& signal, const Variables& variables, const BroadcastOptions& options) {
  using engine::signals::roots_per_commit;
  for (const auto& [name, value] : variables) engine::variables::check_name(name);
  runtime::Once once(core_, options, "signal", signal, variables, options.async);
  if (once.earlier<bool>()) return;
  const engine::ThrownSignal thrown{runtime::checked_key("a signal's name", signal), variables, options.async};
  const auto roots = core_.reader.listening_roots(signal, 0, Time::max(), roots_per_commit + 1);
  UnitOfWork unit(core_, core_.keys.next(),
                  {.user = runtime::checked_key("a user", options.user), .trace = options.trace, .is_new = true});
  once.keep(unit, true);
  unit.step().cause = once.cause();
  if (roots.size() <= roots_per_commit) {
    for (const Key root : roots) {
      unit.step().effects.push_back({root, [&](Step& step) { engine::signals::receive(step, thrown); }});
    }
  } else {
    // Stored first, it reaches each listener once whatever happens on the way. Its job is shown under a listener's
    // name.
    for (const auto& listener : event_subscriptions().where("eventName", signal).where("eventType", "signal").list(1)) {
      const engine::Definition& definition =
          core_.catalog.get(engine::parse_definition_id(listener.definition_id).value());
      engine::signals::begin_errand(unit.step(), definition, *definition.process->find(listener.activity_id),
                                    {{thrown}});
    }
  }
  runtime::finish(core_, unit);
}

void Runtime::evaluate_conditions(const Id& process_instance_id) {
  runtime::change_instance(core_, process_instance_id, [](Step& step, Token& instance) {
    runtime::require_active(step.instance, instance);
    step.instance.changed_scopes.push_back(&step.instance.root());
  });
}

}  // namespace sluice
