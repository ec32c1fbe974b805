#include "engine/step.hpp"

#include <fmt/core.h>

#include <ranges>
#include <sluice/error.hpp>

#include "engine/code.hpp"
#include "engine/data.hpp"
#include "engine/elements/compensation.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/elements/faults.hpp"
#include "engine/elements/loops.hpp"
#include "engine/flows.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"

namespace sluice::engine {

using definitions::Flow;
using definitions::Node;

void Step::drain() {
  is_draining_ = true;
  events::test_conditions(*this);
  std::vector<Item> round;
  while (!agenda_.empty() || test_joins()) {
    round.clear();
    round.swap(agenda_);
    for (const Item& item : round) {
      if (item.token->gone) continue;
      perform(item);
      events::test_conditions(*this);
    }
  }
  is_draining_ = false;
}

void Step::perform(const Item& item) {
  Token& token = *item.token;
  instance.touch(token);
  stir(token);
  try {
    switch (item.move) {
      case Move::arrive:
        return do_arrive(token);
      case Move::enter:
        return do_enter(token);
      case Move::leave:
        return do_leave(token);
      case Move::take:
        return do_take(token, *item.flow);
    }
  } catch (const BpmnError& error) {
    faults::raise(*this, token, faults::thrown_by(error));
  }
}

void Step::stir(const Token& token) {
  if (token.definition->process->has_inclusive_join && !token.is_instance()) stirred_.insert(token.parent);
}

bool Step::test_joins() {
  for (const Key key : std::exchange(stirred_, {})) {
    if (Token* scope = instance.find(key)) elements::test_inclusive_joins(*this, *scope);
  }
  return !agenda_.empty() || !stirred_.empty();
}

void Step::resume(Token& token) {
  if (instance.root().header->spent >= host.limits().loop_limit) {
    throw PermanentFailure(
        fmt::format("the instance entered {} flow nodes without waiting, most lately '{}'; it is "
                    "probably in an endless loop",
                    host.limits().loop_limit, token.node->id));
  }
  resumed_ = true;
  arrive(token);
}

void Step::do_arrive(Token& token) {
  const int budget = host.limits().step_budget;
  if (++arrivals_ == budget + 1) {
    std::int64_t& spent = instance.root().header->spent;
    spent = (resumed_ ? spent : 0) + budget;
  }
  if (token.node->async && !token.is_loop_body() && !elements::is_its_own_job(*this, token)) {
    jobs::create(*this, token, JobKind::enter, token.node->exclusive);
  } else if (arrivals_ > budget || goes_on_in_a_job || is_suspended(token)) {
    jobs::create(*this, token, JobKind::resume, false);
  } else {
    do_enter(token);
  }
}

void Step::do_enter(Token& token) {
  const Node& node = *token.node;
  token.awaits = Awaits::nothing;
  // A boundary event's visit begins when it is armed.
  if (token.visit == 0) token.since = now;
  if (!token.is_loop_body()) {
    if (token.visit == 0) token.visit = host.next_key();
    data::enter(*this, token);
  }
  notify(*this, token, node.listeners, "start");
  if (token.is_loop_body()) {
    loops::begin(*this, token);
  } else if (is_skipped(*this, token)) {
    complete(token);
  } else {
    std::visit([&](const auto& details) { elements::execute(*this, token, details); }, node.details);
  }
  const bool waits =
      !token.gone && token.awaits != Awaits::nothing && !(token.job && token.job->kind == JobKind::leave);
  if (waits && token.role != Role::iteration) events::arm_listeners(*this, token, node.boundaries);
}

void Step::complete(Token& token) {
  events::disarm(*this, token);
  wait(token, Awaits::nothing);
  if (leaves_in_a_job(token)) {
    jobs::create(*this, token, JobKind::leave, token.node->exclusive_leave);
  } else if (token.role == Role::iteration && is_draining_) {
    // At once, so that a completion condition stops the instances that have yet to begin.
    perform({Move::leave, &token, nullptr});
  } else {
    leave(token);
  }
}

void Step::conclude(Token& token) {
  notify(*this, token, token.node->listeners, "end");
  if (!token.is_loop_body()) data::leave(*this, token);
  if (token.node->gives_result && token.role != Role::iteration) data::keep_result(*this, token);
  close_visit(token, {});
}

void Step::do_leave(Token& from) {
  const Node& node = *from.node;
  from.awaits = Awaits::nothing;
  from.forget_deleted_job();
  // What follows an answer may be tried in the caller's step first, and then in a job. Another answer is other work.
  if (const std::int64_t answer = std::exchange(from.answer, 0)) {
    cause = fmt::format("{}-{:x}", name_of(from.visit, from.since), answer);
  }
  conclude(from);
  compensation::remember(*this, from);
  if (from.role == Role::iteration) return loops::finish_iteration(*this, from);
  if (node.outgoing.empty()) return end(from);

  // A scope's token takes its variables with it.
  Token& parent = instance.get(from.parent);
  const bool is_scope = from.is_loop_body() || node.is<definitions::SubProcess>();
  Token& token = is_scope ? spawn(parent, node) : from;
  if (is_scope) {
    token.held = std::exchange(from.held, std::nullopt);
    discard(from);
  } else if (node.triggerable) {
    triggers::abandon(*this, token, fmt::format("'{}' ended without it", node.id));
    instance.rekey(token, host.next_key());
    token.nonce = token.failed_calls = 0;
  } else if (definitions::is_other_wait(node)) {
    // A URL from before here was for a wait that the token has not taken.
    token.nonce = 0;
  }
  const auto flows = choose_flows(*this, token);
  const Flow* own = triggers::flow_to_wait(token, flows);
  token.race = 0;
  token.racers.clear();
  std::vector<Token*> racers;
  for (const Flow* flow : flows) {
    Token& taker = flow == own ? token : spawn(parent, node);
    if (node.is<definitions::EventGateway>()) racers.push_back(&taker);
    plan(Move::take, taker, flow);
  }
  if (!racers.empty()) events::begin_race(*this, racers);
}

void Step::do_take(Token& token, const Flow& flow) {
  if (!flow.listeners.empty()) {
    for (const char* event : {"start", "take", "", "end"}) notify(*this, token, flow.listeners, event, &flow);
  }
  Event& taken = record(Event::Kind::flow, token);
  taken.key = host.next_key();
  taken.element = flow.id;
  token.node = flow.target;
  token.since = now;
  token.via = flow.target->is_join() ? flow.id : "";
  arrive(token);
}

void Step::wait(Token& token, Awaits what) {
  token.awaits = what;
  instance.touch(token);
  if (token.held && definitions::is_other_wait(*token.node) && what != Awaits::job) {
    triggers::abandon(*this, token, fmt::format("the token went to '{}', which takes no trigger", token.node->id));
  }
}

Token& Step::spawn(Token& parent, const Node& node, Role role) {
  ++spawns_;
  const Key key = host.next_key();
  return instance.add(std::make_unique<Token>(Token{.key = key,
                                                    .scope = key,
                                                    .parent = parent.key,
                                                    .instance = parent.instance,
                                                    .definition = parent.definition,
                                                    .node = &node,
                                                    .role = role,
                                                    .since = now}));
}

Token& Step::spawn_root(Key key, Key parent, const Definition& definition, const Node& node, Header header) {
  return instance.add(std::make_unique<Token>(Token{.key = key,
                                                    .scope = key,
                                                    .parent = parent,
                                                    .instance = key,
                                                    .definition = &definition,
                                                    .node = &node,
                                                    .role = node.scope == nullptr ? Role::plain : Role::standing,
                                                    .since = now,
                                                    .header = std::move(header)}));
}

void Step::end(Token& token) {
  Token& parent = instance.get(token.parent);
  discard(token);
  if (!parent.has_active_children()) return elements::finish_scope(*this, parent, token.node->id);
  if (!token.node->is_event_sub_process()) elements::close_if_main_flow_ended(*this, parent);
}

void Step::cancel(Token& token, const std::string& reason) {
  for (Token* each : instance.subtree(token) | std::views::reverse) {
    try {
      if (each->awaits == Awaits::task && !is_quiet) elements::notify_task(*this, *each, "delete");
    } catch (const BpmnError& error) {
      throw HandlerFailed(fmt::format("at '{}': a task that is being cancelled cannot raise the {}", each->node->id,
                                      faults::describe(faults::thrown_by(error))));
    }
    if (each->is_instance()) each->header->delete_reason = reason;
    discard(*each, reason);
  }
}

void Step::cancel_children(Token& parent, const std::string& reason,
                           const std::function<bool(const Token&)>& is_meant) {
  if (parent.child_count == 0) return;
  for (Token* child : instance.children(parent)) {
    if (is_meant(*child)) cancel(*child, reason);
  }
}

void Step::discard(Token& token, const std::string& reason) {
  stir(token);
  close_visit(token, reason);
  triggers::abandon(*this, token, reason.empty() ? "its token ended before it reached a wait" : reason);
  if (token.job) jobs::drop(*this, token);
  events::unsubscribe(*this, token);
  if (token.awaits == Awaits::join) elements::leave_join(*this, token);
  if (token.loop) loops::clear(*this, token);
  if (!token.variables.empty() && token.role != Role::record) {
    Event& kept = record(Event::Kind::variables, token);
    kept.key = token.scope;
    kept.element.clear();
    kept.variables = token.variables;
  }
  instance.remove(token);
}

void Step::close_visit(Token& token, const std::string& reason) {
  if (token.visit == 0) return;
  instance.changes().events.emplace_back(visit_of(token)).detail = reason;
  token.visit = token.called = 0;
  token.task.reset();
}

std::string Step::name_of(Key key, Time created) const {
  return fmt::format("{}-{:x}", instance.id(key), created.time_since_epoch().count());
}

std::string Step::next_idempotency_key(const Token& token) {
  if (cause.empty()) return name_of(host.next_key(), now);
  const std::uint64_t place = stable_hash(token.node->id, stable_hash(token.definition->process->key));
  return fmt::format("{}-{:x}-{}", cause, place, ++keyed_calls_[token.node]);
}

Event& Step::record(Event::Kind kind, const Token& token, std::string detail) {
  auto& events = instance.changes().events;
  if (events.empty()) events.reserve(8);
  return events.emplace_back(Event{.kind = kind,
                                   .instance = token.instance,
                                   .token = token.key,
                                   .key = token.job ? token.job->key : 0,
                                   .element = token.node->id,
                                   .start = now,
                                   .detail = std::move(detail)});
}

Event& Step::record_repair(Event::Kind kind, const Token& token, std::string detail) {
  if (!user.empty()) detail += detail.empty() ? "by " + user : " (by " + user + ")";
  Event& event = record(kind, token, std::move(detail));
  if (token.is_instance()) event.element.clear();
  return event;
}

}  // namespace sluice::engine
