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
};

struct Job {
  Key key = 0;
  JobKind kind = JobKind::enter;
  JobState state = JobState::ready;
  bool exclusive = false;
  /// The handler that a node must have to run it.
  std::string handler;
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
  /// Not stored: the thread that made it should run it before returning to its caller.
  bool immediate = false;

  bool operator==(const Job&) const = default;
};

/// An open user task.
struct WorkItem {
  Key key = 0;
  std::string name, description, assignee, owner, category, form_key;
  int priority = 0;
  std::optional<Time> due, claimed;
  std::set<std::string> candidate_users, candidate_groups;

  bool operator==(const WorkItem&) const = default;
};

/// A trigger that came before its wait was ready.
struct HeldTrigger {
  Time received;
  Variables variables;
  Variables transient;
  /// The wait that it is meant for; empty for the next one that the token reaches.
  std::string activity;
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
};

enum class Awaits : std::uint8_t { nothing, trigger, task, job, join, children, event };
std::string_view to_string(Awaits awaits);
std::string_view job_type(JobKind kind);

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
  Awaits awaits = Awaits::nothing;
  /// When it reached the node.
  Time since;
  /// Its activity instance, from entering the node until leaving it.
  Key visit = 0;
  /// The flow by which it reached a join.
  std::string via;

  std::int64_t child_count = 0;
  /// Those that are known, which is all of them if there are `child_count`. A wide scope does not store its list.
  std::set<Key> children;
  /// How many of its children wait at each join.
  std::map<std::string, std::int64_t, std::less<>> arrivals;

  /// The small variables. Any others are rows of their own.
  Variables variables;
  bool has_variable_rows = false;
  /// The transient variables of a held trigger, on their way to the job that leaves the wait.
  Variables carried;

  std::optional<Header> header;
  std::optional<Job> job;
  std::optional<WorkItem> task;
  std::optional<HeldTrigger> held;

  bool is_instance() const { return header.has_value(); }

  /// What the database has, so that only differences are written.
  struct Stored {
    Key key = 0;
    const definitions::Node* node = nullptr;
    std::optional<Job> job;
    std::optional<WorkItem> task;
  } stored;
  void mark_stored() { stored = {key, node, job, task}; }

  // Within a step.
  bool touched = false;
  bool gone = false;
};

}  // namespace sluice::engine
