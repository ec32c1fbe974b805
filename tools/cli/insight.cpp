// Where work stands, and the indexes on variables.
#include <fmt/core.h>

#include <sluice/insight.hpp>

#include "grammar.hpp"
#include "repairs.hpp"
#include "report.hpp"

namespace sluice::cli {
namespace {

Fields with_counts(Fields record, const Tallies& tallies) {
  record.insert(record.end(), {{"waiting", tallies.waiting, "WAITING"},
                               {"retrying", tallies.retrying, "RETRYING"},
                               {"deadLetters", tallies.dead_letters, "DEAD LETTERS"},
                               {"stuck", tallies.stuck, "STUCK"},
                               {"userTasks", tallies.user_tasks}});
  return record;
}

/// In the largest unit that leaves a number of at least 1.
std::string roughly(Duration duration) {
  const auto millis = static_cast<double>(duration.count());
  for (const auto& [unit, size] : {std::pair{"d", 86'400'000}, {"h", 3'600'000}, {"min", 60'000}, {"s", 1000}}) {
    if (millis >= size) return fmt::format("{:.1f} {}", millis / size, unit);
  }
  return fmt::format("{} ms", duration.count());
}

void show_status(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  const Overview overview = engine.insight().overview();
  Overview::Bucket hour;
  for (const Overview::Bucket& bucket : overview.series) {
    hour.started += bucket.started;
    hour.finished += bucket.finished;
  }
  Fields totals = with_counts({{"running", overview.running}}, overview);
  totals.insert(totals.end(), {{"unmatchedMessages", overview.unmatched_messages},
                               {"startedLastHour", hour.started},
                               {"finishedLastHour", hour.finished}});
  std::vector<Fields> busy;
  for (const DefinitionSummary& each : engine.insight().definitions().order_by("key").list()) {
    if (each.running == 0 && each.dead_letters == 0 && each.retrying == 0) continue;
    busy.push_back(
        with_counts({{"definitionId", each.definition.id, "DEFINITION"}, {"running", each.running, "RUNNING"}}, each));
  }

  Report report(arguments);
  report.details(totals);
  report.say(
      "'stuck' counts the executions whose job was deleted. `sluice db check` also finds joins that cannot fire.");
  const auto& oldest = overview.oldest_wait;
  report.set("oldestWait", oldest ? to_json(fields(*oldest)) : Json());
  if (oldest) {
    report.say(fmt::format("The oldest wait is execution {} at '{}' of '{}', for {}.", oldest->id, oldest->activity_id,
                           oldest->process_key, roughly(engine.now() - oldest->since)));
  }
  report.table("definitions", "Definitions with work", std::move(busy));
  report.print();
}

void show_statistics(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  const Id id =
      find_definition(engine, arguments.target + (arguments.version.empty() ? "" : ":" + arguments.version)).id;
  const DefinitionStatistics statistics = engine.insight().statistics(id);
  std::vector<Fields> activities;
  for (const ActivityStatistics& each : statistics.activities) {
    Fields& row = activities.emplace_back(
        with_counts({{"activityId", each.activity_id, "ACTIVITY"}, {"active", each.active}}, each));
    row.insert(row.end(), {{"typical", each.typical ? Json(roughly(*each.typical)) : Json(), "TYPICAL"},
                           {"typicalMillis", each.typical ? Json(each.typical->count()) : Json()},
                           {"samples", each.samples, "SAMPLES"}});
  }
  Report report(arguments);
  report.details({{"definitionId", id}, {"running", statistics.running}});
  report.table("activities", "Activities", std::move(activities));
  report.print();
}

void list_indexes(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  std::vector<Fields> indexes;
  for (const IndexedVariable& each : engine.insight().indexed_variables()) {
    indexes.push_back({{"name", each.name, "VARIABLE"}, {"ready", each.is_ready, "READY"}});
  }
  Report report(arguments);
  report.list("Indexed variables", std::move(indexes));
  report.print();
}

void finish_indexes(Engine& engine, const Arguments& arguments, std::string_view outcome) {
  engine.insight().finish_indexes();
  Report report(arguments);
  report.set("name", arguments.target);
  report.say(fmt::format("The variable '{}' is {}.", arguments.target, outcome));
  report.print();
}

void add_index(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  engine.insight().index_variable(arguments.target);
  finish_indexes(engine, arguments, "indexed");
}

void drop_index(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  engine.insight().drop_variable_index(arguments.target);
  finish_indexes(engine, arguments, "no longer indexed");
}

}  // namespace

void add_insight_commands(CLI::App& app, Arguments& arguments) {
  Grammar(app, arguments, "status", "Count what runs, waits and has failed", show_status)
      .on_database()
      .limit()
      .example("status --db orders.db");
  Grammar(group(app, "definition", "Deployed processes"), arguments, "stats",
          "Show the counts and typical time of each activity", show_statistics)
      .on_database()
      .target("PROCESS", "A process key, for its latest version, KEY:VERSION or a definition's id", true)
      .options({{"--version", "N", &Arguments::version, "This version of the process"}})
      .limit()
      .example("definition stats order --db orders.db")
      .example("definition stats order --version 2 --db orders.db --json");

  CLI::App& indexes = group(app, "index", "Variables by which instances are found quickly");
  Grammar(indexes, arguments, "list", "List the indexed variables", list_indexes)
      .on_database()
      .limit()
      .example("index list --db orders.db");
  Grammar(indexes, arguments, "add", "Index a variable, also in the instances that exist", add_index)
      .on_database()
      .target("VARIABLE", "The variable's name", true)
      .example("index add customerId --db orders.db");
  Grammar(indexes, arguments, "drop", "Drop a variable's index", drop_index)
      .on_database()
      .target("VARIABLE", "The variable's name", true)
      .example("index drop customerId --db orders.db");
}

}  // namespace sluice::cli
