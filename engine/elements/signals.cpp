#include "engine/elements/signals.hpp"

#include <algorithm>

#include "engine/context.hpp"
#include "engine/data.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"

namespace sluice::engine::signals {
namespace {

void deliver(Step& step, const Broadcast& signal, const std::function<bool(const Token&)>& is_meant) {
  for (Token* listener : step.instance.subscribers(Subscription::Type::signal, signal.name)) {
    // An earlier listener may have cancelled this one.
    if (!listener->subscription || !is_meant(*listener)) continue;
    const bool is_plain =
        !listener->definition->process->calls_in_step && listener->instance == step.instance.root_key();
    if (signal.delivery == Delivery::in_step || (signal.delivery == Delivery::in_step_if_plain && is_plain)) {
      events::fire(step, *listener, signal.payload);
      continue;
    }
    Token& courier = step.spawn(*listener, *listener->node, Role::courier);
    courier.carried = signal.payload;
    jobs::create(step, courier, JobKind::deliver, false).immediate = signal.delivery != Delivery::later;
  }
}

}  // namespace

void receive(Step& step, const Broadcast& signal) {
  deliver(step, signal,
          [](const Token& listener) { return !listener.node->event_as<definitions::Signal>()->is_local; });
}

void send(Step& step, Token& token, const definitions::Signal& signal) {
  const Broadcast thrown{evaluate_text(step, token, signal.name), data::map(step, token, token.node->out),
                         signal.async ? Delivery::later : Delivery::in_step};
  const Key sender = step.instance.root_key();
  const auto roots = signal.is_local ? std::vector<Key>() : step.host.listening_roots(thrown.name, 0, step.now, 2);
  if (std::ranges::any_of(roots, [&](Key root) { return root != sender; })) {
    step.effects.push_back({.apply = [thrown, sender, definition = token.definition, node = token.node](Step& first) {
      Token& errand = first.spawn_root(first.instance.root_key(), 0, *definition, *node, {});
      errand.errand = {thrown.name, thrown.delivery == Delivery::later, sender};
      errand.carried = thrown.payload;
      jobs::create(first, errand, JobKind::broadcast, false).immediate = true;
    }});
  }
  deliver(step, thrown, [&](const Token& listener) { return !signal.is_local || listener.instance == token.instance; });
}

void run_errand(Step& step, Token& errand) {
  Errand& state = *errand.errand;
  const auto roots = step.host.listening_roots(state.signal, state.reached, errand.since, roots_per_commit);
  const auto signal = std::make_shared<Broadcast>(
      Broadcast{state.signal, errand.carried, state.async ? Delivery::later : Delivery::at_once});
  for (const Key root : roots) {
    if (root != state.sender) step.effects.push_back({root, [signal](Step& theirs) { receive(theirs, *signal); }});
  }
  if (roots.size() < roots_per_commit) return step.discard(errand);
  state.reached = roots.back();
  jobs::create(step, errand, JobKind::broadcast, false).immediate = true;
}

void hand_over(Step& step, Token& courier, const Variables& payload) {
  Token& listener = step.instance.get(courier.parent);
  step.discard(courier);
  events::fire(step, listener, payload);
}

}  // namespace sluice::engine::signals
