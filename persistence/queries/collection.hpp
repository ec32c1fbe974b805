// Turns a query's criteria into SQL. A collection declares its filters once, for the API, REST and the command line.
#pragma once

#include <cstdint>
#include <deque>
#include <sluice/query.hpp>
#include <sluice/vocabulary.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/connection.hpp"
#include "persistence/queries/inspection.hpp"

namespace sluice::persistence {

inline constexpr std::string_view text_suffixes[] = {"Like", "LikeIgnoreCase", "NotEquals", "In", "NotIn"};

struct Filter {
  enum Kind : std::uint8_t {
    /// `sql` is a column. The name also takes the suffixes Like, LikeIgnoreCase, NotEquals, In and NotIn.
    text,
    /// As `text` with the suffix In.
    texts,
    // For the rest, `sql` is a condition in which {0} is the value.
    plain,
    number,
    time,
    /// A list of texts, to stand after IN.
    list,
    /// The key of a deployment, and a list of them.
    key,
    keys,
    /// The key of a definition, and a list of them.
    definition,
    definitions,
    /// {0} is the root and {1} the key. An id that is not ours matches nothing.
    ref,
    /// `sql` is a pair of columns, root and key, and the value is a list of ids.
    refs,
    /// No placeholder. False gives the opposite condition.
    flag,
    /// No placeholder. False gives no condition.
    only_if,
    /// `sql` is a column, and the value a list of JobState names.
    job_states,
    /// No SQL. The value is a user who has taken part in the instance.
    participant,
  };

  /// With spaces between them.
  std::string_view names;
  Kind kind;
  std::string_view sql;
  /// Puts the condition, as {}, into a subquery.
  std::string_view within = "{}";
  /// The name of a flag that must be true for this row to count. It then comes before a later row of the same name.
  std::string_view when;
  /// In place of `within` if another filter leaves only a few rows, each of which it then tests by itself.
  std::string_view within_few;
};

struct Sort {
  std::string_view name;
  std::string_view column;
};

struct Shelving;

struct Collection {
  std::string_view noun;
  /// The rows, as `t`. Filters use nothing else, so that a count needs no join.
  std::string_view table;
  std::string_view condition;
  /// The columns that tell rows apart.
  std::vector<std::string_view> identity;
  std::vector<Filter> filters;
  /// The first is the default.
  std::vector<Sort> sorts;
  std::string_view columns;
  std::string_view joins;
  /// It can be filtered by variables, and has the columns root, instance and id.
  bool has_variables = false;
  /// Set if the tally counts its rows.
  const Shelving* shelving = nullptr;

  Vocabulary vocabulary() const;
};

/// The rows of a collection that some criteria select.
class Selection {
 public:
  /// A collection that has variables needs the catalog to read them.
  Selection(const Collection& collection, const Criteria& criteria, Catalog* catalog = nullptr);

  /// Visits the page's rows, and returns how many match in all if the criteria ask for that.
  std::int64_t fetch(Connection& connection, const Connection::Visitor& visit);
  /// For a collection that has variables: visits what matches, some hundreds at a time, while `visit` returns true.
  void each_match(Connection& connection, std::string_view order,
                  const std::function<bool(const std::vector<Match>&)>& visit);
  /// Runs "SELECT columns FROM ... WHERE ... tail" with the collection's joins, and with no inspection.
  void select(Connection& connection, std::string_view columns, std::string_view tail,
              const Connection::Visitor& visit);
  /// Runs any statement, in which {0} is the condition and {1} and up are `more`. It must use the last of them.
  void ask(Connection& connection, std::string_view sql, Connection::Params more, const Connection::Visitor& visit);

  std::string_view sort_name() const { return sort_->name; }
  /// True if it reads more about each row than SQL gives.
  bool inspects() const { return inspection_.is_needed(); }
  /// True if `fetch` finds its page in several statements, which must see the same commit.
  bool needs_snapshot() const;

 private:
  std::string order_by() const;
  void use_variable_indexes(Connection& connection);
  std::int64_t fetch_inspected(Connection& connection, std::int64_t size, const Connection::Visitor& visit);
  std::int64_t fetch_page(Connection& connection, std::int64_t size, const Connection::Visitor& visit);
  void fetch_these(Connection& connection, const std::vector<engine::Ref>& page, const Connection::Visitor& visit);
  bool applies(const Filter& filter) const;
  void add(const std::string& name, const Value& value);
  std::string condition(const Filter& filter, std::string_view suffix, const Value& value);
  std::string compare_text(std::string_view column, std::string_view suffix, const Value& value);
  std::string bind(std::int64_t number);
  std::string bind(std::string text);

  const Collection& collection_;
  const Criteria& criteria_;
  Catalog* catalog_;
  const Sort* sort_;
  Inspection inspection_;
  std::string where_;
  std::vector<Param> params_;
  std::deque<std::string> texts_;
};

// How a filter's value may be given.

bool as_flag(const Value& value);
std::vector<std::string> each_name(std::string_view names);
bool has_name(std::string_view names, std::string_view name);
/// True if the criteria have this filter with the value true.
bool has_flag(const Criteria& criteria, std::string_view name);
/// Refuses a negative page, and more filters than a query may have.
void check_criteria(const Criteria& criteria);

}  // namespace sluice::persistence
