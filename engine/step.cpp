#include "engine/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/code.hpp"
#include "engine/elements/elements.hpp"
#include "engine/flows.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"

namespace sluice::engine {

using definitions::Flow;
using definitions::Node;

void Step::drain() {
  std::vector<Item> round;
  while (!agenda_.empty()) {
    round.clear();
    round.swap(agenda_);
    for (const auto& [move, token, flow] : round) {
      if (token->gone) continue;
      instance.touch(*token);
      switch (move) {
        case Move::arrive:
          do_arrive(*token);
          break;
        case Move::enter:
          do_enter(*token);
          break;
        case Move::leave:
          do_leave(*token);
          break;
        case Move::take:
          do_take(*token, *flow);
          break;
      }
    }
  }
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
  if (token.node->async && !elements::is_its_own_job(*this, token)) {
    jobs::create(*this, token, JobKind::enter, token.node->exclusive);
  } else if (arrivals_ > budget) {
    jobs::create(*this, token, JobKind::resume, false);
  } else {
    do_enter(token);
  }
}

void Step::do_enter(Token& token) {
  const Node& node = *token.node;
  token.visit = host.next_key();
  token.since = now;
  notify(*this, token, node.listeners, "start");
  if (is_skipped(*this, token)) return complete(token);
  std::visit([&](const auto& details) { elements::execute(*this, token, details); }, node.details);
}

void Step::complete(Token& token) {
  if (token.node->async_leave) {
    jobs::create(*this, token, JobKind::leave, token.node->exclusive_leave);
  } else {
    leave(token);
  }
}

void Step::do_leave(Token& token) {
  const Node& node = *token.node;
  notify(*this, token, node.listeners, "end");
  close_visit(token, {});
  if (node.triggerable) {
    triggers::abandon(*this, token, fmt::format("'{}' was skipped", node.id));
    instance.rekey(token, host.next_key());
  }
  const auto flows = choose_flows(*this, token);
  if (flows.empty()) return end(token);
  const Flow* own = triggers::flow_to_wait(token, flows);
  for (const Flow* flow : flows) plan(Move::take, flow == own ? token : spawn(instance.get(token.parent), node), flow);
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
  token.via = flow.target->is<definitions::ParallelGateway>() ? flow.id : "";
  arrive(token);
}

void Step::wait(Token& token, Awaits what) {
  token.awaits = what;
  instance.touch(token);
}

Token& Step::spawn(Token& parent, const Node& node) {
  const Key key = host.next_key();
  return instance.add(std::make_unique<Token>(Token{.key = key,
                                                    .scope = key,
                                                    .parent = parent.key,
                                                    .instance = parent.instance,
                                                    .definition = parent.definition,
                                                    .node = &node,
                                                    .since = now}));
}

void Step::end(Token& token) {
  Token& parent = instance.get(token.parent);
  discard(token);
  if (parent.child_count == 0) elements::finish_instance(*this, parent, token.node->id);
}

void Step::cancel(Token& token, const std::string& reason) {
  const auto tokens = instance.subtree(token);
  std::for_each(tokens.rbegin(), tokens.rend(), [&](Token* each) {
    if (each->is_instance()) instance.changes().ended.push_back({each->key, {}, reason});
    discard(*each, reason);
  });
}

void Step::discard(Token& token, const std::string& reason) {
  close_visit(token, reason);
  triggers::abandon(*this, token, reason.empty() ? "its token ended before it reached a wait" : reason);
  if (token.job) jobs::drop(*this, token);
  if (token.awaits == Awaits::join) elements::leave_join(*this, token);
  if (!token.variables.empty()) {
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
  token.visit = 0;
  token.task.reset();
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

}  // namespace sluice::engine
