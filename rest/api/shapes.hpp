// Each record as Flowable shows it, with Sluice's own fields last.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <sluice/records.hpp>
#include <string_view>

#include "rest/api/call.hpp"

namespace sluice::rest {

/// The collections that records link to.
namespace paths {
inline constexpr const char* deployments = "repository/deployments";
inline constexpr const char* definitions = "repository/process-definitions";
inline constexpr const char* instances = "runtime/process-instances";
inline constexpr const char* executions = "runtime/executions";
inline constexpr const char* subscriptions = "runtime/event-subscriptions";
inline constexpr const char* tasks = "runtime/tasks";
inline constexpr const char* jobs = "management/jobs";
inline constexpr const char* timer_jobs = "management/timer-jobs";
inline constexpr const char* suspended_jobs = "management/suspended-jobs";
inline constexpr const char* dead_letters = "management/deadletter-jobs";
inline constexpr const char* historic_instances = "history/historic-process-instances";
inline constexpr const char* historic_variables = "history/historic-variable-instances";
}  // namespace paths

/// Flowable's name for each Delegation.
inline constexpr std::array delegation_states{"", "pending", "resolved"};

/// Builds a JSON object without copying its members.
class Shape {
 public:
  Shape() { members_.reserve(16); }

  Shape& add(std::string name, Json value);
  /// Null if it is empty.
  Shape& text(std::string name, const std::string& value);
  Shape& time(std::string name, std::optional<Time> value);
  /// Fields of Flowable's that are never set here.
  Shape& nulls(std::initializer_list<const char*> names);
  /// `id` and `url`.
  Shape& self(const Call& call, std::string_view collection, const Id& id);
  /// NAMEId and NAMEUrl, both null for an empty id.
  Shape& link(const Call& call, const std::string& name, std::string_view collection, const Id& id);

  Json done() { return std::move(members_); }

 private:
  Json::Object members_;
};

Json show(const Call& call, const Deployment& deployment);
Json show(const Call& call, const ProcessDefinition& definition);
Json show(const Call& call, const ProcessInstance& instance, const Variables& variables);
Json show(const Call& call, const Execution& execution);
Json show(const Call& call, const EventSubscription& subscription);
Json show(const Call& call, const UserTask& task, const Variables& process_variables = {});
Json show(const Call& call, const Job& job);
Json show(const Call& call, const StrayTrigger& trigger);
Json show_historic(const Call& call, const ProcessInstance& instance, const Variables& variables);
Json show(const Call& call, const ActivityInstance& activity);
Json show(const Call& call, const VariableInstance& variable);
Json show(const HistoryEvent& event);
Json show(const Problem& problem);

/// The path of the collection that shows the jobs in a state.
std::string_view collection_of(JobState state);

/// Where a file of a deployment is described ("resources") or served ("resourcedata").
std::string resource_url(const Call& call, const Id& deployment_id, std::string_view view, std::string_view name);

}  // namespace sluice::rest
