// Start triggers, and what became of their events.
#include <fmt/core.h>

#include <algorithm>
#include <sluice/start_triggers.hpp>

#include "configuration.hpp"
#include "grammar.hpp"
#include "repairs.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

Fields fields_of(const StartTrigger& trigger) {
  return {
      {"name", trigger.name, "NAME"},
      {"kind", or_null(trigger.kind), "KIND"},
      {"state", to_string(trigger.state), "STATE"},
      {"target", or_null(trigger.target), "TARGET"},
      {"address", or_null(trigger.address), "ADDRESS"},
      {"runningInstances", trigger.running_instances, "RUNNING"},
      {"setAside", trigger.set_aside, "SET ASIDE"},
      {"nextTime", or_null(trigger.next_time), "NEXT"},
      {"lastEventTime", or_null(trigger.last_event_time)},
      {"version", or_null(trigger.version)},
      {"origin", or_null(trigger.origin)},
      {"node", or_null(trigger.node)},
      {"fileError", or_null(trigger.file_error), "FILE ERROR"},
      {"lastErrorTime", or_null(trigger.last_error_time)},
      {"lastError", or_null(trigger.last_error), "LAST ERROR"},
  };
}

Fields fields_of(const StartRequest& request) {
  return {
      {"id", request.id, "ID"},
      {"trigger", request.trigger, "TRIGGER"},
      {"time", format_time(request.time), "TIME"},
      {"label", or_null(request.label), "LABEL"},
      {"status", to_string(request.status), "STATUS"},
      {"processInstanceId", or_null(request.process_instance_id), "INSTANCE"},
      {"messageId", or_null(request.message_id), "MESSAGE"},
      {"error", or_null(request.error), "ERROR"},
  };
}

Fields fields_of(const SimulatedRecord& record) {
  return {
      {"label", or_null(record.label)},     {"processKey", or_null(record.process_key)},
      {"message", or_null(record.message)}, {"businessKey", or_null(record.business_key)},
      {"error", or_null(record.error)},
  };
}

template <class Record>
std::vector<Fields> rows_of(const std::vector<Record>& records) {
  std::vector<Fields> table(records.size());
  std::ranges::transform(records, table.begin(), [](const Record& record) { return fields_of(record); });
  return table;
}

/// For a command that makes the trigger itself, and so needs its kind and its secrets.
StartTriggers& with_kinds(Engine& engine, const Arguments& arguments) {
  const tools::Outbound outbound =
      arguments.config.empty() ? tools::Outbound() : tools::read_configuration(arguments.config).outbound;
  outbound.bind(engine.start_triggers());
  return engine.start_triggers();
}

void add_request(Report& report, const StartRequest& request) {
  report.details(fields_of(request));
  report.set("result", nullptr);
  if (request.result) report.table("result", "Result", rows(*request.result));
  report.set("variables", Json::Array());
  if (!request.variables.empty()) report.table("variables", "Variables", rows(request.variables));
}

void list_triggers(const Arguments& arguments) {
  auto triggers = open_to_read(arguments).start_triggers().list();
  if (!arguments.state.empty()) {
    std::erase_if(triggers, [&](const StartTrigger& trigger) { return to_string(trigger.state) != arguments.state; });
  }
  Report report(arguments);
  report.set("total", triggers.size());
  report.table("data", "Start triggers", rows_of(triggers));
  report.print();
}

void show_trigger(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  Report report(arguments);
  report.details(fields_of(engine.start_triggers().get(arguments.target)));
  auto events = engine.start_triggers().requests().where("trigger", arguments.target);
  report.table("latestEvents", "Latest events", rows_of(events.order_by("time", Order::descending).list(most_listed)));
  report.print();
}

void print_change(const Arguments& arguments, Engine& engine, std::string_view done, std::size_t cancelled = 0) {
  const StartTrigger trigger = engine.start_triggers().get(arguments.target);
  Report report(arguments);
  for (const Field& field : fields_of(trigger)) report.set(std::string(field.name), field.value);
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
    part.details(fields_of(record));
    part.table("variables", "Variables", rows(record.variables));
  }
  Report report(arguments);
  report.say(fmt::format("Found {}; nothing was started or consumed.", counted(parts.size(), "new event")));
  report.list(parts, std::ssize(parts));
  report.print();
}

Query<StartRequest> matching_requests(StartTriggers& triggers, const Arguments& arguments) {
  auto query = filtered(triggers.requests(), arguments);
  if (arguments.start_trigger.empty()) return query;
  // Its events outlast a trigger, but a name with neither is a mistake.
  if (triggers.requests().where("trigger", arguments.start_trigger).list(1).empty()) {
    triggers.get(arguments.start_trigger);
  }
  return query.where("trigger", arguments.start_trigger);
}

void list_requests(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto query = matching_requests(engine.start_triggers(), arguments).order_by("time", Order::descending);
  if (arguments.set_aside) query.where("setAside", true);
  const auto page = query.page(0, limit_of(arguments));
  Report report(arguments);
  report.set("total", page.total);
  report.table("data", "Events", rows_of(page.records), page.total);
  report.print();
}

void show_request(const Arguments& arguments) {
  Report report(arguments);
  add_request(report, open_to_read(arguments).start_triggers().request(arguments.target));
  report.print();
}

void check_selection(const Arguments& arguments) {
  const bool has_filter = !arguments.start_trigger.empty() || !arguments.error.empty() || !arguments.conditions.empty();
  if (arguments.targets.empty() != (has_filter || arguments.all)) {
    throw UsageError("say which events: give either their ids, or a filter such as --trigger, or --all");
  }
}

/// Oldest first, or as their ids were given. Throws unless each id is that of an event that is set aside.
std::vector<StartRequest> select_set_aside(StartTriggers& triggers, const Arguments& arguments) {
  if (arguments.targets.empty()) return matching_requests(triggers, arguments).where("setAside", true).list();
  std::vector<StartRequest> named;
  for (const Id& id : arguments.targets) {
    if (std::ranges::count(named, id, &StartRequest::id) != 0) continue;
    const auto status = named.emplace_back(triggers.request(id)).status;
    if (status != StartRequest::Status::set_aside) {
      throw Conflict(fmt::format("event {} is {}, and not set aside", id, to_string(status)));
    }
  }
  return named;
}

Report report_on(const std::vector<StartRequest>& requests, const Arguments& arguments, std::string_view verb) {
  Report report(arguments);
  report.set("dryRun", arguments.dry_run);
  report.set("count", requests.size());
  report.table("data", "Events", rows_of(requests));
  report.say(fmt::format("{} {}.", verb, counted(requests.size(), "event")));
  return report;
}

void retry_requests(const Arguments& arguments) {
  check_selection(arguments);
  Engine engine = open_engine(arguments);
  StartTriggers triggers = with_kinds(engine, arguments).as(system_user());
  auto requests = select_set_aside(triggers, arguments);
  if (!arguments.dry_run) {
    for (StartRequest& request : requests) request = triggers.retry(request.id);
  }
  report_on(requests, arguments, arguments.dry_run ? "Would retry" : "Retried").print();
  const auto left = std::ranges::count(requests, StartRequest::Status::set_aside, &StartRequest::status);
  if (left > 0 && !arguments.dry_run) throw Conflict(fmt::format("{} of them had to be set aside again", left));
}

void discard_requests(const Arguments& arguments) {
  check_selection(arguments);
  Engine engine = open_engine(arguments);
  auto requests = select_set_aside(engine.start_triggers(), arguments);
  if (!arguments.dry_run) {
    for (StartRequest& request : requests) {
      engine.start_triggers().as(system_user()).discard(request.id);
      request.status = StartRequest::Status::discarded;
    }
  }
  report_on(requests, arguments, arguments.dry_run ? "Would discard" : "Discarded").print();
}

constexpr TextOption config{"--config", "FILE", &Arguments::config,
                            "The server's TOML file, for its secrets and network settings"};

void add_trigger_commands(CLI::App& triggers, Arguments& arguments) {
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
                config})
      .example("start-trigger fire nightly --db orders.db")
      .example("start-trigger fire quote --db orders.db --var amount:=120 --wait PT30S");
  on_trigger("simulate", "Show its next events, without starting or consuming anything", simulate_trigger)
      .limit("How many events; by default 10", 1, 1000)
      .options(
          {{"--timeout", "DURATION", &Arguments::timeout, "How long the source may take; by default PT10S"}, config})
      .example("start-trigger simulate inbox --db orders.db --config sluice.toml --limit 3");
}

void add_request_commands(CLI::App& requests, Arguments& arguments) {
  constexpr TextOption trigger{"--trigger", "NAME", &Arguments::start_trigger, "Only this start trigger's"};
  Grammar(requests, arguments, "list", "List events, newest first", list_requests)
      .on_database()
      .options({trigger, option::error_text})
      .flag("--set-aside", &Arguments::set_aside, "Only those that could not start their process")
      .conditions()
      .limit()
      .example("start-request list --db orders.db --trigger inbox --set-aside");
  Grammar(requests, arguments, "show", "Show an event, with its result or variables", show_request)
      .on_database()
      .target("ID", "Its id", true)
      .example("start-request show 4107 --db orders.db");
  const auto on_set_aside = [&](const char* name, const char* help, Command command) {
    return Grammar(requests, arguments, name, help, command)
        .on_database()
        .targets("ID", "These events; or give a filter or --all")
        .options({trigger, option::error_text})
        .conditions()
        .flag("--all", &Arguments::all, "Every event that is set aside")
        .dry_run()
        .limit();
  };
  on_set_aside("retry", "Offer events that were set aside again", retry_requests)
      .options({config})
      .example("start-request retry 4107 4109 --db orders.db")
      .example("start-request retry --db orders.db --trigger inbox");
  on_set_aside("discard", "Drop events that were set aside", discard_requests)
      .example("start-request discard --db orders.db --trigger inbox --error 'no process' --dry-run");
}

}  // namespace

void add_start_trigger_commands(CLI::App& app, Arguments& arguments) {
  add_trigger_commands(group(app, "start-trigger", "What starts processes from outside"), arguments);
  add_request_commands(group(app, "start-request", "The events that start triggers have taken"), arguments);
}

}  // namespace sluice::cli
