// Messages and signals.
#include <fmt/core.h>

#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

std::string candidates(const Page<EventSubscription>& page) {
  return listed(page, [](const EventSubscription& each) {
    return fmt::format("'{}' at {} (execution {})", each.name, each.activity_id, each.execution_id);
  });
}

/// The one execution of the instance or business key that waits for the message.
Id find_receiver(Engine& engine, const Arguments& arguments) {
  const auto messages = engine.runtime().event_subscriptions().where("eventType", "message");
  const auto matches = filtered(messages, arguments).where("eventName", arguments.message).page(0, most_listed);
  if (matches.total == 1) return matches.records.front().execution_id;
  if (matches.total > 1) {
    throw Conflict(fmt::format("{} executions wait for the message '{}'; give one's id: {}", matches.total,
                               arguments.message, candidates(matches)));
  }
  const auto others =
      filtered(messages, {.business_key = arguments.business_key, .instance = arguments.instance}).page(0, most_listed);
  throw NotFound(fmt::format("no matching execution waits for the message '{}'; {}", arguments.message,
                             others.total == 0 ? "no such instance waits for any message"
                                               : "the messages that are awaited are " + candidates(others)));
}

}  // namespace

void deliver_message(const Arguments& arguments) {
  const bool by_id = names_execution_by_id(arguments);
  const Variables variables = variables_of(arguments);
  Engine engine = open_engine(arguments);
  const Id receiver = by_id ? arguments.target : find_receiver(engine, arguments);
  const auto execution = engine.runtime().send_message(receiver, arguments.message, variables);

  Report report(arguments);
  report.set("deliveredTo", receiver);
  report.moved("Delivered.", execution);
  report.print();
}

void send_signal(const Arguments& arguments) {
  const Variables variables = variables_of(arguments);
  Engine engine = open_engine(arguments);
  engine.runtime().broadcast(arguments.target, variables, {.async = arguments.async});

  Report report(arguments);
  report.set("signal", arguments.target);
  report.set("async", arguments.async);
  report.say(fmt::format("{} the signal '{}' for whatever listens.", arguments.async ? "Queued" : "Broadcast",
                         arguments.target));
  report.print();
}

}  // namespace sluice::cli
