#include "engine/triggers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/callbacks.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::triggers {
namespace {

using definitions::Flow;
using definitions::Node;

bool is_leaving_wait(const Token& token) {
  return token.node->triggerable && token.job &&
         (token.job->kind == JobKind::leave || token.job->kind == JobKind::raise);
}

bool is_before_wait(const Token& token) {
  const bool is_passing = token.awaits == Awaits::job || token.awaits == Awaits::join;
  return is_passing && !token.is_standby() && !token.loop && token.node->leads_to_trigger && !is_leaving_wait(token);
}

/// The handler is running, or has yet to get its one call.
bool is_calling(const Token& token) {
  return token.job && (token.job->state == JobState::running || token.job->claims == 0);
}

void check(Step& step, Token& token) {
  const Id id = step.instance.id(token.key);
  if (token.is_instance()) {
    throw InvalidArgument(fmt::format("{} is a process instance; trigger the execution that waits in it: {}", id,
                                      describe_waits(step.instance, token)));
  }
  const std::string& activity = token.node->id;
  if (has_had_one(token)) {
    throw Conflict(fmt::format("execution {} at '{}' has been triggered already", id, activity));
  }
  if (can_take_one(token)) return;
  if (token.awaits == Awaits::task) {
    throw Conflict(fmt::format("execution {} is at the user task '{}'; complete task {} instead", id, activity,
                               step.instance.id(token.task->key)));
  }
  throw Conflict(
      fmt::format("execution {} at '{}' waits for {}, and is not on its way to a receive or triggerable task", id,
                  activity, to_string(token.awaits)));
}

}  // namespace

bool has_had_one(const Token& token) { return token.held || is_leaving_wait(token); }

bool can_take_one(const Token& token) { return token.awaits == Awaits::trigger || is_before_wait(token); }

bool trigger(Step& step, Token& token, HeldTrigger trigger, bool in_job) {
  check(step, token);
  for (const Variables* values : {&trigger.variables, &trigger.transient}) {
    for (const auto& [name, value] : *values) variables::check_name(name);
  }
  step.instance.touch(token);
  trigger.received = step.now;
  token.held = std::move(trigger);
  if (token.awaits != Awaits::trigger || is_calling(token)) {
    step.record(Event::Kind::held, token);
    return true;
  }
  if (in_job || token.held->is_report()) {
    go_on_in_job(step, token, false);
    return false;
  }
  if (token.job) jobs::drop(step, token);
  apply_held(step, token);
  if (!leaves_in_a_job(token)) token.carried.clear();
  step.complete(token);
  return false;
}

bool is_on_its_way(const Token& token, const Node& wait) {
  return is_before_wait(token) && definitions::is_next_wait(*token.node, wait);
}

void begin_wait(Step& step, Token& token) {
  step.wait(token, Awaits::trigger);
  if (token.held && !token.held->activity.empty() && token.held->activity != token.node->id) {
    abandon(step, token,
            fmt::format("it was meant for '{}', but the token went to '{}'", token.held->activity, token.node->id));
  }
  if (token.held && token.held->origin != HeldTrigger::Origin::trigger) {
    const std::string objection = callbacks::objection(*token.node, token.held->variables);
    if (!objection.empty()) abandon(step, token, objection);
  }
}

bool is_answered(const Token& token) { return token.held && token.awaits == Awaits::trigger; }

void apply_held(Step& step, Token& token) {
  HeldTrigger trigger = std::move(*token.held);
  token.held.reset();
  token.answer = variables::hash_of(trigger.variables, trigger.transient);
  step.record(Event::Kind::triggered, token, variables::names_of(trigger.variables)).key = 0;
  for (auto& [name, value] : trigger.variables) variables::set(step.instance, token, name, std::move(value));
  variables::set_all(step.instance, token, trigger.transient, definitions::Reach::transient);
  token.carried = std::move(trigger.transient);
  events::disarm(step, token);
}

void go_on_in_job(Step& step, Token& token, bool exclusive) {
  const std::size_t changed_before = step.instance.changed_scopes.size();
  if (token.held->is_report()) {
    callbacks::act_on_report(step, token);
  } else {
    apply_held(step, token);
    jobs::create(step, token, JobKind::leave, exclusive).immediate = true;
  }
  jobs::leave_conditions_to(step, token, changed_before);
}

bool outruns(const Token& token, Time deadline) {
  const auto& job = token.job;
  // It applies however the attempt ends, if there is to be one.
  const bool lacks_handler = job && !job->lacked.empty() && job->state != JobState::running;
  if (is_answered(token)) return token.held->received <= deadline && !lacks_handler;
  // A join, or a job in trouble, may take for ever, which is what deadlines are for.
  if (!job || job->is_held_up()) return false;
  if (token.held) return token.held->received <= deadline && (job->topic.empty() || job->state == JobState::running);
  return is_leaving_wait(token) && (job->state == JobState::running || job->created <= deadline);
}

void abandon(Step& step, Token& token, const std::string& reason) {
  if (!token.held) return;
  // Its URL has had its one answer, and must not move a later wait.
  if (token.held->origin != HeldTrigger::Origin::trigger) token.nonce = 0;
  step.instance.changes().strays.push_back(
      {step.host.next_key(), token.instance, token.key, token.node->id, std::move(*token.held), reason});
  token.held.reset();
}

const Flow* flow_to_wait(const Token& token, const std::vector<const Flow*>& flows) {
  if (flows.size() == 1) return flows.front();
  const Node* wait = token.held ? token.node->process->find(token.held->activity) : nullptr;
  const auto found = std::ranges::find_if(flows, [&](const Flow* flow) {
    return wait != nullptr ? definitions::is_next_wait(*flow->target, *wait) : flow->target->leads_to_trigger;
  });
  return found != flows.end() ? *found : flows.front();
}

std::string describe_waits(Instance& instance, Token& top) {
  constexpr int most = 10;
  std::string text;
  int count = 0;
  for (const Token* token : instance.subtree(top)) {
    if (token->awaits == Awaits::children || token->is_standby() || ++count > most) continue;
    const std::string where =
        token->instance != top.instance ? " of the called instance " + instance.id(token->instance) : "";
    text += fmt::format("{}{} at '{}'{} (waits for {})", text.empty() ? "" : ", ", instance.id(token->key),
                        token->node->id, where, to_string(token->awaits));
  }
  return count > most ? fmt::format("{} and {} more", text, count - most) : text;
}

}  // namespace sluice::engine::triggers
