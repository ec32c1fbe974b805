#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <sluice/engine.hpp>
#include <sluice/insight.hpp>

#include "engine/variables.hpp"
#include "persistence/check/check.hpp"
#include "persistence/queries/figures.hpp"
#include "persistence/retention.hpp"
#include "persistence/variable_lookup.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

namespace figures = persistence::figures;
using persistence::Connection;
using persistence::Kind;
using persistence::VariableLookup;
using std::chrono::minutes;

void add(Tallies& tallies, const Kind& kind, std::int64_t count) {
  if (kind.is_running_instance()) tallies.running += count;
  if (kind.is_active()) tallies.active += count;
  if (kind.is_waiting()) tallies.waiting += count;
  if (kind.is_retrying()) tallies.retrying += count;
  if (kind.is_dead()) tallies.dead_letters += count;
  if (kind.is_waiting() && kind.awaits == "nothing") tallies.stuck += count;
  if (kind.awaits == "task") tallies.user_tasks += count;
}

minutes bucket_for(Duration period) {
  constexpr std::array sizes{1, 5, 15, 60, 120};
  constexpr int most_buckets = 120;
  for (const int size : sizes) {
    if (period <= minutes(size * most_buckets)) return minutes(size);
  }
  return std::chrono::hours(6);
}

Duration median(std::vector<Duration> times) {
  const auto middle = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

Criteria wait_criteria(Criteria criteria, Time now) {
  for (auto& [name, value] : criteria.filters) {
    if (name != "olderThan") continue;
    try {
      const Duration age = parse_duration(value.to_string());
      runtime::check_duration("it", age);
      value = std::max(now - age, Time());
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(fmt::format("filter olderThan: {}", error.what()));
    }
    name = "sinceBefore";
  }
  criteria.filters.emplace_back("waiting", true);
  if (criteria.sort.empty()) criteria.sort = "since";
  return criteria;
}

bool can_resend(runtime::Core& core, const Execution& execution) {
  if (execution.waits_for != "trigger") return execution.waits_for == "nothing";
  const auto definition = engine::parse_definition_id(execution.definition_id);
  const definitions::Node* node = core.catalog.get(definition.value_or(0)).process->find(execution.activity_id);
  return node != nullptr && node->triggerable && node->is<definitions::ServiceTask>();
}

/// By the id of their execution.
std::map<Id, Job> failed_jobs(runtime::Core& core, const std::vector<Execution>& executions) {
  constexpr int ids_in_a_query = 1000;
  const auto may_have_job = [](const Execution& each) { return each.waits_for != "task" && each.waits_for != "join"; };
  std::map<Id, Job> found;
  for (const auto some : executions | std::views::filter(may_have_job) | std::views::transform(&Execution::id) |
                             std::views::chunk(ids_in_a_query)) {
    const Json ids(std::ranges::to<Json::Array>(some));
    for (const Job& job : Management(core).jobs().where("executionIds", ids).where("withException", true).list()) {
      found.emplace(job.execution_id, job);
    }
  }
  return found;
}

Time ended_by(runtime::Core& core, Duration age) {
  runtime::check_duration("the age", age);
  return core.now() - age;
}

}  // namespace

Insight Engine::insight() { return Insight(*core_); }

Overview Insight::overview(Duration period) {
  if (period < minutes(1) || period > std::chrono::days(31)) {
    throw InvalidArgument("the period must be from one minute to 31 days");
  }
  const minutes bucket = bucket_for(period);
  const std::int64_t count = (period + bucket - Duration(1)) / bucket;
  const Time now = core_.now();
  Time time = now - now.time_since_epoch() % bucket - (count - 1) * bucket;

  Overview overview;
  overview.bucket = bucket;
  core_.database.snapshot([&](Connection& connection) {
    figures::each_kind(connection, 0, [&](const Kind& kind, std::int64_t rows) { add(overview, kind, rows); });
    for (const auto& [started, finished] : figures::flow(connection, time, bucket, count)) {
      overview.series.push_back({std::exchange(time, time + bucket), started, finished});
    }
  });
  overview.unmatched_messages = Messages(core_).buffered().count();
  if (auto oldest = waits().list(1); !oldest.empty()) overview.oldest_wait = std::move(oldest.front());
  return overview;
}

Query<DefinitionSummary> Insight::definitions() {
  return Query<DefinitionSummary>([&core = core_](const Criteria& criteria) {
    auto found = core.queries.definitions(criteria);
    std::map<engine::Key, Tallies> tallies;
    core.database.read([&](Connection& connection) {
      figures::each_kind(connection, 0,
                         [&](const Kind& kind, std::int64_t rows) { add(tallies[kind.definition], kind, rows); });
    });
    Page<DefinitionSummary> page{.total = found.total, .sort = found.sort};
    for (ProcessDefinition& each : found.records) {
      page.records.push_back({tallies[engine::parse_definition_id(each.id).value_or(0)], std::move(each)});
    }
    return page;
  });
}

DefinitionStatistics Insight::statistics(const Id& definition_id) {
  const engine::Definition& definition = core_.catalog.by_id(definition_id);
  DefinitionStatistics statistics;
  std::map<std::string, ActivityStatistics> activities;
  core_.database.snapshot([&](Connection& connection) {
    figures::each_kind(connection, definition.key, [&](const Kind& kind, std::int64_t rows) {
      add(statistics, kind, rows);
      if (kind.is_active() || kind.has(persistence::trait::job_has_failed))
        add(activities[std::string(kind.activity)], kind, rows);
    });
    for (auto& [id, times] : figures::recent_visits(connection, definition.key, statistics.running)) {
      activities[id].samples = std::ssize(times);
      activities[id].typical = median(std::move(times));
    }
  });
  for (const definitions::Node& node : definition.process->nodes) {
    const auto found = activities.find(node.id);
    if (found != activities.end()) statistics.activities.emplace_back(found->second).activity_id = node.id;
  }
  return statistics;
}

Query<OpenWait> Insight::waits() {
  return Query<OpenWait>([&core = core_](const Criteria& criteria) {
    auto found = core.queries.executions(wait_criteria(criteria, core.now()));
    Page<OpenWait> page{.total = found.total, .sort = found.sort};
    auto failed = failed_jobs(core, found.records);
    for (const Execution& each : found.records) {
      page.records.push_back({each, can_resend(core, each)});
      if (auto job = failed.extract(each.id)) page.records.back().failed_job = std::move(job.mapped());
    }
    return page;
  });
}

Query<JobGroup> Insight::dead_letter_groups(bool by_error) {
  return Query<JobGroup>([&core = core_, by_error](Criteria criteria) {
    if (!criteria.sort.empty() && criteria.sort != "count")
      throw InvalidArgument("groups can be sorted only by 'count'");
    criteria.filters.emplace_back("state", to_string(JobState::dead));
    return core.queries.job_groups(criteria, by_error);
  });
}

IndexedVariable Insight::index_variable(const std::string& name) {
  engine::variables::check_name(name);
  VariableLookup(core_.database, core_.catalog).add(runtime::checked("a variable's name", name));
  core_.scheduler.wake();
  const auto all = indexed_variables();
  const auto found = std::ranges::find(all, name, &IndexedVariable::name);
  return found != all.end() ? *found : IndexedVariable{name};
}

void Insight::drop_variable_index(const std::string& name) {
  if (!VariableLookup(core_.database, core_.catalog).drop(name)) {
    throw NotFound(fmt::format("the variable '{}' has no index", printable(name, 255)));
  }
  core_.scheduler.wake();
}

std::vector<IndexedVariable> Insight::indexed_variables() {
  std::vector<IndexedVariable> found;
  for (auto& index : VariableLookup(core_.database, core_.catalog).list()) {
    found.push_back({std::move(index.name), index.state == VariableLookup::State::ready});
  }
  return found;
}

void Insight::finish_indexes() {
  VariableLookup lookup(core_.database, core_.catalog);
  while (const auto index = lookup.unfinished()) lookup.advance(*index);
}

std::int64_t Insight::prune_history(Duration age, const std::function<void(std::int64_t)>& report) {
  return persistence::Retention(core_.database, core_.catalog).erase_all(ended_by(core_, age), report);
}

std::int64_t Insight::count_prunable(Duration age) {
  return persistence::Retention(core_.database, core_.catalog).count(ended_by(core_, age));
}

std::vector<Finding> Insight::check() {
  std::vector<Finding> findings;
  persistence::check_database(core_.database, core_.catalog, [&](const Finding& each) { findings.push_back(each); });
  return findings;
}

}  // namespace sluice
