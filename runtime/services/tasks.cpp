#include <sluice/tasks.hpp>

#include "engine/elements/elements.hpp"
#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/services/common.hpp"
#include "runtime/services/task_fields.hpp"

namespace sluice {
namespace {

using engine::Step;
using engine::Token;

void change(runtime::Core& core, const Id& task_id, const std::function<void(Step&, Token&)>& edit,
            const CompleteOptions& options = {}, runtime::Once* once = nullptr) {
  constexpr runtime::Noun a_task{"open task"};
  const auto ref = a_task.parse(task_id);
  runtime::UnitOfWork unit(core, ref.root, runtime::settings_of(options));
  Token& token = a_task.token(unit.instance(), core.reader.token_of_task(ref), task_id);
  if (token.awaits != engine::Awaits::task) a_task.not_found(task_id);
  runtime::require_active(unit.instance(), token);
  if (once != nullptr) once->keep(unit, true);
  unit.instance().touch(token);
  const std::string assignee = token.task->assignee;
  edit(unit.step(), token);
  if (token.task && token.task->assignee != assignee) engine::elements::notify_task(unit.step(), token, "assignment");
  runtime::finish(core, unit);
}

}  // namespace

Query<UserTask> Tasks::query() { return make_query(core_, &persistence::Queries::tasks); }

void Tasks::complete(const Id& task_id, const Variables& variables, const CompleteOptions& options) {
  runtime::Once once(core_, options, "complete", task_id, variables, options.local_variables,
                     options.transient_variables);
  if (once.earlier<bool>()) return;
  const auto finish = [&](Step& step, Token& token) {
    if (token.task->delegation == Delegation::pending) {
      throw Conflict(fmt::format("task {} is delegated; resolve it before it is completed", task_id));
    }
    engine::variables::set_all(step.instance, token, options.transient_variables, definitions::Reach::transient);
    engine::elements::complete_task(step, token, variables, options.local_variables);
  };
  change(core_, task_id, finish, options, &once);
}

void Tasks::claim(const Id& task_id, const std::string& assignee) {
  change(core_, task_id, [&](Step& step, Token& token) {
    engine::WorkItem& task = *token.task;
    if (!assignee.empty() && !task.assignee.empty() && task.assignee != assignee) {
      throw Conflict(fmt::format("task {} was already claimed by '{}'", task_id, task.assignee));
    }
    task.assignee = runtime::checked_key("an assignee", assignee);
    task.claimed = assignee.empty() ? std::nullopt : std::optional(step.now);
  });
}

void Tasks::delegate(const Id& task_id, const std::string& assignee) {
  if (assignee.empty()) throw InvalidArgument("delegating a task needs an assignee");
  change(core_, task_id, [&](Step& /*step*/, Token& token) {
    engine::WorkItem& task = *token.task;
    if (task.owner.empty()) task.owner = task.assignee;
    task.assignee = runtime::checked_key("an assignee", assignee);
    task.delegation = Delegation::pending;
  });
}

void Tasks::resolve(const Id& task_id, const Variables& variables, const CompleteOptions& options) {
  if (!options.local_variables.empty()) throw InvalidArgument("a task gets local variables only as it is completed");
  runtime::Once once(core_, options, "resolve", task_id, variables, options.transient_variables);
  if (once.earlier<bool>()) return;
  const auto give_back = [&](Step& step, Token& token) {
    engine::WorkItem& task = *token.task;
    if (task.delegation == Delegation::none) throw Conflict(fmt::format("task {} has not been delegated", task_id));
    task.assignee = task.owner;
    task.delegation = Delegation::resolved;
    engine::variables::set_all(step.instance, token, options.transient_variables, definitions::Reach::transient);
    engine::variables::set_all(step.instance, token, variables);
  };
  change(core_, task_id, give_back, options, &once);
}

void Tasks::update(const Id& task_id, const TaskUpdate& update) {
  change(core_, task_id, [&](Step& /*step*/, Token& token) { runtime::apply(update, *token.task); });
}

UserTask runtime::to_record(const engine::Instance& instance, const Token& token) {
  const engine::WorkItem& task = *token.task;
  return {instance.id(task.key),
          task.name,
          task.description,
          token.node->id,
          instance.id(token.key),
          instance.id(token.instance),
          token.definition->id,
          task.assignee,
          task.owner,
          task.category,
          task.form_key,
          task.priority,
          token.since,
          task.due,
          task.claimed,
          task.delegation};
}

void runtime::apply(const TaskUpdate& update, engine::WorkItem& task) {
  const auto set = [](std::string& field, const std::optional<std::string>& text) {
    if (text) field = checked("a task's field", *text);
  };
  set(task.name, update.name);
  set(task.description, update.description);
  set(task.assignee, update.assignee);
  set(task.owner, update.owner);
  set(task.category, update.category);
  set(task.form_key, update.form_key);
  task.priority = update.priority.value_or(task.priority);
  task.due = update.due.value_or(task.due);
  task.delegation = update.delegation.value_or(task.delegation);
}

}  // namespace sluice
