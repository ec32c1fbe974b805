// The armed start events, which follow the latest version of each process.
#include <set>
#include <sluice/runtime.hpp>

#include "engine/elements/events.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using engine::Step;
using engine::Token;
using runtime::Core;

/// A message starts one process. The processes in `replaced` no longer count.
void check_message_start(Core& core, const Token& starter, const std::set<Id>& replaced, std::set<std::string>& taken) {
  if (!starter.subscription || starter.subscription->type != engine::Subscription::Type::message) return;
  const std::string& name = starter.subscription->name;
  const auto other = runtime::message_start(core, name);
  if (taken.insert(name).second && (!other || replaced.contains(other->definition_id))) return;
  throw Conflict(fmt::format("'{}' in '{}' cannot start on the message '{}', because {} does", starter.node->id,
                             starter.definition->process->key, name,
                             other ? other->definition_id : "another start event of this deployment"));
}

}  // namespace

std::optional<EventSubscription> runtime::message_start(Core& core, const std::string& message) {
  return Runtime(core)
      .event_subscriptions()
      .where("eventName", message)
      .where("eventType", "message")
      .where("withoutProcessInstanceId", true)
      .find();
}

persistence::Catalog::Commit runtime::swap_starters(Core& core) {
  return [&core](const std::vector<persistence::Catalog::Succession>& successions, const persistence::Work& rows) {
    std::set<Key> old_roots;
    std::set<Id> replaced;
    for (const auto& [before, after] : successions) {
      if (before == nullptr) continue;
      replaced.insert(before->id);
      for (const definitions::Node* start : before->process->starters) {
        for (const Key root : core.reader.starters(before->key, start->id)) old_roots.insert(root);
      }
    }
    UnitOfWork unit(core, core.keys.next(), {.is_new = true});
    unit.also(rows);
    auto& effects = unit.step().effects;
    for (const Key root : old_roots)
      effects.push_back({root, [](Step& step) { step.cancel(step.instance.root(), {}); }});
    std::set<std::string> taken;
    for (const auto& succession : successions) {
      if (succession.after == nullptr) continue;
      for (const definitions::Node* start : succession.after->process->starters) {
        effects.push_back({0, [&, start, definition = succession.after](Step& step) {
                             engine::events::arm_starter(step, *definition, *start);
                             step.instance.root().header->is_suspended = core.suspensions.is_suspended(definition->key);
                             check_message_start(core, step.instance.root(), replaced, taken);
                           }});
      }
    }
    finish(core, unit);
  };
}

}  // namespace sluice
