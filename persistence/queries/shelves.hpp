// Where the rows that the tally counts can be found in order.
#pragma once

#include <optional>
#include <string_view>

#include "persistence/tally.hpp"

namespace sluice::persistence {

/// An index, and the part of it that has the rows of one kind of token.
struct Shelf {
  std::string_view table;
  std::string_view index;
  /// On `t`. {0} is the condition of the query, {1} the definition, {2} the activity, {3} what is awaited, {4} the
  /// state of the job and {5} is 1 if that has failed.
  std::string_view condition;
  /// The column by which its rows are in order. Its value is that of the first column of the collection's identity.
  std::string_view key = "t.root";
  /// Definitions are not apart in it, so one pass serves them all, and the condition does not name one.
  bool mixes_definitions = false;
  /// The same rows with the definitions apart, for a query that wants only some.
  const Shelf* unmixed = nullptr;
};

/// To sort this many rows costs less than to pass over others may.
constexpr std::int64_t few_rows = 2000;

struct Shelving {
  /// The tally, as a table that has the columns definition, activity, awaits, traits and n, and those of the collection
  /// that its condition and `filters` use.
  std::string_view tally;
  /// The filters that the tally can answer, beside those on definitions.
  std::string_view filters;
  /// Of its traits, those that decide where a row is shelved.
  int traits = 0;
  /// Null if rows of this kind are on no shelf in this order. `sort` is a column, or empty for the order of ids.
  const Shelf* (*shelf_of)(const Kind& kind, std::int64_t rows, std::string_view sort) = nullptr;
};

namespace shelvings {
extern const Shelving instances, executions, subscriptions, tasks, jobs;
/// The tokens of one kind, oldest first, whatever the query.
extern const Shelf all_tokens_by_age;
/// With their errors in the index, but in no useful order.
extern const Shelf dead_letters;
}  // namespace shelvings

}  // namespace sluice::persistence
