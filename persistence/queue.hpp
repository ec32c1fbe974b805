// How executors find jobs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/state/token.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// Jobs queue in lanes, so that a backlog in one hides nothing in another. A job's lane is "@" and its topic, or the
/// handler that it needs, or else a colon and its process key.
std::string lane_of(const engine::Token& token);
inline std::string lane_of_topic(const std::string& topic) { return '@' + topic; }
inline bool is_for_workers(std::string_view lane) { return lane.starts_with('@'); }
inline bool needs_handler(std::string_view lane) { return !lane.starts_with(':') && !is_for_workers(lane); }

struct JobRef {
  engine::Key root = 0;
  engine::Key job = 0;
  engine::Key token = 0;
  bool exclusive = false;
  int crashes = 0;

  Id id() const { return engine::Ref{root, job}.id(); }

  static constexpr std::string_view columns = "root, id, execution, is_exclusive, crashes";
  static JobRef read(Row& row) { return {row.integer(), row.integer(), row.integer(), row.flag(), row.small()}; }
};

/// No lease or reservation ends more than this after its length from now, unless the clock has been set back.
inline constexpr Duration clock_slack = std::chrono::seconds(2);

class Queue {
 public:
  explicit Queue(Database& database) : database_(database) {}

  /// Each lane with a ready or scheduled job, and the time from which one can run.
  std::map<std::string, Time> lanes();
  /// Up to `limit` ready jobs and as many scheduled ones that are due, oldest first.
  std::vector<JobRef> due(const std::string& lane, Time now, std::size_t limit);
  /// As `due`. Where nodes are remote, each of which would pay a round trip to learn that a job is taken, it passes
  /// over the jobs that any has reserved in the last moment, and reserves these. A reservation is only a hint.
  std::vector<JobRef> reserve(const std::string& lane, Time now, std::size_t limit);
  /// The first due time after `now`.
  std::optional<Time> next_due(const std::string& lane, Time now);

  /// The jobs whose external worker's lock has run out, and when the next lock does.
  std::vector<JobRef> expired_locks(Time now, std::size_t limit);
  std::optional<Time> next_lock_end();
  std::vector<JobRef> locked_by(const std::string& worker);

  struct Tally {
    std::map<JobState, std::int64_t> counts;
    std::int64_t scheduled_and_due = 0;
    /// The first due time of the ready and scheduled ones.
    Time earliest = Time::max();
  };
  /// It reads only the scheduled jobs that are due, and the first of each lane.
  Tally tally(Time now);

 private:
  /// `tail` follows WHERE.
  std::vector<JobRef> select(std::string_view tail, Connection::Params params);

  Database& database_;
};

}  // namespace sluice::persistence
