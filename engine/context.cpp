#include "engine/context.hpp"

#include <unordered_map>

#include "engine/callbacks.hpp"
#include "engine/variables.hpp"

namespace sluice::engine {
namespace {

using definitions::Reach;

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }
Value time_or_null(const std::optional<Time>& time) { return time ? Value(*time) : Value(); }

using Getter = Value (*)(ExecutionContext&);
using Properties = std::unordered_map<std::string_view, Getter>;

Value id_of(ExecutionContext& context, Key key) { return text_or_null(context.step().instance.id(key)); }
Token& instance_of(ExecutionContext& context) { return context.step().instance.get(context.token().instance); }

Value callback_url(ExecutionContext& context) {
  try {
    return callbacks::required_url(context.step(), context.token());
  } catch (const Conflict& error) {
    throw StepFailed(error.what());
  }
}

const Properties execution_properties = {
    {"id", [](auto& c) { return id_of(c, c.token().key); }},
    {"processInstanceId", [](auto& c) { return id_of(c, c.token().instance); }},
    {"rootProcessInstanceId", [](auto& c) { return id_of(c, c.step().instance.root_key()); }},
    {"parentId", [](auto& c) { return id_of(c, c.token().is_instance() ? 0 : c.token().parent); }},
    {"superExecutionId", [](auto& c) { return id_of(c, c.token().is_instance() ? c.token().parent : 0); }},
    {"processDefinitionId", [](auto& c) { return Value(c.token().definition->id); }},
    {"processDefinitionKey", [](auto& c) { return Value(c.token().definition->process->key); }},
    {"processInstanceBusinessKey", [](auto& c) { return text_or_null(instance_of(c).header->business_key); }},
    {"processBusinessKey", [](auto& c) { return text_or_null(instance_of(c).header->business_key); }},
    {"businessKey", [](auto& c) { return text_or_null(instance_of(c).header->business_key); }},
    {"processInstanceBusinessStatus", [](auto& c) { return text_or_null(instance_of(c).header->business_status); }},
    {"callbackUrl", callback_url},
    {"currentActivityId", [](auto& c) { return Value(c.flow ? c.flow->id : c.token().node->id); }},
    {"currentActivityName", [](auto& c) { return text_or_null(c.flow ? c.flow->name : c.token().node->name); }},
    {"tenantId", [](auto&) { return Value(""); }},
    {"eventName", [](auto& c) { return text_or_null(std::string(c.event_name)); }},
};

const Properties task_properties = {
    {"id", [](auto& c) { return id_of(c, c.token().task->key); }},
    {"executionId", [](auto& c) { return id_of(c, c.token().key); }},
    {"taskDefinitionKey", [](auto& c) { return Value(c.token().node->id); }},
    {"createTime", [](auto& c) { return Value(c.token().since); }},
    {"priority", [](auto& c) { return Value(c.token().task->priority); }},
    {"dueDate", [](auto& c) { return time_or_null(c.token().task->due); }},
    {"claimTime", [](auto& c) { return time_or_null(c.token().task->claimed); }},
};

const std::unordered_map<std::string_view, std::string WorkItem::*> task_texts = {
    {"name", &WorkItem::name},   {"description", &WorkItem::description}, {"assignee", &WorkItem::assignee},
    {"owner", &WorkItem::owner}, {"category", &WorkItem::category},       {"formKey", &WorkItem::form_key}};

/// An open user task, which sees the variables of its execution.
class TaskContext : public ExecutionContext {
 public:
  using ExecutionContext::ExecutionContext;

  std::optional<Value> property(std::string_view name) override {
    if (const auto text = task_texts.find(name); text != task_texts.end()) {
      return text_or_null(*token().task.*text->second);
    }
    const auto found = task_properties.find(name);
    return found != task_properties.end() ? found->second(*this) : ExecutionContext::property(name);
  }

  bool set_property(std::string_view name, const Value& value) override {
    WorkItem& task = *token().task;
    if (const auto text = task_texts.find(name); text != task_texts.end()) {
      task.*text->second = value.to_string();
    } else if (name == "priority") {
      task.priority = value.get<int>();
    } else if (name == "dueDate") {
      task.due = value.is_null() ? std::nullopt : std::optional(parse_time(value.to_string()));
    } else {
      return false;
    }
    step().instance.touch(token());
    return true;
  }
};

}  // namespace

std::optional<Value> ExecutionContext::find(std::string_view name, Reach reach) {
  const Value* value = variables::find(step_.instance, token_, name, reach);
  missed_variable = value == nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

Variables ExecutionContext::all(Reach reach) { return variables::all(step_.instance, token_, reach); }

void ExecutionContext::set(const std::string& name, Value value, Reach reach) {
  variables::set(step_.instance, token_, name, std::move(value), reach);
}

void ExecutionContext::remove(std::string_view name, Reach reach) {
  variables::remove(step_.instance, token_, name, reach);
}

bool ExecutionContext::is_json_item(std::string_view name) {
  for (const definitions::Node* node = token_.node; node != nullptr; node = node->scope) {
    if (node->loop && node->loop->element_variable == name) return true;
  }
  return false;
}

std::optional<Value> ExecutionContext::property(std::string_view name) {
  const auto found = execution_properties.find(name);
  return found != execution_properties.end() ? std::optional(found->second(*this)) : std::nullopt;
}

std::unique_ptr<definitions::Context> ExecutionContext::parent() {
  if (token_.is_instance()) return nullptr;
  return std::make_unique<ExecutionContext>(step_, step_.instance.get(token_.parent));
}

std::unique_ptr<definitions::Context> ExecutionContext::task() {
  if (!has_task) return nullptr;
  auto task = std::make_unique<TaskContext>(step_, token_);
  task->event_name = event_name;
  return task;
}

std::unique_ptr<definitions::Context> ExecutionContext::find_task(std::string_view id) {
  for (Token* token : step_.instance.subtree(step_.instance.root())) {
    if (token->task && step_.instance.id(token->task->key) == id) return std::make_unique<TaskContext>(step_, *token);
  }
  return nullptr;
}

Value ExecutionContext::user() { return step_.user_value(); }

Value ExecutionContext::call(const std::string& bean, const std::string& method, std::vector<Value> arguments) {
  return step_.host.call(
      step_, token_,
      {.handler = bean + '.' + method, .arguments = std::move(arguments), .event = std::string(event_name)});
}

Value evaluate(ExecutionContext& context, const definitions::Expression& expression) {
  if (!expression) return {};
  return at_element(context.flow != nullptr ? context.flow->id : context.token().node->id,
                    [&] { return expression.evaluate(context); });
}

Value evaluate(Step& step, Token& token, const definitions::Expression& expression) {
  ExecutionContext context(step, token);
  return evaluate(context, expression);
}

std::string evaluate_text(Step& step, Token& token, const definitions::Expression& expression) {
  return evaluate(step, token, expression).to_string();
}

bool test(Step& step, Token& token, const definitions::Expression& condition, std::string_view element_id) {
  ExecutionContext context(step, token);
  return at_element(element_id, [&] { return condition.test(context); });
}

}  // namespace sluice::engine
