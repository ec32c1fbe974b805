// What callers ask of the engine.
#include <fmt/core.h>

#include <algorithm>

#include "simulation.hpp"
#include "ticket.hpp"

namespace sluice::test::simulation {

using namespace std::chrono_literals;
using Kind = Delivery::Kind;

/// Empty for half of the calls.
std::string Simulation::new_key() {
  return random_.one_in(2) ? "" : fmt::format("{}-{}", format_time(journal_.began), ++keys_);
}

Variables Simulation::payload(const Delivery& delivery) {
  Variables values = delivery.variables();
  if (has_faults_ && random_.one_in(6)) values["flag"] = random_.one_in(2);
  return values;
}

void Simulation::start() {
  Delivery& delivery = journal_.add(Kind::start);
  const std::string order = random_.of({"A", "A", "B"});
  const StartOptions options{.business_key = order,
                             .variables = {{"n", random_.below(4)}, {"order", order}},
                             .name = delivery.mark(),
                             .idempotency_key = new_key()};
  send({.what = "start " + delivery.mark(),
        .action = [this, options](Engine& engine) { return journal_.name(engine.runtime().start("p", options).id); },
        .delivery = &delivery,
        .is_fresh = true,
        .is_repeatable = !options.idempotency_key.empty()});
}

void Simulation::trigger(const Id& execution, bool is_fresh) {
  Delivery& delivery = journal_.add(Kind::trigger, execution);
  const Variables values = payload(delivery);
  StepOptions options{.idempotency_key = new_key()};
  if (random_.one_in(3)) options.transient_variables = {{"passing", delivery.number}};
  if (is_fresh) handed_out_.push_back(execution);
  const auto action = [=, this](Engine& engine) {
    const TriggerResult result = engine.runtime().trigger(execution, values, options);
    journal_.covered.insert(result.held ? "early trigger" : "trigger in time");
    return fmt::format("{}, now at {}", result.held ? "held" : "applied",
                       result.execution ? result.execution->activity_id : "its end");
  };
  send({.what = fmt::format("trigger {} with {}", journal_.name(execution), delivery.mark()),
        .action = action,
        .delivery = &delivery,
        .is_fresh = is_fresh,
        .is_repeatable = !options.idempotency_key.empty()});
  if (!is_fresh && delivery.fate == Delivery::Fate::refused) journal_.covered.insert("late or repeated trigger");
}

void Simulation::trigger_by_place(const Execution& execution) {
  std::vector<std::string> waits;
  for (const auto& [id, element] : model_.elements) {
    if (element.is_triggerable && (execution.waits_for != "trigger" || id == execution.activity_id))
      waits.push_back(id);
  }
  if (waits.empty()) return;
  Wait wait{.activity_id = random_.among(waits)};
  if (execution.business_key.empty() || random_.one_in(2)) {
    wait.process_instance_id = execution.process_instance_id;
  } else {
    wait.business_key = execution.business_key;
  }
  Delivery& delivery = journal_.add(Kind::trigger);
  const auto action = [this, wait, values = payload(delivery)](Engine& engine) {
    const bool is_held = engine.runtime().trigger(wait, values).held;
    journal_.covered.insert("trigger by place");
    return is_held ? "held" : "applied";
  };
  send({fmt::format("trigger at {} with {}", wait.activity_id, delivery.mark()), action, &delivery});
}

void Simulation::trigger_some_wait() {
  if (!handed_out_.empty() && random_.one_in(3)) {
    return trigger(Id(random_.one_in(2) ? handed_out_.back() : random_.among(handed_out_)), false);
  }
  std::vector<Execution> found = reader().runtime().executions().where("waiting", true).list();
  std::erase_if(found, [](const Execution& each) { return each.waits_for == "task" || each.waits_for == "event"; });
  if (found.empty()) return;
  const Execution& execution = random_.among(found);
  switch (random_.below(6)) {
    case 0:
      return trigger_by_place(execution);
    case 1:
      return send({.what = "ask for the URL of " + journal_.name(execution.id),
                   .action =
                       [this, id = execution.id](Engine& engine) {
                         tickets_.push_back({id, engine.callbacks().url(id)});
                         return "it";
                       },
                   .is_fresh = true});
    default:
      return trigger(execution.id, true);
  }
}

void Simulation::call_back() {
  if (tickets_.empty()) return trigger_some_wait();
  const Ticket ticket = random_.one_in(2) ? tickets_.back() : random_.among(tickets_);
  const Kind kind =
      strikes("error callback", 5) ? Kind::error : (strikes("failure callback", 5) ? Kind::failure : Kind::trigger);
  // A wait goes on after a failure, or an error that nothing catches.
  Delivery& delivery = journal_.add(kind, kind == Kind::trigger ? ticket.execution : Id());
  Callback callback{.variables = kind == Kind::failure ? Variables() : payload(delivery)};
  if (kind != Kind::trigger) {
    callback.kind = kind == Kind::error ? Callback::Kind::error : Callback::Kind::failure;
    callback.error_code = "E1";
    callback.error_message = injected + ' ' + delivery.mark();
  }
  const auto action = [this, ticket, callback](Engine& engine) {
    const bool is_first = engine.callbacks().deliver(ticket_in(ticket.url), callback);
    journal_.covered.insert(is_first ? "callback" : "repeated callback");
    return "thanks";
  };
  send({.what = fmt::format("call {} back with {}", journal_.name(ticket.execution), delivery.mark()),
        .action = action,
        .delivery = &delivery,
        .is_repeatable = true});
}

void Simulation::complete(const UserTask& task) {
  Delivery& delivery = journal_.add(Kind::other, task.id);
  const CompleteOptions options{.idempotency_key = new_key()};
  const auto action = [id = task.id, values = payload(delivery), options](Engine& engine) {
    engine.tasks().complete(id, values, options);
    return "done";
  };
  send({.what = fmt::format("complete {} of '{}', due {}, with {}", task.activity_id, task.assignee,
                            journal_.name(task.due.value_or(Time())), delivery.mark()),
        .action = action,
        .delivery = &delivery,
        .is_fresh = true,
        .is_repeatable = !options.idempotency_key.empty()});
  if (!strikes("task completed twice", 4)) return;
  Delivery& again = journal_.add(Kind::other, task.id);
  send({"complete it again with " + again.mark(),
        [id = task.id, values = again.variables()](Engine& engine) {
          engine.tasks().complete(id, values);
          return "done";
        },
        &again});
}

void Simulation::fire(const EventSubscription& subscription) {
  if (subscription.execution_id.empty()) return subscription.type == "signal" ? broadcast() : post_message();
  if (subscription.type == "conditional") {
    return set_variables(subscription.execution_id, {{"flag", !has_faults_ || !random_.one_in(3)}});
  }
  const bool is_once = model_.elements.at(subscription.activity_id).catches;
  Delivery& delivery = journal_.add(Kind::other, is_once ? subscription.id : Id());
  const StepOptions options{.idempotency_key = new_key()};
  const auto action = [to = subscription, values = payload(delivery), options](Engine& engine) {
    const auto after = to.type == "signal" ? engine.runtime().send_signal(to.execution_id, to.name, values, options)
                                           : engine.runtime().send_message(to.execution_id, to.name, values, options);
    return after ? after->activity_id : "its end";
  };
  send({.what = fmt::format("send {} to {} with {}", subscription.name, subscription.activity_id, delivery.mark()),
        .action = action,
        .delivery = &delivery,
        .is_fresh = true,
        .is_repeatable = !options.idempotency_key.empty()});
}

void Simulation::post_message() {
  Delivery& delivery = journal_.add(Kind::message);
  Message message{.name = "paid", .variables = payload(delivery), .idempotency_key = new_key()};
  if (!random_.one_in(4)) message.time_to_live = random_.of<Duration>({20min, 30 * 24h});
  const std::string order = random_.of({"A", "A", "B"});
  if (model_.xml.contains("messageRef='open'") && !random_.one_in(3)) {
    message.name = "open";
    message.to.business_key = "R";
    message.start_if_absent = true;
  } else if (random_.one_in(3)) {
    message.to.correlation = {{"order", order}};
  } else {
    message.to.business_key = order;
  }
  const auto action = [this, message](Engine& engine) {
    constexpr std::array outcomes{"message delivered", "message starts an instance", "message waits"};
    return *journal_.covered.insert(outcomes.at(static_cast<int>(engine.messages().send(message).outcome))).first;
  };
  send({.what = fmt::format("post {} for {} with {}", message.name, order, delivery.mark()),
        .action = action,
        .delivery = &delivery,
        .is_repeatable = !message.idempotency_key.empty()});
}

void Simulation::broadcast() {
  const std::string signal = random_.of({"alert", "alert", "last"});
  const BroadcastOptions options{.async = random_.one_in(3)};
  // One that goes by a job, as it does for a suspended instance, may find its listener cancelled.
  const bool must_arrive = !options.async && !reader()
                                                  .runtime()
                                                  .executions()
                                                  .where("signalEventSubscriptionName", signal)
                                                  .where("suspended", false)
                                                  .list(1)
                                                  .empty();
  Delivery& delivery = journal_.add(Kind::other);
  const auto action = [this, signal, values = delivery.variables(), options](Engine& engine) {
    engine.runtime().broadcast(signal, values, options);
    journal_.covered.insert("broadcast");
    return "sent";
  };
  send({fmt::format("broadcast {} with {}", signal, delivery.mark()), action, must_arrive ? &delivery : nullptr, true});
}

void Simulation::set_variables(const Id& execution, Variables values) {
  const std::string shown = values.begin()->first + " = " + values.begin()->second.to_string();
  Delivery& delivery = journal_.add(Kind::other);
  values.merge(delivery.variables());
  const auto action = [execution, values](Engine& engine) {
    engine.runtime().set_variables(execution, values);
    return "done";
  };
  send({fmt::format("set {} and {} at {}", shown, delivery.mark(), journal_.name(execution)), action, &delivery, true});
}

void Simulation::repeat_a_request() {
  // A key is kept for a day.
  std::erase_if(repeatable_, [&](const Request& request) { return cluster_.now - request.sent > 12h; });
  if (repeatable_.empty() || !strikes("request sent again", 1)) return;
  // It is taken out, since a twin would wait for one that has paused.
  std::swap(random_.among(repeatable_), repeatable_.back());
  Request request = std::move(repeatable_.back());
  repeatable_.pop_back();
  send(std::move(request));
}

}  // namespace sluice::test::simulation
