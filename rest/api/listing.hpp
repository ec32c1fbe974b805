// Lists: filters and paging in, Flowable's envelope out.
#pragma once

#include <cstdint>
#include <set>
#include <sluice/query.hpp>
#include <string>
#include <utility>

#include "rest/api/call.hpp"
#include "rest/api/shapes.hpp"

namespace sluice::rest {

/// What a caller asks of a list, in the query string or, for a POST, in the body too.
class Listing {
 public:
  static constexpr std::int64_t default_size = 10;
  static constexpr std::int64_t max_size = 10'000;

  explicit Listing(const Call& call);

  /// Takes out a parameter that is not a filter, before `answer`. Null if it is absent.
  Json take(std::string_view name);
  bool take_flag(std::string_view name);

  /// Runs the query with all other parameters as its filters. `show` turns a record into JSON.
  template <class Record, class Show>
  Response answer(Query<Record> query, Show show) const {
    for (const auto& [name, value] : filters_) {
      std::vector<VariableFilter> on_variables = variable_filters(name, value);
      if (on_variables.empty()) query.where(name, value);
      for (VariableFilter& filter : on_variables) query.where(std::move(filter));
    }
    // All records have the same tenant, which is none.
    query.order_by(sort_ == "tenantId" ? "" : sort_, order_);
    const Page<Record> page = skips_count_ ? query.uncounted_page(start_, size_) : query.page(start_, size_);
    Json::Array rows;
    rows.reserve(page.records.size());
    for (const Record& record : page.records) rows.push_back(show(record));
    return envelope(std::move(rows), page.total, page.sort);
  }

  Response envelope(Json::Array rows, std::int64_t total, const std::string& sort) const;

 private:
  /// None if this parameter is another kind of filter.
  static std::vector<VariableFilter> variable_filters(const std::string& name, const Json& value);

  Json::Object filters_;
  std::string sort_;
  Order order_ = Order::ascending;
  std::int64_t start_ = 0;
  std::int64_t size_ = default_size;
  bool skips_count_ = false;
};

/// The variables that `includeProcessVariables` and `includeProcessVariablesNames` ask for.
class IncludedVariables {
 public:
  explicit IncludedVariables(Listing& listing);
  Variables of(Engine& engine, const Id& process_instance_id) const;

 private:
  bool all_;
  std::set<std::string> names_;
};

/// The list of records that take no parameters but filters.
template <class Record>
Response list(const Call& call, Query<Record> query) {
  return Listing(call).answer(std::move(query), [&](const Record& record) { return show(call, record); });
}

}  // namespace sluice::rest
