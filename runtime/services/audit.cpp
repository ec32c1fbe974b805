#include "runtime/services/audit.hpp"

#include <algorithm>
#include <sluice/engine.hpp>
#include <sluice/repairs.hpp>

namespace sluice {
namespace runtime {
namespace {

using engine::Key;
using engine::Token;

/// Its own, and then the one at the top of its tree. None for an armed start event, or a signal on its way.
std::vector<Key> instances_of(engine::Instance& tree, const Token& token) {
  if (tree.root().role == engine::Role::standing) return {};
  return token.instance == tree.root_key() ? std::vector{token.instance} : std::vector{token.instance, tree.root_key()};
}

persistence::Work writing(persistence::audit::Entry entry, std::vector<Key> instances) {
  return [entry = std::move(entry), instances = std::move(instances)](persistence::Connection& connection) {
    persistence::audit::write(connection, entry, instances);
  };
}

}  // namespace

persistence::audit::Entry audit_entry(Core& core, const std::string& user, std::string action, std::string target,
                                      const std::string& detail) {
  return {core.keys.next(), core.now(), user, std::move(action), std::move(target), printable(detail, 4000)};
}

void audit(Core& core, UnitOfWork& unit, const Token& token, std::string action, std::string target,
           const std::string& detail) {
  auto entry = audit_entry(core, unit.step().user, std::move(action), std::move(target), detail);
  auto instances = instances_of(unit.instance(), token);
  if (!instances.empty()) entry.instance = {unit.instance().root_key(), token.instance};
  unit.also(writing(std::move(entry), std::move(instances)));
}

void repair_instance(Core& core, const std::string& user, const Id& id, std::string action,
                     const std::function<std::string(engine::Step&, Token&)>& change) {
  UnitOfWork unit(core, a_running_instance.parse(id).root, {.user = user});
  Token& instance = instance_in(unit.instance(), id);
  audit(core, unit, instance, std::move(action), "instance " + id, change(unit.step(), instance));
  finish(core, unit);
}

void BulkAudit::note(engine::Instance& tree, const Token& token, Key thing) {
  Changed& changed = steps_[tree.root_key()];
  std::ranges::copy(instances_of(tree, token), std::back_inserter(changed.instances));
  changed.thing = thing;
  ++changed.count;
}

persistence::Work BulkAudit::update_for(const std::vector<Key>& roots) {
  std::vector<Key> instances;
  for (const Key root : roots) {
    const auto found = steps_.find(root);
    if (found == steps_.end()) continue;
    Changed& changed = found->second;
    if (!std::exchange(changed.is_counted, true)) count_ += changed.count;
    std::ranges::copy(changed.instances, std::back_inserter(instances));
    if (count_ != 1) continue;
    entry_.target = fmt::format("{} {}", kind_, engine::Ref{root, changed.thing}.id());
    if (!instances.empty()) entry_.instance = {root, instances.front()};
  }
  if (count_ > 1) {
    entry_.target = fmt::format("{} {}", count_, noun_);
    entry_.instance = {};
  }
  return count_ > 0 ? writing(entry_, std::move(instances)) : [](persistence::Connection&) {};
}

void BulkAudit::take_back() {
  for (const auto& [root, changed] : steps_) count_ -= changed.is_counted ? changed.count : 0;
  clear();
}

}  // namespace runtime

Repairs Engine::repairs() { return Repairs(*core_); }

Repairs Repairs::as(std::string user) const {
  Repairs named(core_);
  named.user_ = runtime::checked_key("a user", std::move(user));
  return named;
}

Query<AuditEntry> Repairs::audit() {
  return Query<AuditEntry>(
      [&core = core_](const Criteria& criteria) { return persistence::audit::list(core.database, criteria); });
}

void Repairs::record(const std::string& action, const std::string& target, const std::string& detail) {
  if (action.empty()) throw InvalidArgument("an entry of the audit trail needs an action");
  const auto entry = runtime::audit_entry(core_, user_, runtime::checked_key("an action", action),
                                          runtime::checked("a target", target), detail);
  core_.database.write([&](persistence::Connection& connection) { persistence::audit::write(connection, entry, {}); });
}

}  // namespace sluice
