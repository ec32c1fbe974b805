// What a token does when it reaches an event.
#include <fmt/core.h>

#include "engine/code.hpp"
#include "engine/data.hpp"
#include "engine/elements/compensation.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/elements/faults.hpp"
#include "engine/elements/loops.hpp"
#include "engine/elements/signals.hpp"

namespace sluice::engine::elements {
namespace {

using namespace definitions;

Token* nearest_loop(Step& step, Token& token) {
  for (Token* at = &token; at->parent != 0;) {
    at = &step.instance.get(at->parent);
    if (at->loop && !at->node->loop->is_standard) return at;
  }
  return nullptr;
}

class Thrower {
 public:
  Thrower(Step& step, Token& token) : step_(step), token_(token) {}

  void operator()(const auto& /*nothing to throw*/) const { step_.complete(token_); }

  void operator()(const Signal& signal) const {
    signals::send(step_, token_, signal);
    if (!token_.gone) step_.complete(token_);
  }

  void operator()(const Fault& fault) const {
    const faults::Thrown thrown{
        fault.kind, fault.code, fault.reference, {}, data::map(step_, token_, token_.node->out)};
    if (faults::would_interrupt(step_, token_, thrown)) step_.conclude(token_);
    faults::raise(step_, token_, thrown);
    if (!token_.gone) step_.complete(token_);
  }

  void operator()(const Link& link) const {
    step_.conclude(token_);
    token_.node = link.target;
    step_.arrive(token_);
  }

  void operator()(const Terminate& terminate) const {
    step_.conclude(token_);
    const std::string& id = token_.node->id;
    const std::string reason = fmt::format("terminate end event ({})", id);
    Token* loop = terminate.multi_instance && !terminate.all ? nearest_loop(step_, token_) : nullptr;
    Token& scope = loop != nullptr ? *loop : terminate.all ? step_.instance.root() : step_.instance.get(token_.parent);
    for (Token* inner : step_.instance.subtree(scope)) {
      if (inner != &scope && inner->is_instance()) notify(step_, *inner, inner->node->listeners, "end");
    }
    if (loop != nullptr) return loops::finish(step_, *loop, reason);
    step_.cancel_children(scope, reason, [](const Token& child) { return !child.is_standby(); });
    if (scope.is_instance()) scope.header->delete_reason = reason;
    finish_scope(step_, scope, id);
  }

  void operator()(const Cancel& /*cancel*/) const {
    step_.conclude(token_);
    compensation::cancel_transaction(step_, step_.instance.get(token_.parent));
  }

  void operator()(const Compensate& compensate) const { compensation::compensate(step_, token_, compensate); }

 private:
  Step& step_;
  Token& token_;
};

}  // namespace

void execute(Step& step, Token& token, const StartEvent& /*event*/) { step.complete(token); }

void execute(Step& step, Token& token, const BoundaryEvent& /*event*/) { step.complete(token); }

void execute(Step& step, Token& token, const CatchEvent& /*event*/) {
  if (token.node->event_as<Link>() != nullptr) return step.complete(token);
  events::arm(step, token);
  step.wait(token, Awaits::event);
}

void execute(Step& step, Token& token, const ThrowEvent& /*event*/) {
  std::visit(Thrower(step, token), token.node->event);
}

void execute(Step& step, Token& token, const PassThrough& /*element*/) { step.complete(token); }

}  // namespace sluice::engine::elements
