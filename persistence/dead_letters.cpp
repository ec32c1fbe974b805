#include "persistence/dead_letters.hpp"

#include "persistence/queries/collections.hpp"

namespace sluice::persistence {
namespace {

Collection jobs_with_cursor() {
  Collection jobs = collections::jobs;
  jobs.filters.push_back({"idAfter", Filter::ref, "(t.root, t.id) > ({0}, {1})"});
  jobs.columns = "t.root, t.id, t.execution";
  jobs.joins = {};
  jobs.shelving = nullptr;
  return jobs;
}

}  // namespace

Page<DeadLetter> find_dead_letters(Database& database, Criteria criteria, engine::Ref after,
                                   std::optional<std::int64_t> most) {
  static const Collection jobs = jobs_with_cursor();
  criteria = {
      .filters = std::move(criteria.filters), .size = most, .count = true, .variables = std::move(criteria.variables)};
  criteria.filters.emplace_back("state", to_string(JobState::dead));
  if (after.root != 0) criteria.filters.emplace_back("idAfter", after.id());
  Selection selection(jobs, criteria);
  Page<DeadLetter> page;
  database.scan([&](Connection& connection) {
    page.total = selection.fetch(
        connection, [&](Row& row) { page.records.push_back({row.integer(), row.integer(), row.integer()}); });
  });
  return page;
}

}  // namespace sluice::persistence
