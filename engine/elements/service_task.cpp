// The tasks that run code or call out.
#include <fmt/core.h>

#include <algorithm>

#include "engine/callbacks.hpp"
#include "engine/code.hpp"
#include "engine/data.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::elements {
namespace {

using definitions::ServiceTask;

const ServiceTask& task_of(const Token& token) { return *token.node->as<ServiceTask>(); }

std::string topic_of(Step& step, Token& token, const std::string& handler) {
  const definitions::Expression& topic = task_of(token).topic;
  if (!topic) return step.host.topic_of(handler);
  std::string name = evaluate_text(step, token, topic);
  if (name.empty()) throw StepFailed(fmt::format("at '{}': {} yields no topic", token.node->id, topic.source()));
  return name;
}

/// Who does a call.
struct Route {
  std::string handler, topic;
};

Route route_of(Step& step, Token& token) {
  std::string handler = handler_of(step, token, task_of(token).code);
  std::string topic = topic_of(step, token, handler);
  return {std::move(handler), std::move(topic)};
}

void follow(Step& step, Token& token, Route route) {
  token.job->handler = std::move(route.handler);
  token.job->exclusive = token.node->async && token.node->exclusive;
  token.job->topic.clear();
  if (!route.topic.empty()) jobs::give_to_workers(step, token, std::move(route.topic));
}

/// True if its work is done outside any step, or after its wait has committed.
bool needs_job(Step& step, Token& token, const ServiceTask& task) {
  if (token.node->triggerable || task.topic) return true;
  if (!token.node->async && !step.host.binds_topics()) return false;
  const std::string handler = handler_of(step, token, task.code);
  return !handler.empty() && (token.node->async || !step.host.topic_of(handler).empty());
}

}  // namespace

void execute(Step& step, Token& token, const ServiceTask& task) {
  if (!needs_job(step, token, task)) {
    store_result(step, token, do_work(step, token));
    return step.complete(token);
  }
  const bool immediate = !token.node->async || !is_its_own_job(step, token);
  create_call(step, token).immediate = immediate;
  if (token.node->triggerable) triggers::begin_wait(step, token);
}

Job& create_call(Step& step, Token& token) {
  Route route = route_of(step, token);
  callbacks::prepare(step, token);
  Job& job = jobs::create(step, token, JobKind::call, false);
  follow(step, token, std::move(route));
  return job;
}

void direct_call(Step& step, Token& token) { follow(step, token, route_of(step, token)); }

bool is_its_own_job(Step& step, Token& token) {
  const definitions::Node& node = *token.node;
  const auto* task = node.as<ServiceTask>();
  if (task == nullptr || node.skip || task->code.computed_handler || !node.inputs.empty()) return false;
  if (task->topic && !task->topic.is_literal()) return false;
  const auto is_computed = [](const definitions::Node* boundary) { return events::can_fail_to_arm(*boundary); };
  if (token.role != Role::iteration && std::ranges::any_of(node.boundaries, is_computed)) return false;
  if (std::ranges::contains(node.listeners, "start", &definitions::Listener::event)) return false;
  return node.triggerable || task->topic || !handler_of(step, token, task->code).empty();
}

Value do_work(Step& step, Token& token) {
  // Only a script has these.
  const Variables given = data::map(step, token, token.node->in);
  variables::set_all(step.instance, token, given, definitions::Reach::transient_local);
  ExecutionContext context(step, token);
  Value result = run(context, task_of(token).code);
  for (const auto& [name, value] : given) context.remove(name, definitions::Reach::transient_local);
  return result;
}

Call call_of(Step& step, Token& token, std::string handler) {
  ExecutionContext context(step, token);
  return prepare_call(context, task_of(token).code, std::move(handler));
}

const std::string* transient_result_of(const Token& token) {
  const ServiceTask& task = task_of(token);
  return is_transient(task.result_reach) && !task.result_variable.empty() ? &task.result_variable : nullptr;
}

void store_result(Step& step, Token& token, const Value& result) {
  const ServiceTask& task = task_of(token);
  if (task.result_variable.empty()) return;
  variables::set(step.instance, token, task.result_variable, result, task.result_reach);
}

}  // namespace sluice::engine::elements
