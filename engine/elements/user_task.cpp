#include "definitions/time/schedule.hpp"
#include "definitions/values/text.hpp"
#include "engine/code.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/faults.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::elements {
namespace {

using definitions::Expression;

/// A name or description is for people: if its expression fails, the task shows it as written.
std::string label(Step& step, Token& token, const Expression& text) {
  try {
    return evaluate_text(step, token, text);
  } catch (const StepFailed&) {
    return text.source();
  }
}

std::set<std::string> candidates(Step& step, Token& token, const std::vector<Expression>& expressions) {
  std::set<std::string> names;
  const auto add = [&](const Value& list) { names.merge(definitions::text::listed_names(list.to_string())); };
  for (const Expression& expression : expressions) {
    const Value value = evaluate(step, token, expression);
    if (const Json json = value.to_json(); json.kind() == Json::Kind::array) {
      for (const Json& item : json.items()) add(Value(item));
    } else {
      add(value);
    }
  }
  return names;
}

}  // namespace

void execute(Step& step, Token& token, const definitions::UserTask& task) {
  constexpr int default_priority = 50;
  const auto text = [&](const Expression& expression) { return evaluate_text(step, token, expression); };
  WorkItem item{.key = step.host.next_key(),
                .name = label(step, token, task.name),
                .description = label(step, token, task.description),
                .assignee = text(task.assignee),
                .owner = text(task.owner),
                .category = label(step, token, task.category),
                .form_key = label(step, token, task.form_key),
                .priority = default_priority,
                .candidate_users = candidates(step, token, task.candidate_users),
                .candidate_groups = candidates(step, token, task.candidate_groups)};
  const std::string priority = text(task.priority);
  const std::string due = text(task.due_date);
  at_element(token.node->id, [&] {
    if (!priority.empty()) item.priority = Value::parse(Type::int32, priority).get<int>();
    if (!due.empty()) item.due = definitions::due_time(due, step.now, {});
  });
  if (const std::string name = text(task.id_variable); !name.empty()) {
    variables::set(step.instance, token, name, step.instance.id(item.key));
  }
  token.task = std::move(item);
  step.wait(token, Awaits::task);
  if (!token.task->assignee.empty()) notify_task(step, token, "assignment");
  notify_task(step, token, "create");
}

void relabel_task(Step& step, Token& token, const definitions::UserTask& before) {
  using Task = definitions::UserTask;
  const Task& task = *token.node->as<Task>();
  for (const auto& [text, shown] : {std::pair{&Task::name, &WorkItem::name},
                                    {&Task::description, &WorkItem::description},
                                    {&Task::category, &WorkItem::category},
                                    {&Task::form_key, &WorkItem::form_key}}) {
    if ((task.*text).source() != (before.*text).source()) (*token.task).*shown = label(step, token, task.*text);
  }
}

void notify_task(Step& step, Token& token, std::string_view event) {
  for (const definitions::Listener& listener : token.node->as<definitions::UserTask>()->listeners) {
    if (listener.event != event && listener.event != "all") continue;
    ExecutionContext context(step, token);
    context.event_name = event;
    context.has_task = true;
    run(context, listener);
  }
}

void complete_task(Step& step, Token& token, const Variables& values, const Variables& local_values) {
  token.answer = variables::hash_of(values, local_values);
  variables::set_all(step.instance, token, values);
  if (!local_values.empty()) {
    for (const auto& [name, value] : local_values) variables::check_name(name);
    Event& kept = step.record(Event::Kind::variables, token);
    kept.key = kept.task = token.task->key;
    kept.variables = local_values;
  }
  const std::string completer = evaluate_text(step, token, token.node->as<definitions::UserTask>()->completer_variable);
  if (!completer.empty()) {
    variables::set(step.instance, token, completer, step.user_value());
  }
  try {
    for (const char* event : {"complete", "delete"}) notify_task(step, token, event);
  } catch (const BpmnError& error) {
    step.wait(token, Awaits::nothing);
    return faults::raise(step, token, faults::thrown_by(error));
  }
  step.complete(token);
}

}  // namespace sluice::engine::elements
