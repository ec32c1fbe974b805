// How a Selection gets its rows and their total: by plain SQL, by way of the tally, or by inspecting each.
#include <fmt/args.h>
#include <fmt/format.h>

#include <limits>

#include "persistence/queries/collection.hpp"
#include "persistence/queries/lists.hpp"
#include "persistence/queries/shortcut.hpp"
#include "persistence/variable_lookup.hpp"

namespace sluice::persistence {

void Selection::ask(Connection& connection, std::string_view sql, Connection::Params more,
                    const Connection::Visitor& visit) {
  // PostgreSQL keeps a statement by its text, along with the types of even those parameters that it does not use.
  std::vector<Param> params = sql.contains("{0}") ? params_ : std::vector<Param>();
  fmt::dynamic_format_arg_store<fmt::format_context> places;
  places.push_back(std::cref(where_));
  for (const Param& param : more) {
    params.push_back(param);
    places.push_back('?' + std::to_string(params.size()));
  }
  connection.run(fmt::vformat(sql, places), params, visit);
}

void Selection::select(Connection& connection, std::string_view columns, std::string_view tail,
                       const Connection::Visitor& visit) {
  connection.run(
      fmt::format("SELECT {} FROM {} t {} WHERE {} {}", columns, collection_.table, collection_.joins, where_, tail),
      params_, visit);
}

std::string Selection::order_by() const {
  const std::string_view direction = criteria_.order == Order::descending ? " DESC" : "";
  std::string clause = "ORDER BY ";
  if (!sort_->column.empty()) clause += fmt::format("{}{} NULLS LAST, ", sort_->column, direction);
  for (const std::string_view column : collection_.identity) clause += fmt::format("{}{}, ", column, direction);
  clause.resize(clause.size() - 2);
  return clause;
}

bool Selection::needs_snapshot() const { return inspects() || has_shortcut(collection_, criteria_); }

void Selection::use_variable_indexes(Connection& connection) {
  const bool lists_instances = collection_.identity.front() == "t.id";
  for (const VariableCondition& condition : inspection_.conditions) {
    if (condition.is_local() && !lists_instances) continue;
    const std::string candidates = VariableLookup::candidates(connection, condition);
    if (candidates.empty()) continue;
    where_ += fmt::format(" AND {} IN (SELECT {} {})", collection_.identity.front(),
                          lists_instances ? "instance" : "root", candidates);
  }
}

void Selection::each_match(Connection& connection, std::string_view order,
                           const std::function<bool(const std::vector<Match>&)>& visit) {
  constexpr std::size_t batch = 256;
  use_variable_indexes(connection);
  std::vector<Match> matches;
  bool wants_more = true;
  const auto pass_on = [&] {
    inspection_.sift(connection, *catalog_, matches);
    wants_more = visit(matches);
    matches.clear();
  };
  select(connection, "t.root, t.instance, t.id, t.definition", order, [&](Row& row) {
    if (!wants_more) return;
    matches.push_back({row.integer(), row.integer(), row.integer(), row.integer()});
    if (matches.size() == batch) pass_on();
  });
  if (!matches.empty()) pass_on();
}

std::int64_t Selection::fetch_inspected(Connection& connection, std::int64_t size, const Connection::Visitor& visit) {
  std::int64_t total = 0;
  std::vector<engine::Ref> page;
  each_match(connection, order_by(), [&](const std::vector<Match>& matches) {
    for (const Match& match : matches) {
      if (total++ >= criteria_.start && std::ssize(page) < size) page.push_back({match.root, match.id});
    }
    return criteria_.count || std::ssize(page) < size;
  });
  fetch_these(connection, page, visit);
  return total;
}

void Selection::fetch_these(Connection& connection, const std::vector<engine::Ref>& page,
                            const Connection::Visitor& visit) {
  if (page.empty()) return;
  connection.query(fmt::format("SELECT {} FROM json_each(?1) j CROSS JOIN {} t {}"
                               " WHERE t.root = j.value ->> 0 AND t.id = j.value ->> 1 {}",
                               collection_.columns, collection_.table, collection_.joins, order_by()),
                   {lists::of(page)}, visit);
}

std::int64_t Selection::fetch_page(Connection& connection, std::int64_t size, const Connection::Visitor& visit) {
  if (size == 0) return 0;
  std::string tail = order_by();
  tail += " LIMIT " + bind(size);
  tail += " OFFSET " + bind(criteria_.start);
  std::int64_t rows = 0;
  select(connection, collection_.columns, tail, [&](Row& row) {
    ++rows;
    visit(row);
  });
  params_.resize(params_.size() - 2);
  return rows;
}

std::int64_t Selection::fetch(Connection& connection, const Connection::Visitor& visit) {
  const std::int64_t size = criteria_.size.value_or(std::numeric_limits<std::int64_t>::max());
  if (inspects()) return fetch_inspected(connection, size, visit);
  if (const auto shortcut = take_shortcut(connection, collection_, criteria_, sort_->column)) {
    if (shortcut->page) {
      fetch_these(connection, *shortcut->page, visit);
    } else {
      fetch_page(connection, size, visit);
    }
    return shortcut->total;
  }
  const std::int64_t rows = fetch_page(connection, size, visit);
  const bool is_last_page = rows < size && (rows > 0 || criteria_.start == 0);
  std::int64_t total = criteria_.start + rows;
  if (criteria_.count && !is_last_page) {
    connection.run(fmt::format("SELECT count(*) FROM {} t WHERE {}", collection_.table, where_), params_,
                   [&](Row& row) { total = row.integer(); });
  }
  return total;
}

}  // namespace sluice::persistence
