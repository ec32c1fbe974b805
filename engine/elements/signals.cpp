#include "engine/elements/signals.hpp"

#include <algorithm>

#include "engine/context.hpp"
#include "engine/data.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"

namespace sluice::engine::signals {
namespace {

enum class Delivery : std::uint8_t { in_step, job_at_once, job };

Delivery usual_for(const ThrownSignal& signal) { return signal.async ? Delivery::job : Delivery::in_step; }

bool is_global(const Token& listener) { return !listener.node->event_as<definitions::Signal>()->is_local; }

void deliver(Step& step, const ThrownSignal& signal, Delivery delivery,
             const std::function<bool(const Token&)>& is_meant) {
  for (Token* listener : step.instance.subscribers(Subscription::Type::signal, signal.name)) {
    // An earlier listener may have cancelled this one.
    if (!listener->subscription || !is_meant(*listener)) continue;
    if (delivery == Delivery::in_step && !step.is_suspended(*listener)) {
      events::fire(step, *listener, signal.payload);
      continue;
    }
    Token& courier = step.spawn(*listener, *listener->node, Role::courier);
    courier.carried = signal.payload;
    jobs::create(step, courier, JobKind::deliver, false).immediate = delivery == Delivery::job_at_once;
  }
}

/// Once one signal of a step has an errand, all that follow join it: the first may make someone listen for the next.
void send_to_others(Step& step, const Token& thrower, const ThrownSignal& signal) {
  if (!step.errand) {
    const Key sender = step.instance.root_key();
    const auto roots = step.host.listening_roots(signal.name, 0, step.now, 2);
    if (std::ranges::all_of(roots, [&](Key root) { return root == sender; })) return;
    step.errand = std::make_shared<Errand>(Errand{.sender = sender});
    step.effects.push_back({.apply = [errand = step.errand, definition = thrower.definition, node = thrower.node](
                                         Step& first) { begin_errand(first, *definition, *node, *errand); }});
  }
  step.errand->signals.push_back(signal);
}

}  // namespace

void receive(Step& step, const ThrownSignal& signal) { deliver(step, signal, usual_for(signal), is_global); }

void send(Step& step, Token& token, const definitions::Signal& signal) {
  const ThrownSignal thrown{evaluate_text(step, token, signal.name), data::map(step, token, token.node->out),
                            signal.async};
  if (!signal.is_local) send_to_others(step, token, thrown);
  deliver(step, thrown, usual_for(thrown),
          [&](const Token& listener) { return !signal.is_local || listener.instance == token.instance; });
}

void begin_errand(Step& step, const Definition& definition, const definitions::Node& node, Errand errand) {
  Token& token = step.spawn_root(step.instance.root_key(), 0, definition, node, {});
  token.errand = std::move(errand);
  jobs::create(step, token, JobKind::broadcast, false).immediate = true;
}

void run_errand(Step& step, Token& errand) {
  Errand& state = *errand.errand;
  if (state.reached == 0) {
    state.since = step.now;
    state.last = step.host.last_listening_root(state.signals.front().name);
  }
  const auto signal = std::make_shared<ThrownSignal>(state.signals.front());
  const auto by = [signal](Delivery delivery) {
    return [=](Step& theirs) { deliver(theirs, *signal, delivery, is_global); };
  };
  auto roots = step.host.listening_roots(signal->name, state.reached, state.since, roots_per_commit);
  std::erase_if(roots, [&](Key root) { return root > state.last; });
  for (const Key root : roots) {
    // A listener that fails gets a failed job of its own, and holds up neither the others nor the sender.
    if (root != state.sender) step.effects.push_back({root, by(usual_for(*signal)), by(Delivery::job_at_once)});
  }
  state.reached = roots.size() == roots_per_commit ? roots.back() : 0;
  if (state.reached == 0) state.signals.erase(state.signals.begin());
  if (state.signals.empty()) return step.discard(errand);
  jobs::create(step, errand, JobKind::broadcast, false).immediate = true;
}

void hand_over(Step& step, Token& courier, const Variables& payload) {
  Token& listener = step.instance.get(courier.parent);
  step.discard(courier);
  events::fire(step, listener, payload);
}

}  // namespace sluice::engine::signals
