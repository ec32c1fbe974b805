// The tally counts tokens by kind, so that no view or list has to count rows.
#pragma once

#include <compare>
#include <string_view>

#include "engine/state/token.hpp"

namespace sluice::persistence {

/// The numbers are stored, and the view `recount` and queries/shelves.cpp have them too.
namespace trait {
/// Holds one more than the JobState of the token's job, or zero if it has none.
constexpr int job = 7;
constexpr int job_has_failed = 8;
constexpr int job_is_external = 16;
constexpr int subscribes = 32;
/// It belongs to no instance.
constexpr int standing = 64;
/// Its instance was called by another.
constexpr int called = 128;
/// Only on an instance's own token.
constexpr int suspended = 256;

constexpr int of(JobState state) { return static_cast<int>(state) + 1; }
}  // namespace trait

/// One kind of token. An instance's own has no activity, and counts as awaiting `ended` once it is history.
struct Kind {
  static constexpr std::string_view ended = "ended";

  engine::Key definition = 0;
  std::string_view activity;
  std::string_view awaits;
  int traits = 0;

  bool is_instance() const { return activity.empty(); }
  bool is_running_instance() const { return is_instance() && awaits != ended; }
  /// A token that stands at an activity of an instance.
  bool is_active() const { return !is_instance() && !has(trait::standing) && awaits != "standby"; }
  bool is_waiting() const { return is_active() && awaits != "children"; }
  bool is_dead() const { return (traits & trait::job) == trait::of(JobState::dead); }
  bool is_retrying() const { return has(trait::job_has_failed) && !is_dead(); }
  bool has(int trait) const { return (traits & trait) != 0; }

  auto operator<=>(const Kind&) const = default;
};

/// The state that a job's row shows.
inline JobState listed_state(const engine::Job& job) { return job.is_parked ? JobState::suspended : job.state; }

}  // namespace sluice::persistence
