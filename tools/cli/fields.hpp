// What is shown of each record, declared once for tables, detail views and JSON.
#pragma once

#include <sluice/audit_entry.hpp>
#include <sluice/error.hpp>
#include <sluice/insight.hpp>
#include <sluice/messages.hpp>
#include <sluice/records.hpp>
#include <sluice/start_triggers.hpp>
#include <string_view>
#include <vector>

namespace sluice::cli {

struct Field {
  /// Its name in JSON and in a detail view. A field that has none is only a column.
  std::string_view name;
  /// Null if it is not set.
  Json value;
  /// The heading of its column. Tables leave out a field that has none.
  std::string_view heading;
};
using Fields = std::vector<Field>;

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json or_null(const std::optional<Time>& time) { return time ? Json(format_time(*time)) : Json(); }

Fields fields(const ProcessDefinition& definition);
Fields fields(const ProcessInstance& instance);
Fields fields(const Execution& execution);
Fields fields(const OpenWait& wait);
Fields fields(const EventSubscription& subscription);
Fields fields(const Job& job, Time now);
Fields fields(const JobGroup& group);
Fields fields(const FailedAttempt& attempt);
Fields fields(const StrayTrigger& trigger);
Fields fields(const HistoryEvent& event);
Fields fields(const BufferedMessage& message);
Fields fields(const AuditEntry& entry);
Fields fields(const StartTrigger& trigger);
Fields fields(const StartRequest& request);
Fields fields(const SimulatedRecord& record);
Fields fields(const Problem& problem);
Fields fields(const Variables::value_type& variable);

/// `more` is what else their `fields` takes.
template <class Records>
std::vector<Fields> rows(const Records& records, const auto&... more) {
  std::vector<Fields> result;
  result.reserve(records.size());
  for (const auto& record : records) result.push_back(fields(record, more...));
  return result;
}

Json to_json(const Fields& record);
Json to_json(const std::vector<Fields>& records);

}  // namespace sluice::cli
