#include <fmt/core.h>

#include <algorithm>

#include "grammar.hpp"
#include "report.hpp"
#include "terminal.hpp"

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

void print_jobs(std::string_view title, Management& management, const Query<Job>& jobs, const Arguments& arguments) {
  Report report(arguments);
  report.list(title, jobs);
  add_groups(report, management, jobs);
  report.print();
}

struct BulkAction {
  std::size_t (Management::*apply)(const std::vector<Id>&);
  std::string_view done;
  std::string_view planned;
};

void change_dead_letters(const BulkAction& action, const Arguments& arguments) {
  if (!arguments.all && arguments.targets.empty() && filtered(Query<Job>({}), arguments).criteria().filters.empty()) {
    throw UsageError("say which dead letters: give their ids, a filter such as --process, or --all");
  }
  Engine engine = open_engine(arguments);
  Management& management = engine.management();
  const auto selected = select_dead_letters(management, arguments);
  Report report(arguments);
  add_groups(report, management, selected);

  std::vector<Id> ids;
  for (Job& job : selected.list()) ids.push_back(std::move(job.id));
  const std::size_t changed = arguments.dry_run ? ids.size() : (management.*action.apply)(ids);

  report.set("dryRun", arguments.dry_run);
  report.set("count", changed);
  report.set("ids", Json::Array(ids.begin(), ids.end()));
  report.say(fmt::format("{} {}.", arguments.dry_run ? action.planned : action.done, counted(changed, "dead letter")));
  if (changed < ids.size()) report.say(fmt::format("{} had left the queue meanwhile.", ids.size() - changed));
  report.print();
}

}  // namespace

void list_jobs(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  auto jobs = filtered(engine.management().jobs(), arguments);
  if (!arguments.state.empty()) jobs.where("state", arguments.state);
  print_jobs("Jobs", engine.management(), jobs, arguments);
}

void list_dead_letters(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  print_jobs("Dead letters", engine.management(), select_dead_letters(engine.management(), arguments), arguments);
}

void show_dead_letters(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  const auto page = select_dead_letters(engine.management(), arguments).page(0, limit_of(arguments));
  std::vector<Report> parts;
  for (const Job& job : page.records) {
    Report& part = parts.emplace_back(arguments);
    part.details(fields(job));
    part.table("attempts", "Failed attempts", rows(engine.management().attempts(job.id)));
  }
  Report report(arguments);
  if (parts.empty()) report.say("Dead letters: none");
  report.list(parts, page.total);
  report.print();
}

void retry_dead_letters(const Arguments& arguments) {
  change_dead_letters({&Management::retry_all, "Requeued", "Would requeue"}, arguments);
}

void delete_dead_letters(const Arguments& arguments) {
  change_dead_letters({&Management::delete_dead_letters, "Deleted", "Would delete"}, arguments);
}

void add_job_commands(CLI::App& app, Arguments& arguments) {
  const auto filters = {option::process,      option::activity, option::error_text,
                        option::business_key, option::instance, option::handler};
  Grammar(group(app, "job", "Jobs in any state"), arguments, "list", "List and count jobs", list_jobs)
      .on_database()
      .options(filters)
      .state("Only jobs in this state", {"ready", "scheduled", "running", "suspended", "dead"})
      .conditions()
      .limit();

  CLI::App& dead_letters = group(app, "deadletter", "Jobs that have used up their attempts");
  const auto add = [&](const char* name, const char* help, Command command) {
    Grammar(dead_letters, arguments, name, help, command)
        .on_database()
        .targets("ID", "Only these jobs")
        .options(filters)
        .conditions()
        .flag("--all", &Arguments::all, "Every dead letter, if no id or filter is given")
        .dry_run()
        .limit();
  };
  add("list", "List and count dead letters", list_dead_letters);
  add("show", "Show dead letters with the error of every attempt", show_dead_letters);
  add("retry", "Requeue dead letters with a full set of attempts", retry_dead_letters);
  add("delete", "Delete dead letters", delete_dead_letters);
}

}  // namespace sluice::cli
