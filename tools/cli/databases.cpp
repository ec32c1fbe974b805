#include <fmt/core.h>

#include <algorithm>
#include <sluice/databases.hpp>
#include <sluice/insight.hpp>

#include "grammar.hpp"
#include "progress_bar.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

std::int64_t copy_with_progress(const Arguments& arguments) {
  ProgressBar bar;
  return copy_database(arguments.source, arguments.database, [&](const CopyProgress& progress) {
    bar.show(progress.rows, progress.total_rows,
             fmt::format("rows, {} {}", progress.is_verifying ? "verifying" : "copying", escaped(progress.table)));
  });
}

void copy_to_postgresql(const Arguments& arguments) {
  if (!is_postgresql_url(arguments.source)) require_current_format(arguments.source);
  const std::int64_t rows = copy_with_progress(arguments);
  const std::string target = without_password(arguments.database);
  Report report(arguments);
  report.set("to", target);
  report.set("rows", rows);
  report.say(fmt::format("Copied {} to {}. Each table was read back, and its checksum equals the original's.",
                         counted(rows, "row"), target));
  report.print();
}

void back_up(const Arguments& arguments) {
  if (arguments.target == "-") throw UsageError("a backup goes to a file, not to standard output");
  const std::int64_t bytes = back_up_database(arguments.database, arguments.target);
  Report report(arguments);
  report.set("file", arguments.target);
  report.set("bytes", bytes);
  report.say(fmt::format("Backed up to {}: {}.", arguments.target, counted(bytes, "byte")));
  report.print();
}

void upgrade(const Arguments& arguments) {
  const DatabaseFormat format = format_of(arguments.database);
  open_engine(arguments);
  const std::string name = without_password(arguments.database);
  Report report(arguments);
  report.set("from", format.stored);
  report.set("to", format.current);
  report.say(format.is_outdated()
                 ? fmt::format("Upgraded {} from format {} to {}.", name, format.stored, format.current)
                 : fmt::format("{} already has format {}.", name, format.current));
  report.print();
}

std::string as_line(const Finding& finding) {
  std::string place;
  for (const auto& [word, name] : {std::pair{"instance ", &finding.process_instance_id},
                                   {"execution ", &finding.execution_id},
                                   {"at ", &finding.activity_id}}) {
    if (!name->empty()) place.append(place.empty() ? "" : ", ").append(word).append(*name);
  }
  return fmt::format("{}: {}{}{}", finding.kind, place, place.empty() ? "" : ": ", finding.message);
}

void check(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  const std::vector<Finding> findings = engine.insight().check();
  Report report(arguments);
  std::vector<Fields> records;
  for (const Finding& each : findings) {
    report.say(as_line(each));
    records.push_back({{"kind", each.kind},
                       {"processInstanceId", or_null(each.process_instance_id)},
                       {"executionId", or_null(each.execution_id)},
                       {"activityId", or_null(each.activity_id)},
                       {"message", each.message}});
  }
  report.set("findings", to_json(records));
  if (findings.empty()) {
    const std::int64_t lost = engine.insight().overview().stuck;
    report.say(lost == 0 ? "Nothing is stuck or damaged."
                         : fmt::format("Nothing is damaged. Only a timer will move {} whose job was deleted.",
                                       counted(lost, "execution")));
  }
  report.print();
  if (!findings.empty()) throw Conflict("the check found " + counted(findings.size(), "problem"));
}

Duration age_of(const Arguments& arguments) {
  const std::optional<Duration> age = duration_given("--older-than", arguments.older_than);
  if (!age) throw UsageError("give --older-than, such as --older-than P30D");
  return *age;
}

std::int64_t prune_with_progress(Insight insight, Duration age) {
  ProgressBar bar;
  const std::int64_t total = bar.is_seen() ? insight.count_prunable(age) : 0;
  return insight.prune_history(age, [&](std::int64_t done) { bar.show(done, std::max(done, total), "instances"); });
}

void prune(const Arguments& arguments) {
  const Duration age = age_of(arguments);
  Engine engine = open_engine(arguments);
  const std::int64_t count =
      arguments.dry_run ? engine.insight().count_prunable(age) : prune_with_progress(engine.insight(), age);
  Report report(arguments);
  report.set("instances", count);
  report.set("dryRun", arguments.dry_run);
  report.say(fmt::format("{} the history of {}.", arguments.dry_run ? "Would delete" : "Deleted",
                         counted(count, "finished instance")));
  report.print();
}

}  // namespace

void require_current_format(const std::string& database) {
  const DatabaseFormat format = format_of(database);
  if (!format.is_outdated()) return;
  throw StorageError(
      fmt::format("{} has format {}, and this Sluice reads only format {}. Use the Sluice that wrote it, or back it up "
                  "and run `sluice db upgrade`, after which that one can no longer open it",
                  without_password(database), format.stored, format.current));
}

void add_database_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& databases = group(app, "db", "Whole databases");
  Grammar(databases, arguments, "backup", "Back up a SQLite database, even while it is in use", back_up)
      .on_database()
      .target("FILE", "Where to write it; the file must not exist", true)
      .example("db backup --db orders.db /backups/orders-monday.db");
  Grammar(databases, arguments, "upgrade", "Give a database this version's format, which earlier versions refuse",
          upgrade)
      .on_database()
      .example("db upgrade --db orders.db");
  Grammar(databases, arguments, "check",
          "Find instances that nothing can ever move, and damage; exit 1 if there are any", check)
      .on_database()
      .example("db check --db orders.db");
  Grammar(databases, arguments, "prune", "Delete the history of instances that finished long ago", prune)
      .on_database()
      .options({{"--older-than", "DURATION", &Arguments::older_than, "How long ago, in ISO 8601, such as P30D"}})
      .dry_run()
      .example("db prune --db orders.db --older-than P90D --dry-run");
  Grammar(databases, arguments, "copy",
          "Copy a stopped SQLite database to PostgreSQL, with its running instances, and verify the copy",
          copy_to_postgresql)
      .between_databases()
      .example("db copy orders.db postgresql://sluice@db.example/orders");
}

}  // namespace sluice::cli
