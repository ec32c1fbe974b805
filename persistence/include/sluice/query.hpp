#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <sluice/error.hpp>
#include <sluice/value.hpp>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

enum class Order : std::uint8_t { ascending, descending };

/// How a variable is compared with a value. Numbers compare by amount whatever their type, dates by time and strings by
/// their bytes. A variable that does not exist matches nothing, not even `not_equal`.
enum class Is : std::uint8_t {
  equal,
  not_equal,
  less,
  at_most,
  greater,
  at_least,
  // These are for strings.
  equal_ignoring_case,
  not_equal_ignoring_case,
  /// In the pattern, % is any text, _ is one character, and a backslash makes the next character plain.
  like,
  like_ignoring_case,
};

struct VariableFilter {
  /// Empty for any variable, with `Is::equal` only.
  std::string name;
  Is operation = Is::equal;
  Value value;
  /// It is the record's own, not its process instance's.
  bool is_local = false;
};

/// The filters, order and page of a query.
struct Criteria {
  std::vector<std::pair<std::string, Value>> filters;
  /// Empty for the collection's default.
  std::string sort;
  Order order = Order::ascending;
  std::int64_t start = 0;
  std::optional<std::int64_t> size;
  bool count = false;
  std::vector<VariableFilter> variables;
};

template <class Record>
struct Page {
  std::vector<Record> records;
  /// How many match in all.
  std::int64_t total = 0;
  /// The field that they are sorted by.
  std::string sort;
};

/// A search that runs when its results are asked for. It must not outlive its engine.
///
/// Filters and sort fields have the names of Flowable's REST API. A value may be given as text; a list as a JSON array
/// or as text with commas. A name that the collection lacks is an InvalidArgument that lists those it has.
template <class Record>
class Query {
 public:
  using Runner = std::function<Page<Record>(const Criteria&)>;
  explicit Query(Runner run) : run_(std::move(run)) {}

  Query& where(std::string filter, Value value) {
    criteria_.filters.emplace_back(std::move(filter), std::move(value));
    return *this;
  }
  Query& id(const std::string& id) { return where("id", id); }
  Query& process_instance_id(const std::string& id) { return where("processInstanceId", id); }
  Query& process_key(const std::string& key) { return where("processDefinitionKey", key); }
  Query& business_key(const std::string& key) { return where("businessKey", key); }
  Query& activity_id(const std::string& id) { return where("activityId", id); }

  // Instances, executions, tasks and history can be filtered by variables. These are read one record at a time from
  // those that the other filters leave, so give one of those too if there are many.

  Query& where(VariableFilter filter) {
    criteria_.variables.push_back(std::move(filter));
    return *this;
  }
  /// A variable of the process instance: `.variable("amount", Is::greater, 100)`. As text, that is
  /// `.where("variable", "amount>100")`, with one of = != < <= > >= and ~ (like).
  Query& variable(std::string name, Is operation, Value value) {
    return where({std::move(name), operation, std::move(value)});
  }
  Query& variable(std::string name, Value value) { return variable(std::move(name), Is::equal, std::move(value)); }
  /// A variable of the execution itself.
  Query& local_variable(std::string name, Is operation, Value value) {
    return where({std::move(name), operation, std::move(value), true});
  }

  Query& order_by(std::string field, Order order = Order::ascending) {
    criteria_.sort = std::move(field);
    criteria_.order = order;
    return *this;
  }

  std::vector<Record> list(std::optional<std::int64_t> most = {}) const { return run(0, most, false).records; }
  Page<Record> page(std::int64_t start, std::int64_t size) const { return run(start, size, true); }
  /// As `page`, without the time that counting may take. Its total goes only as far as its last record,
  /// and is zero if it has none.
  Page<Record> uncounted_page(std::int64_t start, std::int64_t size) const {
    Page<Record> found = run(start, size, false);
    found.total = found.records.empty() ? 0 : start + std::ssize(found.records);
    return found;
  }
  std::int64_t count() const { return page(0, 0).total; }

  /// The one match, if any. More than one is a Conflict.
  std::optional<Record> find() const {
    auto records = run(0, 2, false).records;
    if (records.size() > 1) throw Conflict("more than one record matches " + describe());
    if (records.empty()) return std::nullopt;
    return std::move(records.front());
  }

  /// The one match. None is a NotFound.
  Record single() const {
    if (auto record = find()) return std::move(*record);
    throw NotFound("no record matches " + describe());
  }

  const Criteria& criteria() const { return criteria_; }

 private:
  Page<Record> run(std::int64_t start, std::optional<std::int64_t> size, bool count) const {
    Criteria criteria = criteria_;
    criteria.start = start;
    criteria.size = size;
    criteria.count = count;
    return run_(criteria);
  }

  std::string describe() const {
    std::string text;
    for (const auto& [name, value] : criteria_.filters)
      text += (text.empty() ? "" : ", ") + name + "=" + value.to_string();
    for (const VariableFilter& filter : criteria_.variables)
      text += (text.empty() ? "the variable " : ", the variable ") + filter.name;
    return text.empty() ? "a query with no filter" : text;
  }

  Runner run_;
  Criteria criteria_;
};

}  // namespace sluice
