// Reads each collection's rows, in the order of its columns.
#include <fmt/core.h>

#include <algorithm>

#include "persistence/codec/state.hpp"
#include "persistence/nodes.hpp"
#include "persistence/queries/collections.hpp"
#include "persistence/queries/failures.hpp"
#include "persistence/queries/page.hpp"
#include "persistence/queries/queries.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;

/// A row that starts with its root.
class TreeRow {
 public:
  explicit TreeRow(Row& row) : row_(row), root_(row.integer()) {}

  Id id() { return engine::Ref{root_, row_.integer()}.id(); }
  /// From the columns key, version and id.
  Id definition_id() {
    process_key = row_.text();
    const std::int64_t version = row_.integer();
    return engine::definition_id(process_key, version, row_.integer());
  }

  std::string process_key;

 private:
  Row& row_;
  Key root_;
};

ProcessInstance read_instance(Row& row) {
  TreeRow tree(row);
  return {tree.id(),  row.text(), row.text(), tree.definition_id(), tree.process_key, row.text(), row.text(),
          tree.id(),  row.time(), row.text(), row.text(),           row.maybe_time(), row.text(), row.text(),
          row.text(), row.flag()};
}

/// Turns `executable`, which depends on the time, into `dueBy`.
Criteria job_criteria(Time now, Criteria criteria) {
  if (has_flag(criteria, "timersOnly") && has_flag(criteria, "messagesOnly")) {
    throw InvalidArgument("give only one of 'timersOnly' and 'messagesOnly'");
  }
  const bool wants_due = has_flag(criteria, "executable");
  std::erase_if(criteria.filters, [](const auto& filter) { return filter.first == "executable"; });
  if (wants_due) criteria.filters.emplace_back("dueBy", now);
  return criteria;
}

/// Removes the first filter of this name, and returns its value.
std::optional<std::string> take_filter(Criteria& criteria, std::string_view name) {
  const auto found = std::ranges::find(criteria.filters, name, &std::pair<std::string, Value>::first);
  if (found == criteria.filters.end()) return std::nullopt;
  std::string value = found->second.to_string();
  criteria.filters.erase(found);
  return value;
}

/// A handler also serves the names that add a dot and a method to its own.
void mark_unserved(Database& database, std::vector<Job>& jobs) {
  const auto waits = [](const Job& job) { return !job.handler.empty() && job.state != JobState::running; };
  if (std::ranges::none_of(jobs, waits)) return;
  const std::vector<std::string> served = Nodes(database).handlers();
  const auto is_served = [&](const std::string& name) { return std::ranges::contains(served, name); };
  for (Job& job : jobs) {
    job.unserved = waits(job) && !is_served(job.handler) && !is_served(job.handler.substr(0, job.handler.rfind('.')));
  }
}

}  // namespace

Selection Queries::select(const Collection& collection, const Criteria& criteria) {
  return {collection, criteria, &catalog_};
}

Page<Deployment> Queries::deployments(const Criteria& criteria) {
  return read_page(database_, select(collections::deployments, criteria),
                   [](Row& row) { return Deployment{std::to_string(row.integer()), row.text(), row.time()}; });
}

Page<ProcessDefinition> Queries::definitions(const Criteria& criteria) {
  return read_page(database_, select(collections::definitions, criteria), [](Row& row) {
    const std::string key = row.text();
    const int version = row.small();
    return ProcessDefinition{engine::definition_id(key, version, row.integer()),
                             key,
                             version,
                             row.text(),
                             row.text(),
                             row.text(),
                             std::to_string(row.integer()),
                             row.text(),
                             row.flag(),
                             row.flag(),
                             row.flag(),
                             row.text()};
  });
}

Page<ProcessInstance> Queries::instances(const Criteria& criteria) {
  return read_page(database_, select(collections::instances, criteria), read_instance);
}

Page<ProcessInstance> Queries::running_instances(const Criteria& criteria) {
  return read_page(database_, select(collections::running_instances, criteria), read_instance);
}

Page<Execution> Queries::executions(const Criteria& criteria) {
  return read_page(database_, select(collections::executions, criteria), [](Row& row) {
    TreeRow tree(row);
    Execution execution{tree.id(),        tree.id(),  {},         tree.id(),  tree.definition_id(),
                        tree.process_key, row.text(), row.text(), row.text(), row.time(),
                        row.flag()};
    if (execution.activity_id.empty()) std::swap(execution.parent_id, execution.super_execution_id);
    return execution;
  });
}

Page<EventSubscription> Queries::subscriptions(const Criteria& criteria) {
  return read_page(database_, select(collections::subscriptions, criteria), [](Row& row) {
    TreeRow tree(row);
    return EventSubscription{tree.id(), row.text(), row.text(),           row.text(),
                             tree.id(), tree.id(),  tree.definition_id(), row.time()};
  });
}

Page<UserTask> Queries::tasks(const Criteria& criteria) {
  for (const auto& [name, value] : criteria.filters) {
    if (name != "delegationState" || has_name("pending resolved", value.text())) continue;
    throw InvalidArgument("filter delegationState: give 'pending' or 'resolved'");
  }
  return read_page(database_, select(collections::tasks, criteria), [](Row& row) {
    TreeRow tree(row);
    return UserTask{tree.id(),  row.text(),       row.text(),           row.text(),
                    tree.id(),  tree.id(),        tree.definition_id(), row.text(),
                    row.text(), row.text(),       row.text(),           row.small(),
                    row.time(), row.maybe_time(), row.maybe_time(),     static_cast<Delegation>(row.integer()),
                    row.flag()};
  });
}

Page<Job> Queries::jobs(const Criteria& criteria) {
  const Criteria resolved = job_criteria(clock_(), criteria);
  auto page = read_page(database_, select(collections::jobs, resolved), [&](Row& row) {
    TreeRow tree(row);
    Job job{tree.id(),
            static_cast<JobState>(row.integer()),
            row.text(),
            row.text(),
            false,
            tree.id(),
            tree.id(),
            tree.definition_id(),
            tree.process_key,
            row.text(),
            row.text(),
            row.text(),
            row.small(),
            row.text(),
            row.time(),
            row.time(),
            row.text(),
            row.maybe_time(),
            row.text()};
    if (!needs_handler(job.handler)) job.handler.clear();
    return job;
  });
  mark_unserved(database_, page.records);
  return page;
}

Page<JobGroup> Queries::job_groups(const Criteria& criteria, bool by_error) {
  check_criteria(criteria);
  Criteria resolved = job_criteria(clock_(), {.filters = criteria.filters, .variables = criteria.variables});
  // Many jobs share an error, so it is searched once for each group. min() keeps the planner from undoing that.
  const auto sought = take_filter(resolved, "errorContains");
  const Filter& search = *std::ranges::find(collections::jobs.filters, "errorContains", &Filter::names);
  Selection selection(collections::jobs, resolved);
  Page<JobGroup> page{.sort = "count"};
  database_.scan([&](Connection& connection) {
    const std::string by_place_and_error =
        is_on_failures(resolved) ? "SELECT * FROM " + failures_for(connection, resolved) + " t WHERE {0}"
                                 : "SELECT t.definition, t.activity, min(t.error) AS error, count(*) AS n FROM job t"
                                   " WHERE {0} GROUP BY t.definition, t.activity, t.error";
    // The versions of a process are one group.
    const std::string sql = fmt::format(
        "SELECT d.key, t.activity, min(t.error), CAST(sum(t.n) AS bigint), count(DISTINCT t.error), count(*) OVER ()"
        " FROM ({}) t JOIN definition d ON d.id = t.definition WHERE {}"
        " GROUP BY d.key, t.activity{} ORDER BY 4{}, 1, 2, 3 LIMIT {{2}} OFFSET {{3}}",
        by_place_and_error, sought ? fmt::format(fmt::runtime(search.sql), "{1}") : "{1} = ''",
        by_error ? ", t.error" : "", criteria.sort.empty() || criteria.order == Order::descending ? " DESC" : "");
    const auto read = [&](std::int64_t start, std::int64_t size) {
      selection.ask(connection, sql, {sought.value_or(""), size, start}, [&](Row& row) {
        page.records.push_back({row.text(), row.text(), row.text(), row.integer(), row.integer()});
        page.total = row.integer();
      });
    };
    read(criteria.start, criteria.size.value_or(INT64_MAX));
    if (!page.records.empty() || !criteria.count) return;
    read(0, 1);
    page.records.clear();
  });
  return page;
}

Page<StrayTrigger> Queries::stray_triggers(const Criteria& criteria) {
  return read_page(database_, select(collections::stray_triggers, criteria), [](Row& row) {
    TreeRow tree(row);
    return StrayTrigger{
        tree.id(), tree.id(), tree.id(), row.text(), row.time(), row.text(), codec::decode_variables(row.bytes())};
  });
}

}  // namespace sluice::persistence
