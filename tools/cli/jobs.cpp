#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "grammar.hpp"
#include "progress_bar.hpp"
#include "repairs.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

/// The dead letters that the ids and filters select. Throws unless each id is that of a dead letter.
Query<Job> select_dead_letters(Management& management, const Arguments& arguments) {
  for (const Id& id : arguments.targets) {
    const auto job = management.jobs().id(id).find();
    if (!job) throw NotFound(fmt::format("there is no dead letter '{}'; `sluice deadletter list` shows them", id));
    if (job->state != JobState::dead) {
      throw Conflict(fmt::format("job {} is {}, not a dead letter", id, to_string(job->state)));
    }
  }
  auto query = filtered(management.dead_letters(), arguments);
  if (!arguments.targets.empty()) {
    query.where("ids", Json(Json::Array(arguments.targets.begin(), arguments.targets.end())));
  }
  return query;
}

void add_groups(Report& report, Management& management, const Query<Job>& jobs) {
  report.table("groups", "Groups by process, activity and error", rows(management.group(jobs)));
}

void print_jobs(std::string_view title, Engine& engine, const Query<Job>& jobs, const Arguments& arguments) {
  Report report(arguments);
  report.list(title, jobs, engine.now());
  add_groups(report, engine.management(), jobs);
  report.print();
}

struct BulkAction {
  BulkResult (Repairs::*apply)(const Query<Job>&, const BulkOptions&);
  std::string_view done;
  std::string_view planned;
};

std::int64_t rate_of(const Arguments& arguments) {
  const std::string_view text = arguments.rate;
  std::int64_t rate = 0;
  if (text.empty() || (std::from_chars(text.begin(), text.end(), rate).ptr == text.end() && rate > 0)) return rate;
  throw UsageError("--rate must be a whole number of jobs a second, above 0");
}

/// So that a dry run shows how its options were understood.
void add_plan(Report& report, const BulkOptions& options) {
  if (!options.variables.empty()) {
    const Json variables = to_json(options.variables);
    report.set("variables", variables);
    report.say(fmt::format("Each would get the variables {}.", variables.dump()));
  }
  if (options.rate_per_second > 0) {
    report.set("ratePerSecond", options.rate_per_second);
    report.say(fmt::format("The rate would be at most {} a second.", options.rate_per_second));
  }
}

void add_aftermath(Report& report, const BulkResult& result, bool dry_run) {
  report.set("skipped", result.skipped);
  report.set("stuck", result.stuck);
  report.set("cancelled", result.cancelled);
  if (result.skipped > 0)
    report.say(fmt::format("{} had left the queue meanwhile, or could not be changed.", result.skipped));
  if (dry_run && result.cancelled + result.stuck > 0) {
    return report.say(fmt::format("{} would leave {} stuck, and cancel {} with their callers.",
                                  result.ids.size() > 1000 ? "The first 1000" : "That",
                                  counted(result.stuck, "execution"), counted(result.cancelled, "instance")));
  }
  if (result.cancelled > 0) report.say(fmt::format("Cancelled {}.", counted(result.cancelled, "instance")));
  if (result.stuck == 0) return;
  report.say(
      fmt::format("That leaves {} stuck. `sluice wait list --where waitsFor=nothing` finds them, and `sluice resend`, "
                  "`move` or `cancel` repairs them.",
                  counted(result.stuck, "execution")));
}

void change_dead_letters(const BulkAction& action, const Arguments& arguments) {
  if (!arguments.all && arguments.targets.empty() && filtered(Query<Job>({}), arguments).criteria().filters.empty()) {
    throw UsageError("say which dead letters: give their ids, a filter such as --process, or --all");
  }
  BulkOptions options{.dry_run = arguments.dry_run,
                      .rate_per_second = rate_of(arguments),
                      .variables = variables_of(arguments),
                      .cancel_instances = arguments.force};
  Engine engine = open_engine(arguments);
  Management& management = engine.management();
  const auto selected = select_dead_letters(management, arguments);
  Report report(arguments);
  add_groups(report, management, selected);

  const BulkResult result = [&] {
    ProgressBar bar;
    options.on_progress = [&](const BulkResult& so_far) { bar.show(so_far.done + so_far.skipped, so_far.matched); };
    return (repairs_of(engine).*action.apply)(selected, options);
  }();

  report.set("dryRun", arguments.dry_run);
  report.set("count", result.ids.size());
  if (arguments.json) report.set("ids", Json::Array(result.ids.begin(), result.ids.end()));
  report.say(fmt::format("{} {}.", arguments.dry_run ? action.planned : action.done,
                         counted(result.ids.size(), "dead letter")));
  if (arguments.dry_run) add_plan(report, options);
  report.set("due", or_null(result.due));
  if (result.due) {
    report.say(fmt::format("So many would have slowed the retry down, so their jobs wait until {} at the latest.",
                           format_time(*result.due)));
  }
  add_aftermath(report, result, arguments.dry_run);
  report.print();
  if (result.first_error) std::rethrow_exception(result.first_error);
}

void list_jobs(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto jobs = filtered(engine.management().jobs(), arguments);
  if (arguments.state == "overdue") {
    jobs.where("state", "scheduled").where("executable", true);
  } else if (!arguments.state.empty()) {
    jobs.where("state", arguments.state);
  }
  print_jobs("Jobs", engine, jobs, arguments);
}

void list_dead_letters(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  print_jobs("Dead letters", engine, select_dead_letters(engine.management(), arguments), arguments);
}

void show_dead_letters(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  const auto page = select_dead_letters(engine.management(), arguments).page(0, limit_of(arguments));
  std::vector<Report> parts;
  for (const Job& job : page.records) {
    Report& part = parts.emplace_back(arguments);
    part.details(fields(job, engine.now()));
    const auto attempts = engine.management().attempts(job.id);
    part.table("attempts", "Failed attempts", rows(attempts));
    if (!attempts.empty() && attempts.back().error != job.error)
      part.quote("The last error in full", attempts.back().error);
  }
  Report report(arguments);
  if (parts.empty()) report.say("Dead letters: none");
  report.list(parts, page.total);
  report.print();
}

void retry_dead_letters(const Arguments& arguments) {
  change_dead_letters({&Repairs::retry, "Requeued", "Would requeue"}, arguments);
}

void delete_dead_letters(const Arguments& arguments) {
  change_dead_letters({&Repairs::delete_dead_letters, "Deleted", "Would delete"}, arguments);
}

}  // namespace

void add_job_commands(CLI::App& app, Arguments& arguments) {
  const auto filters = {option::process,      option::activity, option::error_text,
                        option::business_key, option::instance, option::handler};
  Grammar(group(app, "job", "Jobs in any state"), arguments, "list", "List and count jobs", list_jobs)
      .on_database()
      .options(filters)
      .state("Only jobs in this state", {"ready", "scheduled", "overdue", "running", "suspended", "dead"})
      .conditions()
      .limit()
      .example("job list --db orders.db --state scheduled --process order");

  CLI::App& dead_letters = group(app, "deadletter", "Jobs that have used up their attempts");
  const auto add = [&](const char* name, const char* help, Command command) {
    return Grammar(dead_letters, arguments, name, help, command)
        .on_database()
        .targets("ID", "Only these jobs")
        .options(filters)
        .conditions()
        .flag("--all", &Arguments::all, "Every dead letter, if no id or filter is given")
        .dry_run()
        .limit();
  };
  constexpr TextOption rate{"--rate", "N", &Arguments::rate, "At most this many a second"};
  add("list", "List and count dead letters", list_dead_letters)
      .example("deadletter list --db orders.db --error timeout");
  add("show", "Show dead letters with the error of every attempt", show_dead_letters)
      .example("deadletter show --db orders.db 1042-1046");
  add("retry", "Requeue dead letters with a full set of attempts", retry_dead_letters)
      .options({rate})
      .variables()
      .example("deadletter retry --db orders.db --process order --error 503 --dry-run")
      .example("deadletter retry --db orders.db --activity call --rate 50 --var region=eu");
  add("delete", "Delete dead letters, which leaves their executions stuck", delete_dead_letters)
      .options({rate})
      .flag("--cancel-instances", &Arguments::force, "Cancel the instances that would be stuck, and their callers")
      .example("deadletter delete --db orders.db --process order --cancel-instances");
}

}  // namespace sluice::cli
