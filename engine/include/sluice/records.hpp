// What queries return. Each record is a copy, as of one commit. Text that is not set is empty.
#pragma once

#include <cstdint>
#include <optional>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// Opaque, safe in a URL, and never used twice in one database.
using Id = std::string;

/// W3C trace context. It goes with the jobs that a call makes, and with those that follow from them, to their handlers.
struct Trace {
  /// The `traceparent` header. One that is malformed is dropped, as the standard asks.
  std::string parent;
  /// The `tracestate` header.
  std::string state;

  /// The 32 digits that name the whole trace.
  std::string id() const { return parent.size() >= 35 ? parent.substr(3, 32) : ""; }
  bool operator==(const Trace&) const = default;
};

struct Deployment {
  Id id;
  std::string name;
  Time time;
};

struct ProcessDefinition {
  Id id;
  std::string key;
  int version = 0;
  std::string name;
  std::string description;
  /// The file's target namespace, until it is changed.
  std::string category;
  Id deployment_id;
  std::string resource_name;
  bool has_diagram = false;
  bool has_start_form = false;
  bool suspended = false;
  /// The picture of it that its deployment has, if any.
  std::string diagram_name;
};

struct ProcessInstance {
  Id id;
  std::string name;
  std::string business_key;
  Id definition_id;
  std::string process_key;
  std::string process_name;
  std::string process_description;
  /// The instance that called this one.
  Id parent_instance_id;
  Time start_time;
  std::string start_user;
  std::string start_activity_id;
  std::optional<Time> end_time;
  std::string end_activity_id;
  std::string delete_reason;
  std::string business_status;
  bool suspended = false;
  /// Filled only by a start with `return_variables`, and by a wait.
  Variables variables;
  /// How a wait for it came out. `ended` means that it ended without reaching the activity, if one was given.
  enum class Awaited : std::uint8_t { not_asked, timed_out, reached, ended } awaited = Awaited::not_asked;

  bool ended() const { return end_time.has_value(); }
};

/// A process instance's own execution, or a token in it.
struct Execution {
  Id id;
  Id parent_id;
  /// On a called instance, the execution at the call activity.
  Id super_execution_id;
  Id process_instance_id;
  Id definition_id;
  std::string process_key;
  std::string business_key;
  /// Empty on a process instance.
  std::string activity_id;
  /// What it waits for: "trigger", "task", "job", "join", "event", "children", or "nothing" if its job was deleted.
  /// An armed boundary event or event sub-process, and an activity that can be compensated, are on "standby".
  std::string waits_for;
  /// When it reached the activity.
  Time since;
  bool suspended = false;
};

struct EventSubscription {
  Id id;
  /// "message", "signal" or "conditional"
  std::string type;
  std::string name;
  std::string activity_id;
  /// Empty for a start event, as is the instance.
  Id execution_id;
  Id process_instance_id;
  Id definition_id;
  Time created;
};

/// The numbers are stored in databases.
enum class Delegation : std::uint8_t { none = 0, pending = 1, resolved = 2 };

struct UserTask {
  Id id;
  std::string name;
  std::string description;
  std::string activity_id;
  Id execution_id;
  Id process_instance_id;
  Id definition_id;
  std::string assignee;
  std::string owner;
  std::string category;
  std::string form_key;
  int priority = 0;
  Time created;
  std::optional<Time> due;
  std::optional<Time> claimed;
  Delegation delegation = Delegation::none;
  bool suspended = false;
};

/// The fields of a user task to change. Empty text, or an empty inner `due`, clears one.
struct TaskUpdate {
  std::optional<std::string> name, description, assignee, owner, category, form_key;
  std::optional<int> priority;
  std::optional<std::optional<Time>> due;
  std::optional<Delegation> delegation;
};

/// The numbers are stored in databases.
enum class JobState : std::uint8_t {
  /// To be run as soon as a worker is free.
  ready = 0,
  /// Waiting for its due time: a timer or a retry.
  scheduled = 1,
  running = 2,
  dead = 3,
  /// It would be ready or scheduled, but its instance or definition is suspended.
  suspended = 4,
};
std::string_view to_string(JobState state);

struct Job {
  Id id;
  JobState state = JobState::ready;
  /// Flowable's handler type: "async-continuation", "async-after", "trigger-timer" and so on.
  std::string type;
  /// The handler that it needs, if any.
  std::string handler;
  /// True if it needs a handler that no running executor has.
  bool unserved = false;
  Id process_instance_id;
  Id execution_id;
  Id definition_id;
  std::string process_key;
  std::string business_key;
  std::string activity_id;
  std::string activity_name;
  /// Attempts left.
  int retries = 0;
  /// Of the last failed attempt.
  std::string error;
  Time created;
  /// For a dead letter, when it died.
  Time due;
  /// The node or external worker that runs it, and when its lease or lock ends unless it is renewed.
  std::string owner;
  std::optional<Time> lease_end;
  /// Set if it is for external workers.
  std::string topic;
};

struct FailedAttempt {
  Time time;
  /// An external worker's details, such as a stack trace, follow after a line break.
  std::string error;
};

/// How many jobs share a process, an activity and an error.
struct JobGroup {
  std::string process_key;
  std::string activity_id;
  std::string error;
  std::int64_t count = 0;
  /// In a group of all errors, how many different ones there are. `error` is then one of them.
  std::int64_t errors = 1;
};

/// A trigger that was acknowledged early, and whose wait was then cancelled or never reached.
struct StrayTrigger {
  Id id;
  Id process_instance_id;
  Id execution_id;
  /// Where the token stood when it went away.
  std::string activity_id;
  Time received;
  std::string reason;
  Variables variables;
};

/// One visit to a flow node or sequence flow.
struct ActivityInstance {
  Id id;
  std::string activity_id;
  std::string activity_name;
  /// Flowable's name, mostly that of the XML element.
  std::string activity_type;
  Id definition_id;
  Id process_instance_id;
  Id execution_id;
  Id task_id;
  Id called_instance_id;
  std::string assignee;
  Time start_time;
  std::optional<Time> end_time;
  std::string delete_reason;
};

/// A variable's latest value, in a running or finished instance.
struct VariableInstance {
  Id id;
  std::string name;
  Value value;
  Id process_instance_id;
  /// The process instance's id, unless the variable is local.
  Id execution_id;
  Id task_id;
};

/// One line of an instance's story.
struct HistoryEvent {
  Time time;
  /// "completed", "cancelled", "waiting", "called", "failed", "dead letter", "requeued", "job deleted", "trigger held",
  /// "triggered", "variables set", "suspended", "activated", "moved", "migrated" or "resent"
  std::string what;
  std::string activity_id;
  /// An error, a reason or the names of variables.
  std::string detail;
};

}  // namespace sluice
