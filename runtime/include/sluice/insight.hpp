#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <sluice/finding.hpp>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <string>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

/// An execution that waits for something other than those under it.
struct OpenWait : Execution {
  /// It is at a triggerable service task and waits for the answer, so its request can be sent again.
  bool can_resend = false;
  /// Its job, if that has failed.
  std::optional<Job> failed_job;

  /// "dead" or "retrying" if its job has failed, and else empty.
  std::string job_state() const {
    if (!failed_job) return {};
    return failed_job->state == JobState::dead ? "dead" : "retrying";
  }
};

/// How much there is, of one activity, one definition or all.
struct Tallies {
  /// Instances.
  std::int64_t running = 0;
  /// Executions at an activity, and those of them that `Insight::waits` lists. The rest are at a sub-process, a call
  /// activity or a whole loop.
  std::int64_t active = 0;
  std::int64_t waiting = 0;
  /// Jobs that have failed and will be tried again.
  std::int64_t retrying = 0;
  std::int64_t dead_letters = 0;
  std::int64_t user_tasks = 0;
  /// Executions that wait for nothing, since their job was deleted. Only `Insight::check` finds other ways to be stuck.
  std::int64_t stuck = 0;
};

struct Overview : Tallies {
  struct Bucket {
    /// When it begins.
    Time time;
    std::int64_t started = 0;
    std::int64_t finished = 0;
  };
  Duration bucket{};
  /// Oldest first. The last holds the present.
  std::vector<Bucket> series;
  /// Those that wait for a subscriber, and those that have expired and are still listed.
  std::int64_t unmatched_messages = 0;
  std::optional<OpenWait> oldest_wait;
};

struct DefinitionSummary : Tallies {
  ProcessDefinition definition;
};

struct ActivityStatistics : Tallies {
  std::string activity_id;
  /// The median of `samples` completed visits, from the latest few hundred instances.
  std::optional<Duration> typical;
  std::int64_t samples = 0;
};

struct DefinitionStatistics : Tallies {
  /// Those with anything to show, in the order of the model.
  std::vector<ActivityStatistics> activities;
};

struct IndexedVariable {
  std::string name;
  /// False until the instances that were there before it have been read.
  bool is_ready = false;
};

/// Where work stands, and the care of the database. Counts are exact, and take no longer the more instances there are.
class Insight {
 public:
  explicit Insight(runtime::Core& core) : core_(core) {}

  /// `period`, from a minute to 31 days, is how far back the series goes.
  Overview overview(Duration period = std::chrono::hours(1));
  /// With the filters and sorts of definitions.
  Query<DefinitionSummary> definitions();
  /// Throws NotFound.
  DefinitionStatistics statistics(const Id& definition_id);
  /// Oldest first. Beside the filters of executions it has `olderThan`, an ISO 8601 duration.
  Query<OpenWait> waits();
  /// With the filters of jobs, largest first. Without `by_error`, there is one for each process and activity.
  Query<JobGroup> dead_letter_groups(bool by_error = true);

  /// `History::timeline` as a list with pages, in either order. It has no filters. Throws NotFound.
  Query<HistoryEvent> timeline(const Id& process_instance_id);
  /// The ids of the nodes and flows that an instance has passed or is at, each once. Throws NotFound.
  std::vector<std::string> path(const Id& process_instance_id);

  /// Makes searches for the instances in which this variable equals a value use an index. It is kept in the database.
  /// Instances that exist are read in batches, by any executor or by `finish_indexes`.
  IndexedVariable index_variable(const std::string& name);
  /// Throws NotFound.
  void drop_variable_index(const std::string& name);
  std::vector<IndexedVariable> indexed_variables();
  /// Fills new indexes and clears dropped ones, on this thread.
  void finish_indexes();

  /// Deletes, in small commits, the history of the root instances that ended at least `age` ago, and returns how many.
  /// `report` is told how many so far.
  std::int64_t prune_history(Duration age, const std::function<void(std::int64_t)>& report = nullptr);
  /// How many that would be.
  std::int64_t count_prunable(Duration age);

  /// Looks for instances that nothing can ever move, and for damage. It reads every running instance as of one commit,
  /// holds up no writer and changes nothing.
  std::vector<Finding> check();

 private:
  runtime::Core& core_;
};

}  // namespace sluice
