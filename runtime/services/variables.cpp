// Reading and changing what an execution holds.
#include "engine/variables.hpp"

#include <sluice/repairs.hpp>

#include "runtime/services/audit.hpp"

namespace sluice {
namespace {

using definitions::Reach;
using engine::Instance;
using engine::Token;
using runtime::an_execution;

Reach reach_of(Scope scope) { return scope == Scope::local ? Reach::local : Reach::visible; }

/// Where a scope starts; null if it is empty.
Token* start_of(Instance& instance, Token& token, Scope scope) {
  if (scope != Scope::outer) return &token;
  return token.is_instance() ? nullptr : &instance.get(token.parent);
}

/// Takes no lock, so it sees the last commit even while a step is under way.
void inspect(runtime::Core& core, const Id& execution_id, Scope scope,
             const std::function<void(Instance&, Token&)>& look) {
  const auto ref = an_execution.parse(execution_id);
  core.database.snapshot([&](persistence::Connection& connection) {
    persistence::StateReader reader(core.database, core.catalog, &connection);
    Instance instance(ref.root, reader);
    if (Token* token = start_of(instance, an_execution.token(instance, ref.key, execution_id), scope))
      look(instance, *token);
  });
}

struct Edit {
  const Id& execution_id;
  Scope scope;
  /// Set if it goes into the audit trail.
  std::optional<std::string> user;
};

void change(runtime::Core& core, const Edit& edit, bool removes, const std::string& names,
            const std::function<void(Instance&, Token&)>& apply) {
  const auto ref = an_execution.parse(edit.execution_id);
  runtime::UnitOfWork unit(core, ref.root, {.user = edit.user.value_or("")});
  Token* token = start_of(unit.instance(), an_execution.token(unit.instance(), ref.key, edit.execution_id), edit.scope);
  if (token == nullptr) throw InvalidArgument("a process instance has no outer scope; use its own");
  runtime::require_active(unit.instance(), *token);
  apply(unit.instance(), *token);
  if (unit.instance().has_changed()) {
    engine::Event& event =
        unit.step().record(engine::Event::Kind::variables_set, *token, removes ? "removed " + names : names);
    if (token->is_instance()) event.element.clear();
    if (edit.user) {
      runtime::audit(core, unit, *token, removes ? "remove variables" : "set variables",
                     (token->is_instance() ? "instance " : "execution ") + unit.instance().id(token->key), names);
    }
  }
  runtime::finish(core, unit);
}

void expect(bool should_exist, Instance& instance, Token& token, const std::string& name, Scope scope) {
  const bool exists = engine::variables::find(instance, token, name, reach_of(scope)) != nullptr;
  if (exists == should_exist) return;
  const Id id = instance.id(token.key);
  if (exists) throw Conflict(fmt::format("execution {} already has a variable '{}'", id, name));
  throw NotFound(fmt::format("execution {} has no variable '{}'", id, printable(name, 255)));
}

void set_all(runtime::Core& core, const Edit& edit, const Variables& variables, WriteMode mode) {
  change(core, edit, false, engine::variables::names_of(variables), [&](Instance& instance, Token& token) {
    for (const auto& [name, value] : variables) {
      if (mode != WriteMode::create_or_update) expect(mode == WriteMode::update, instance, token, name, edit.scope);
      engine::variables::set(instance, token, name, value, reach_of(edit.scope));
    }
  });
}

void remove_all(runtime::Core& core, const Edit& edit, const std::vector<std::string>& names) {
  Variables removed;
  for (const std::string& name : names) removed[name];
  change(core, edit, true, engine::variables::names_of(removed), [&](Instance& instance, Token& token) {
    for (const auto& [name, nothing] : removed) {
      expect(true, instance, token, name, edit.scope);
      engine::variables::remove(instance, token, name, reach_of(edit.scope));
    }
  });
}

}  // namespace

Variables Runtime::variables(const Id& execution_id, Scope scope) {
  Variables found;
  inspect(core_, execution_id, scope,
          [&](Instance& instance, Token& token) { found = engine::variables::all(instance, token, reach_of(scope)); });
  return found;
}

std::optional<Value> Runtime::variable(const Id& execution_id, const std::string& name, Scope scope) {
  std::optional<Value> found;
  inspect(core_, execution_id, scope, [&](Instance& instance, Token& token) {
    if (const Value* value = engine::variables::find(instance, token, name, reach_of(scope))) found = *value;
  });
  return found;
}

std::vector<std::string> Runtime::active_activities(const Id& execution_id) {
  std::vector<std::string> activities;
  inspect(core_, execution_id, Scope::visible, [&](Instance& instance, Token& top) {
    for (const Token* token : instance.subtree(top)) {
      if (token->is_instance() || token->instance != top.instance || token->awaits == engine::Awaits::join ||
          token->loop || token->role == engine::Role::record)
        continue;
      activities.push_back(token->node->id);
    }
  });
  return activities;
}

void Runtime::set_variables(const Id& execution_id, const Variables& variables, Scope scope, WriteMode mode) {
  set_all(core_, {execution_id, scope}, variables, mode);
}

void Runtime::remove_variables(const Id& execution_id, const std::vector<std::string>& names, Scope scope) {
  remove_all(core_, {execution_id, scope}, names);
}

void Repairs::set_variables(const Id& execution_id, const Variables& variables, Scope scope, WriteMode mode) {
  set_all(core_, {execution_id, scope, user_}, variables, mode);
}

void Repairs::remove_variables(const Id& execution_id, const std::vector<std::string>& names, Scope scope) {
  remove_all(core_, {execution_id, scope, user_}, names);
}

}  // namespace sluice
