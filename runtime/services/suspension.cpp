// Suspending instances and definitions, and editing an instance's header.
#include "runtime/services/suspension.hpp"

#include <sluice/repairs.hpp>

#include "runtime/services/audit.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Token;
using persistence::Connection;
using persistence::Suspensions;
using runtime::change_instance;
using runtime::Core;

const char* state_name(bool is_suspended) { return is_suspended ? "suspended" : "active"; }
const char* action_name(bool suspends) { return suspends ? "suspend" : "resume"; }

/// Each of its tokens then sees whether its job may run, and whether a message waits for it.
engine::Header& edit(engine::Instance& tree, Token& instance) {
  for (Token* token : tree.subtree(instance)) {
    if (token->instance == instance.key && (token == &instance || token->job || token->subscription))
      tree.touch(*token);
  }
  instance.header->is_edited = true;
  return *instance.header;
}

void set_state(engine::Step& step, Token& instance, bool suspends) {
  if (instance.header->is_suspended == suspends) return;
  edit(step.instance, instance).is_suspended = suspends;
  step.record_repair(suspends ? engine::Event::Kind::suspended : engine::Event::Kind::activated, instance)
      .element.clear();
}

void set_instance_state(Core& core, const std::string& user, const Id& id, bool suspends) {
  runtime::repair_instance(core, user, id, action_name(suspends), [&](engine::Step& step, Token& instance) {
    if (instance.header->is_suspended == suspends) {
      throw Conflict(fmt::format("process instance {} is already {}", id, state_name(suspends)));
    }
    set_state(step, instance, suspends);
    return std::string();
  });
}

/// It is safe to do again.
void carry_out(Core& core, const Suspensions::Plan& plan) {
  const auto set_all = [&](const std::vector<engine::Ref>& refs) {
    runtime::for_each_in_trees(core, refs, [&](engine::Step& step, engine::Ref ref) {
      if (Token* instance = step.instance.find(ref.key)) set_state(step, *instance, plan.suspends);
    }).throw_first();
  };
  const auto set_row = [&] {
    auto lock = core.database.locks().acquire(persistence::Locks::catalog);
    lock.restamp();
    core.database.write([&](Connection& connection) { Suspensions::set(connection, plan.definition, plan.suspends); });
  };
  std::vector<engine::Ref> starters;
  for (const definitions::Node* start : core.catalog.get(plan.definition).process->starters) {
    for (const Key root : core.reader.starters(plan.definition, start->id)) starters.push_back({root, root});
  }
  // No start event may fire while its definition is suspended.
  if (plan.suspends) set_all(starters);
  set_row();
  if (!plan.suspends) set_all(starters);
  if (plan.with_instances) set_all(core.suspensions.running_instances(plan.definition));
}

/// Carries out those that are due, in order. If one fails, they are put off, so that they hold up no other
/// definition's.
void follow_plans(Core& core, Key definition) {
  const auto lock = core.database.locks().acquire_named("suspension", std::to_string(definition));
  while (const auto plan = core.suspensions.next_plan(definition)) {
    if (plan->due > core.now()) return;
    try {
      carry_out(core, *plan);
    } catch (const NotFound& deleted) {
      core.log(LogLevel::info, fmt::format("a planned suspension or activation is dropped: {}", deleted.what()));
    } catch (const Error&) {
      core.database.write([&](Connection& connection) {
        Suspensions::put_off(connection, definition, core.now() + std::chrono::seconds(5));
      });
      throw;
    }
    core.database.write([&](Connection& connection) { Suspensions::remove(connection, *plan); });
  }
}

void set_definition_state(Core& core, const std::string& user, const Id& id, bool suspends,
                          const SuspendOptions& options) {
  const Suspensions::Plan plan{core.keys.next(), core.catalog.by_id(id).key, options.at.value_or(core.now()), suspends,
                               options.with_instances};
  const bool is_due = plan.due <= core.now();
  if (is_due && core.suspensions.is_suspended(plan.definition) == suspends) {
    throw Conflict(fmt::format("the process definition {} is already {}", id, state_name(suspends)));
  }
  std::string detail = plan.with_instances ? "with its instances" : "without its instances";
  if (!is_due) detail += ", at " + format_time(plan.due);
  const auto entry = runtime::audit_entry(core, user, action_name(suspends), "definition " + id, detail);
  // It takes many commits, so it is stored first, and an executor finishes it if this process dies.
  core.database.write([&](Connection& connection) {
    Suspensions::add(connection, plan);
    persistence::audit::write(connection, entry, {});
  });
  if (!is_due) return core.scheduler.wake_at(plan.due);
  follow_plans(core, plan.definition);
}

}  // namespace

std::optional<Time> runtime::next_planned_suspension(Core& core) {
  const auto plan = core.suspensions.next_plan();
  return plan ? std::optional(plan->due) : std::nullopt;
}

void runtime::do_planned_suspension(Core& core) {
  if (const auto plan = core.suspensions.next_plan()) follow_plans(core, plan->definition);
}

void Repairs::suspend(const Id& process_instance_id) { set_instance_state(core_, user_, process_instance_id, true); }

void Repairs::resume(const Id& process_instance_id) { set_instance_state(core_, user_, process_instance_id, false); }

void Repairs::suspend_definition(const Id& definition_id, const SuspendOptions& options) {
  set_definition_state(core_, user_, definition_id, true, options);
}

void Repairs::resume_definition(const Id& definition_id, const SuspendOptions& options) {
  set_definition_state(core_, user_, definition_id, false, options);
}

void Runtime::suspend(const Id& process_instance_id) { Repairs(core_).suspend(process_instance_id); }

void Runtime::activate(const Id& process_instance_id) { Repairs(core_).resume(process_instance_id); }

void Runtime::update_instance(const Id& process_instance_id, const InstanceUpdate& update) {
  change_instance(core_, process_instance_id, [&](engine::Step& step, Token& instance) {
    engine::Header& header = edit(step.instance, instance);
    if (update.name) header.name = runtime::checked("an instance's name", *update.name);
    if (update.business_key) header.business_key = runtime::checked_key("a business key", *update.business_key);
    if (update.business_status) header.business_status = runtime::checked("a business status", *update.business_status);
  });
}

void Repository::suspend(const Id& definition_id, const SuspendOptions& options) {
  Repairs(core_).suspend_definition(definition_id, options);
}

void Repository::activate(const Id& definition_id, const SuspendOptions& options) {
  Repairs(core_).resume_definition(definition_id, options);
}

}  // namespace sluice
