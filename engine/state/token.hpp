// The state of a running instance is a tree of tokens. The numbers of these enums are stored: add only at the end.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sluice/records.hpp>
#include <string>
#include <vector>

#include "definitions/model/process.hpp"
#include "engine/state/key.hpp"

namespace sluice::engine {

/// One version of a process.
struct Definition {
  Key key = 0;
  Id id;
  std::shared_ptr<const definitions::Process> process;
};

enum class JobKind : std::uint8_t {
  /// Enters an async node.
  enter,
  /// Does a service task's work. A handler runs outside any step.
  call,
  /// Leaves a node whose work is done.
  leave,
  /// Goes on where the step budget ran out.
  resume,
  timer,
  /// Brings a signal to the token above it.
  deliver,
  /// Finds the other instances that listen for a signal.
  broadcast,
  /// Creates more instances of a wide multi-instance activity.
  spread,
  /// Raises the BPMN error that a handler threw.
  raise,
  /// Ends a called instance whose call activity completes asynchronously.
  finish,
  /// Does nothing but go on waiting. It shows a failure that was reported for a receive task, or tests conditions.
  notice,
};

/// The owner of a job that an external worker has locked.
constexpr Key external_owner = -1;

struct Job {
  Key key = 0;
  JobKind kind = JobKind::enter;
  JobState state = JobState::ready;
  bool exclusive = false;
  /// The handler that it calls outside any step.
  std::string handler;
  /// Another handler that it turned out to need, and that the last node to try it lacked.
  std::string lacked;
  Time created;
  Time due;
  int retries = 0;
  /// Since it was created or requeued.
  int failures = 0;
  std::string error;
  /// The node that runs it.
  Key owner = 0;
  /// How often it has been claimed. A result counts only if it comes from the latest claim.
  int claims = 0;
  /// How often in a row its owner has died.
  int crashes = 0;
  /// Set if it is for external workers.
  std::string topic;
  /// The one that has locked it, until `due`.
  std::string worker;
  /// Its instance is suspended, so nobody may claim it.
  bool is_parked = false;
  Trace trace;
  /// It tests the instance's conditional events, which the step that made it did not.
  bool awaits_conditions = false;
  /// Not stored: the thread that made it should run it before returning to its caller.
  bool immediate = false;

  /// It may not run for a long time.
  bool is_held_up() const { return failures > 0 || state == JobState::dead || !lacked.empty() || is_parked; }
  bool operator==(const Job&) const = default;
};

/// An open user task.
struct WorkItem {
  Key key = 0;
  std::string name, description, assignee, owner, category, form_key;
  int priority = 0;
  std::optional<Time> due, claimed;
  std::set<std::string> candidate_users, candidate_groups;
  Delegation delegation = Delegation::none;

  bool operator==(const WorkItem&) const = default;
};

/// A trigger that came before its wait was ready.
struct HeldTrigger {
  Time received;
  Variables variables;
  Variables transient;
  /// The wait that it is meant for; empty for the next one that the token reaches.
  std::string activity;
  /// A callback may bring bad news instead of an answer.
  enum class Origin : std::uint8_t { trigger, callback, error_callback, failure_callback };
  Origin origin = Origin::trigger;
  std::string error_code, error_message;

  bool is_report() const { return origin >= Origin::error_callback; }
};

/// What only a process instance's own token has.
struct Header {
  std::string business_key, name, start_user;
  /// Of the root instance: how many steps have committed.
  std::int64_t revision = 0;
  /// Of the root instance: the exclusive job that is running.
  Key exclusive_job = 0;
  /// Of the root instance: how many nodes it has entered in a row of steps that each ran out of budget.
  std::int64_t spent = 0;
  /// Of the root instance: how many conditional events are armed.
  std::int64_t conditions = 0;
  /// They are set once its last token has ended.
  std::string end_activity, delete_reason;
  std::string business_status;
  bool is_suspended = false;
  /// Not stored: this step has changed what the instance's row shows.
  bool is_edited = false;
  /// Not stored here: these go to the instance's row in its first step.
  std::string start_activity;
  Key calling_instance = 0;
  Key start_trigger = 0;
  /// The variables that a step which gives the result has set so far.
  std::vector<std::string> outputs;
};

struct Subscription {
  enum class Type : std::uint8_t { message, signal, conditional };
  Key key = 0;
  Type type = Type::message;
  std::string name;
  /// A condition fires when it becomes true, not while it is.
  bool was_true = false;

  bool operator==(const Subscription&) const = default;
};
std::string_view to_string(Subscription::Type type);

/// Its job may be due at another time, after a failure or an operator's change.
struct TimerState {
  Time due;
  /// The rest is for a cycle that repeats.
  std::string cycle, zone;
  Time armed;
  std::int64_t firing = 0;
  std::optional<Time> end;
};

struct LoopState {
  std::int64_t total = 0;
  std::int64_t most_at_once = 0;
  std::int64_t started = 0;
  std::int64_t completed = 0;
  /// The scope of the rows that hold its items and what it aggregates.
  Key store = 0;
  std::int64_t items = 0;
};

struct ThrownSignal {
  std::string name;
  Variables payload;
  /// Each listener gets it in a job.
  bool async = false;
};

/// Signals on their way to other instances, in the order in which they were thrown.
struct Errand {
  std::vector<ThrownSignal> signals;
  Key sender = 0;
  /// The roots up to this one have had the first signal.
  Key reached = 0;
  /// When that signal set out, and the last root that listened then. Who begins to listen later does not get it.
  Time since;
  Key last = 0;
};

enum class Role : std::uint8_t {
  plain,
  /// One instance or round of a looping activity. Its parent, which has `loop` set, stands for the whole.
  iteration,
  /// The root of a tree that is no process instance: an armed start event, or an errand.
  standing,
  // The rest are on standby: they do not keep their parent from completing.
  /// An armed boundary event, or start event of an event sub-process.
  listener,
  /// Remembers that an activity has completed and can be compensated.
  record,
  /// Has the job that delivers a signal to its parent.
  courier,
};

enum class Awaits : std::uint8_t { nothing, trigger, task, job, join, children, event };
std::string_view to_string(Awaits awaits);

struct Token {
  /// Changes when it leaves a triggerable node.
  Key key = 0;
  /// Its first key, under which its variables are kept.
  Key scope = 0;
  Key parent = 0;
  /// The token of its process instance.
  Key instance = 0;
  const Definition* definition = nullptr;
  const definitions::Node* node = nullptr;
  Role role = Role::plain;
  Awaits awaits = Awaits::nothing;
  /// When it reached the node.
  Time since;
  /// Its activity instance, from entering the node until leaving it.
  Key visit = 0;
  /// The flow by which it reached a join, or the event by which an event sub-process starts.
  std::string via;
  /// Shared by the tokens that left one event-based gateway together.
  Key race = 0;
  /// All of those tokens, or none if they are many.
  std::set<Key> racers;
  /// Of an iteration.
  std::int64_t index = 0;
  /// Of a call activity.
  Key called = 0;
  /// The random part of its callback URL; zero if it has none. It goes with its key, and with a reported failure.
  std::int64_t nonce = 0;
  /// A hash of the variables with which its wait or user task was answered, until it has left.
  std::int64_t answer = 0;
  /// How many failures the call of the task that it waits at has had, for when a callback reports another.
  int failed_calls = 0;
  /// The job that was deleted, until it has another or leaves its node.
  std::optional<JobKind> deleted_job;
  /// What that job's idempotency key came from.
  Key deleted_job_key = 0;
  Time deleted_job_created;
  /// How often it had been claimed. One of those attempts may still be running.
  int deleted_job_claims = 0;

  void forget_deleted_job() {
    deleted_job.reset();
    deleted_job_key = 0;
    deleted_job_created = {};
    deleted_job_claims = 0;
  }
  /// Only an operator can be counted on to move it. A triggerable task whose request was deleted still takes a trigger.
  bool is_stuck() const {
    return awaits == Awaits::nothing || (awaits == Awaits::trigger && deleted_job == JobKind::call);
  }

  std::int64_t child_count = 0;
  std::int64_t standby_count = 0;
  /// Those that are known, which is all of them if there are `child_count`. A wide scope does not store its list.
  std::set<Key> children;
  /// Those of its children that are listeners, however wide it is.
  std::set<Key> listeners;
  /// For an inclusive join, a child that could still reach it when it was last tested.
  std::map<std::string, Key, std::less<>> awaited;
  /// How many of its children wait at each join.
  std::map<std::string, std::int64_t, std::less<>> arrivals;

  /// The small variables. Any others are rows of their own.
  Variables variables;
  bool has_variable_rows = false;
  /// What its job needs: a held trigger's transient variables, a signal's payload or an error.
  Variables carried;

  std::optional<Header> header;
  std::optional<Job> job;
  std::optional<WorkItem> task;
  std::optional<HeldTrigger> held;
  std::optional<Subscription> subscription;
  std::optional<TimerState> timer;
  std::optional<LoopState> loop;
  std::optional<Errand> errand;

  /// Variables are not looked for above it.
  bool is_instance() const { return header.has_value(); }
  bool is_standby() const { return role >= Role::listener; }
  bool knows_its_children() const { return std::ssize(children) == child_count; }
  bool has_active_children() const { return child_count > standby_count; }
  /// It stands for a whole looping activity, or will once it has entered it.
  bool is_loop_body() const { return node->loop && role != Role::iteration; }

  /// What the database has, so that only differences are written.
  struct Stored {
    Key key = 0;
    Key parent = 0;
    const definitions::Node* node = nullptr;
    std::optional<Job> job;
    std::optional<WorkItem> task;
    std::optional<Subscription> subscription;
    const Definition* definition = nullptr;
    /// As `waits_for` gave it.
    std::string_view awaits;
    Time since;
    bool is_suspended = false;
  } stored;
  void mark_stored();
  /// Its rows show another definition than it has.
  bool was_migrated() const { return stored.key != 0 && stored.definition != definition; }

  // Within a step.
  bool touched = false;
  bool gone = false;
};

/// As queries show it.
std::string_view waits_for(const Token& token);
/// Flowable's handler type for the token's job.
std::string_view job_type(const Token& token);

}  // namespace sluice::engine
