// Messages and signals.
#include <fmt/core.h>

#include <array>
#include <set>

#include "grammar.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

void send_message(const Arguments& arguments) {
  const Message message{
      .name = arguments.message,
      .to = {arguments.business_key, arguments.instance, arguments.process, correlation_of(arguments)},
      .variables = variables_of(arguments),
      .time_to_live = lifetime_of(arguments),
      .start_if_absent = arguments.start};
  const MessageResult result = open_engine(arguments).messages().send(message);

  constexpr std::array<std::pair<const char*, const char*>, 3> outcomes{
      {{"delivered", "Delivered to instance"},
       {"started", "Started instance"},
       {"buffered", "It waits for its receiver as message"}}};
  const auto& [word, sentence] = outcomes.at(static_cast<std::size_t>(result.outcome));
  Report report(arguments);
  report.set("outcome", word);
  report.set("processInstanceId", or_null(result.process_instance_id));
  report.set("messageId", or_null(result.message_id));
  const bool waits = result.outcome == MessageResult::Outcome::buffered;
  report.say(fmt::format("{} {}.", sentence, waits ? result.message_id : result.process_instance_id));
  report.print();
}

void list_messages(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto query = filtered(engine.messages().buffered(), arguments);
  if (!arguments.message.empty()) query.where("name", arguments.message);
  if (!arguments.state.empty()) query.where("expired", arguments.state == "expired");
  Report report(arguments);
  report.list("Messages", query);
  report.print();
}

void delete_messages(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  const std::set<Id> ids(arguments.targets.begin(), arguments.targets.end());
  for (const Id& id : ids) {
    if (!engine.messages().buffered().id(id).find()) throw NotFound("there is no waiting or expired message " + id);
  }
  for (const Id& id : ids) engine.messages().discard(id);

  Report report(arguments);
  report.set("count", ids.size());
  report.say(fmt::format("Discarded {}.", counted(ids.size(), "message")));
  report.print();
}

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

}  // namespace

void add_message_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& messages = group(app, "message", "Messages; `message NAME` is short for `message deliver NAME`");
  Grammar(messages, arguments, "send", "Send a message that finds its receiver, and may wait for it", send_message)
      .on_database()
      .message_name()
      .options({option::business_key, option::instance, option::process})
      .correlation()
      .options({{"--ttl", "DURATION", &Arguments::lifetime, "How long it may wait for its receiver, such as PT1H"}})
      .flag("--start", &Arguments::start, "Start the process if no instance has the business key")
      .variables()
      .example("message send paid --db orders.db --business-key A-17 --var amount:=120")
      .example("message send shipped --db orders.db --correlate parcel=P-9 --ttl PT1H");
  Grammar(messages, arguments, "deliver", "Deliver a message to one execution that waits for it now", deliver_message)
      .on_database()
      .message_name()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({option::instance, option::business_key, option::activity, option::process})
      .variables()
      .example("message deliver paid --db orders.db --business-key A-17");
  Grammar(messages, arguments, "list", "List messages that wait or have expired, oldest first", list_messages)
      .on_database()
      .options({{"--name", "NAME", &Arguments::message, "Only messages of this name"}, option::business_key})
      .state("By default both", {"waiting", "expired"})
      .conditions()
      .limit()
      .example("message list --db orders.db --state expired");
  Grammar(messages, arguments, "delete", "Discard messages that wait or have expired", delete_messages)
      .on_database()
      .targets("ID", "A message's id", true)
      .example("message delete 4107 4109 --db orders.db");
  Grammar(app, arguments, "signal", "Broadcast a signal to whatever listens for it", send_signal)
      .on_database()
      .target("NAME", "The signal's name", true)
      .flag("--async", &Arguments::async, "Deliver it to each listener in a job")
      .variables()
      .example("signal --db orders.db shop-closed");
}

}  // namespace sluice::cli
