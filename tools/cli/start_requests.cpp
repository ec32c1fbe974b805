// The commands on the events that start triggers have taken.
#include <fmt/core.h>

#include <algorithm>

#include "repairs.hpp"
#include "start_triggers.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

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
  Report report(arguments);
  report.list("Events", query);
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
    if (std::ranges::contains(named, id, &StartRequest::id)) continue;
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
  report.table("data", "Events", rows(requests));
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

}  // namespace

void add_request(Report& report, const StartRequest& request) {
  report.details(fields(request));
  report.set("result", nullptr);
  if (request.result) report.table("result", "Result", rows(*request.result));
  report.set("variables", Json::Array());
  if (!request.variables.empty()) report.table("variables", "Variables", rows(request.variables));
}

void add_start_request_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& requests = group(app, "start-request", "The events that start triggers have taken");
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
      .limit()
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
      .options({option::server_config})
      .example("start-request retry 4107 4109 --db orders.db")
      .example("start-request retry --db orders.db --trigger inbox");
  on_set_aside("discard", "Drop events that were set aside", discard_requests)
      .example("start-request discard --db orders.db --trigger inbox --error 'no process' --dry-run");
}

}  // namespace sluice::cli
