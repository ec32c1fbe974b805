#include "start_triggers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "configuration.hpp"
#include "repairs.hpp"
#include "terminal.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

void list_triggers(const Arguments& arguments) {
  auto triggers = open_to_read(arguments).start_triggers().list();
  if (!arguments.state.empty()) {
    std::erase_if(triggers, [&](const StartTrigger& trigger) { return to_string(trigger.state) != arguments.state; });
  }
  Report report(arguments);
  report.list("Start triggers", rows(triggers));
  report.print();
}

void show_trigger(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  Report report(arguments);
  report.details(fields(engine.start_triggers().get(arguments.target)));
  auto events = engine.start_triggers().requests().where("trigger", arguments.target);
  report.table("latestEvents", "Latest events", rows(events.order_by("time", Order::descending).list(most_listed)));
  report.print();
}

void print_change(const Arguments& arguments, Engine& engine, std::string_view done, std::size_t cancelled = 0) {
  const StartTrigger trigger = engine.start_triggers().get(arguments.target);
  Report report(arguments);
  for (const Field& field : fields(trigger)) report.set(std::string(field.name), field.value);
  report.set("cancelledInstances", cancelled);
  report.say(fmt::format("{} the start trigger '{}'.", done, trigger.name));
  if (arguments.immediate) report.say(fmt::format("Cancelled {}.", counted(cancelled, "instance")));
  if (trigger.state == StartTrigger::State::stopping) {
    report.say(fmt::format("It still has {}.", counted(trigger.running_instances, "running instance")));
  }
  report.print();
}

void pause_trigger(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  engine.start_triggers().as(system_user()).pause(arguments.target);
  print_change(arguments, engine, "Paused");
}

void resume_trigger(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  engine.start_triggers().as(system_user()).resume(arguments.target);
  print_change(arguments, engine, "Resumed");
}

void stop_trigger(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  const StopMode mode = arguments.immediate ? StopMode::immediate : StopMode::graceful;
  print_change(arguments, engine, "Stopped", engine.start_triggers().as(system_user()).stop(arguments.target, mode));
}

void remove_trigger(const Arguments& arguments) {
  open_engine(arguments).start_triggers().remove(arguments.target);
  Report report(arguments);
  report.set("name", arguments.target);
  report.say(fmt::format("Removed the start trigger '{}'.", arguments.target));
  report.print();
}

void fire_trigger(const Arguments& arguments) {
  const FireOptions options{.variables = variables_of(arguments),
                            .business_key = arguments.business_key,
                            .idempotency_key = arguments.idempotency_key,
                            .wait = duration_given("--wait", arguments.timeout)};
  Engine engine = open_engine(arguments);
  const auto request = with_kinds(engine, arguments).fire(arguments.target, options);
  Report report(arguments);
  if (!request) {
    report.set("pollAsked", true);
    report.say(fmt::format("Asked '{}' to poll now.", arguments.target));
    report.print();
    return;
  }
  report.set("repeat", request->is_repeat);
  if (request->is_repeat) report.say("It was fired with this key before.");
  add_request(report, *request);
  report.print();
  if (request->status == StartRequest::Status::set_aside) throw Conflict("the event was set aside");
}

void simulate_trigger(const Arguments& arguments) {
  SimulateOptions options;
  options.limit = static_cast<int>(arguments.limit.value_or(options.limit));
  options.timeout = duration_given("--timeout", arguments.timeout).value_or(options.timeout);
  Engine engine = open_to_read(arguments);
  std::vector<Report> parts;
  for (const SimulatedRecord& record : with_kinds(engine, arguments).simulate(arguments.target, options)) {
    // The limit counts events, and not their variables.
    Report& part = parts.emplace_back(Arguments{.json = arguments.json, .limit = 0});
    part.details(fields(record));
    part.table("variables", "Variables", rows(record.variables));
  }
  Report report(arguments);
  report.say(fmt::format("Found {}; nothing was started or consumed.", counted(parts.size(), "new event")));
  report.list(parts, std::ssize(parts));
  report.print();
}

}  // namespace

StartTriggers& with_kinds(Engine& engine, const Arguments& arguments) {
  const tools::Outbound outbound =
      arguments.config.empty() ? tools::Outbound() : tools::read_configuration(arguments.config).outbound;
  outbound.bind(engine.start_triggers());
  return engine.start_triggers();
}

void add_start_trigger_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& triggers = group(app, "start-trigger", "What starts processes from outside");
  Grammar(triggers, arguments, "list", "List them, with state and last error", list_triggers)
      .on_database()
      .state("Only those in this state",
             {"offline", "running", "failing", "waiting", "full", "finished", "error", "paused", "stopping", "stopped"})
      .limit()
      .example("start-trigger list --db orders.db")
      .example("start-trigger list --db orders.db --state failing --json");
  const auto on_trigger = [&](const char* name, const char* help, Command command) {
    return Grammar(triggers, arguments, name, help, command).on_database().target("NAME", "The trigger", true);
  };
  on_trigger("show", "Show one, with its latest events", show_trigger)
      .example("start-trigger show inbox --db orders.db");
  on_trigger("pause", "Take no events until it is resumed, and then catch up", pause_trigger)
      .example("start-trigger pause inbox --db orders.db");
  on_trigger("resume", "Take events again, after a pause, a stop or a failure", resume_trigger)
      .example("start-trigger resume inbox --db orders.db");
  on_trigger("stop", "As pause, but a schedule does not catch up afterwards", stop_trigger)
      .flag("--immediate", &Arguments::immediate, "Also cancel the running instances that it started")
      .example("start-trigger stop inbox --db orders.db --immediate");
  on_trigger("remove", "Take one that is offline for good off the list", remove_trigger)
      .example("start-trigger remove inbox --db orders.db");
  on_trigger("fire", "Submit one event by hand; a polling trigger with no variables polls now", fire_trigger)
      .variables()
      .options({option::business_key,
                {"--wait", "DURATION", &Arguments::timeout, "Wait this long for the result, such as PT30S"},
                {"--idempotency-key", "KEY", &Arguments::idempotency_key, "A second firing with it starts nothing"},
                option::server_config})
      .limit()
      .example("start-trigger fire nightly --db orders.db")
      .example("start-trigger fire quote --db orders.db --var amount:=120 --wait PT30S");
  on_trigger("simulate", "Show its next events, without starting or consuming anything", simulate_trigger)
      .limit("How many events; by default 10", 1, 1000)
      .options({{"--timeout", "DURATION", &Arguments::timeout, "How long the source may take; by default PT10S"},
                option::server_config})
      .example("start-trigger simulate inbox --db orders.db --config sluice.toml --limit 3");
  add_start_request_commands(app, arguments);
}

}  // namespace sluice::cli
