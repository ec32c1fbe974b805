#include "rest/api/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "rest/api/left_out.hpp"
#include "rest/api/wire_variables.hpp"

namespace sluice::rest {
namespace {

constexpr std::size_t max_parameters = 100;

/// As in Flowable, a negative number means the default.
std::int64_t paging_number(std::string_view name, const Json& value, std::int64_t fallback, std::int64_t most) {
  if (value.is_null()) return fallback;
  const std::int64_t number = integer_of(name, value, std::numeric_limits<std::int64_t>::min(), most);
  return number < 0 ? fallback : number;
}

Order read_order(const Json& value) {
  if (value.is_null() || value == Json("asc")) return Order::ascending;
  if (value == Json("desc")) return Order::descending;
  throw InvalidArgument("'order' must be 'asc' or 'desc'");
}

/// Generated clients send every member of a query, the unset ones as null or, for variable filters, as [].
bool is_unset(const std::string& name, const Json& value) {
  return value.is_null() || (value == Json(Json::Array()) && (name == "variables" || name.ends_with("Variables")));
}

/// True for a filter on a part of Flowable that is left out. Throws unless it asks for the records without that part.
bool selects_all(const std::string& name, const Json& value) {
  if (is_always_true(name)) {
    flag_of(name, value);
    return true;
  }
  if (feature_left_out(name).empty()) return false;
  refuse_unless_empty(name, value);
  return true;
}

}  // namespace

Listing::Listing(const Call& call) {
  for (const auto& [name, value] : call.query) filters_.emplace_back(name, value);
  if (call.request.method() == "POST") {
    const Body body = call.read_body();
    for (const auto& [name, value] : body.members()) {
      if (!is_unset(name, value)) filters_.emplace_back(name, value);
    }
  }
  if (filters_.size() > max_parameters) {
    throw InvalidArgument(fmt::format("a list takes at most {} parameters", max_parameters));
  }
  start_ = paging_number("start", take("start"), 0, std::numeric_limits<std::int32_t>::max());
  size_ = paging_number("size", take("size"), default_size, max_size);
  order_ = read_order(take("order"));
  skips_count_ = take_flag("skipCount");
  if (const Json sort = take("sort"); !sort.is_null()) sort_ = text_of("sort", sort);
  std::erase_if(filters_, [](const Json::Member& filter) { return selects_all(filter.first, filter.second); });
}

std::vector<VariableFilter> Listing::variable_filters(const std::string& name, const Json& value) {
  if (name != "variables" && name != "taskVariables" && name != "processInstanceVariables") return {};
  std::vector<VariableFilter> filters = read_variable_filters(name, value);
  for (VariableFilter& filter : filters) filter.is_local = name != "processInstanceVariables";
  return filters;
}

Json Listing::take(std::string_view name) {
  Json last;
  for (auto& [key, value] : filters_) {
    if (key == name) last = std::move(value);
  }
  std::erase_if(filters_, [&](const Json::Member& filter) { return filter.first == name; });
  return last;
}

bool Listing::take_flag(std::string_view name) {
  const Json value = take(name);
  return !value.is_null() && flag_of(name, value);
}

Response Listing::envelope(Json::Array rows, std::int64_t total, const std::string& sort) const {
  const std::size_t size = rows.size();
  return json_reply(Shape()
                        .add("data", std::move(rows))
                        .add("total", total)
                        .add("start", start_)
                        .add("sort", sort_.empty() ? sort : sort_)
                        .add("order", order_ == Order::ascending ? "asc" : "desc")
                        .add("size", size)
                        .done());
}

IncludedVariables::IncludedVariables(Listing& listing) : all_(listing.take_flag("includeProcessVariables")) {
  constexpr std::string_view parameter = "includeProcessVariablesNames";
  const Json names = listing.take(parameter);
  if (names.kind() == Json::Kind::array) {
    for (const Json& name : names.items()) names_.insert(text_of(parameter, name));
  } else if (!names.is_null()) {
    for (const std::string_view name : http::split(text_of(parameter, names), ',')) names_.emplace(name);
  }
}

Variables IncludedVariables::of(Engine& engine, const Id& process_instance_id) const {
  if (!all_ && names_.empty()) return {};
  Variables variables;
  try {
    variables = engine.history().variables_of(process_instance_id);
  } catch (const NotFound&) {
    // It was deleted after the page was read.
    return {};
  }
  if (!names_.empty()) std::erase_if(variables, [&](const auto& variable) { return !names_.contains(variable.first); });
  return variables;
}

}  // namespace sluice::rest
