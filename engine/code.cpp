#include "engine/code.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/variables.hpp"

namespace sluice::engine {

std::string handler_of(Step& step, Token& token, const definitions::Code& code) {
  if (code.computed_handler) {
    std::string name = evaluate_text(step, token, code.computed_handler);
    if (!name.empty()) return name;
    throw StepFailed(
        fmt::format("at '{}': {} yields no handler's name", token.node->id, code.computed_handler.source()));
  }
  if (code.is_built_in && step.host.has_handler(token.node->id)) return token.node->id;
  if (!code.expression) return code.handler;
  const auto call = code.expression.bean_call();
  if (!call || variables::find(step.instance, token, call->bean) != nullptr) return {};
  return call->bean + '.' + call->method;
}

Call prepare_call(ExecutionContext& context, const definitions::Code& code, std::string handler) {
  Call call{.handler = std::move(handler), .event = std::string(context.event_name)};
  if (code.is_built_in && call.handler == code.handler) return call;
  for (const auto& [name, value] : code.fields) call.fields.insert_or_assign(name, evaluate(context, value));
  if (code.expression) {
    call.arguments = at_element(context.token().node->id, [&] { return code.expression.arguments(context); });
  }
  return call;
}

const definitions::Code* built_in_of(const Token& token, std::string_view handler) {
  const auto* task = token.node->as<definitions::ServiceTask>();
  return task != nullptr && task->code.is_built_in && task->code.handler == handler ? &task->code : nullptr;
}

std::vector<FieldPart> field_parts(Step& step, Token& token, const definitions::Code& code, std::string_view name) {
  const auto field = std::ranges::find(code.fields, name, &definitions::Field::name);
  if (field == code.fields.end()) return {};
  ExecutionContext context(step, token);
  return field->value.parts(context);
}

Value run(ExecutionContext& context, const definitions::Code& code) {
  Step& step = context.step();
  std::string handler = handler_of(step, context.token(), code);
  if (handler.empty()) return evaluate(context, code.expression);
  return step.host.call(step, context.token(), prepare_call(context, code, std::move(handler)));
}

void run(ExecutionContext& context, const definitions::Listener& listener) {
  Value result = run(context, listener.code);
  if (!listener.result_variable.empty())
    context.set(listener.result_variable, std::move(result), definitions::Reach::visible);
}

void notify(Step& step, Token& token, const std::vector<definitions::Listener>& listeners, std::string_view event,
            const definitions::Flow* flow) {
  for (const definitions::Listener& listener : listeners) {
    if (listener.event != event) continue;
    ExecutionContext context(step, token);
    context.event_name = event.empty() ? "take" : event;
    context.flow = flow;
    run(context, listener);
  }
}

}  // namespace sluice::engine
