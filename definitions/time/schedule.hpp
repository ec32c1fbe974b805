// When timers fall due and when failed jobs are tried again. Bad text is an InvalidArgument that quotes it.
#pragma once

#include <cstdint>
#include <optional>
#include <sluice/time.hpp>
#include <string>
#include <string_view>

namespace sluice::definitions {

// `zone` is an IANA name, or empty for the machine's zone. Dates without an offset, cron fields and the calendar parts
// of a duration are read in it.

void check_zone(std::string_view zone);

/// The due time of a timeDate or timeDuration: a date, or a duration from `now`.
Time due_time(std::string_view text, Time now, std::string_view zone);

/// One firing of a timeCycle.
struct Firing {
  Time due;
  /// Counted from 1.
  std::int64_t number = 1;
};

/// The first firing of a timeCycle (an ISO 8601 repetition or Quartz cron) that is set at `armed`, if it has one.
std::optional<Firing> first_firing(std::string_view cycle, Time armed, std::string_view zone);

/// The firing after `last` that is later than `now`. Firings missed in between are passed over, the rest stay on the
/// cycle's grid, and only firings that happen count towards `Rn`.
std::optional<Firing> next_firing(std::string_view cycle, Time armed, Firing last, Time now, std::string_view zone);

/// A failedJobRetryTimeCycle: `R5/PT1M` (five attempts in all), or Camunda's list of waits, `PT1M,PT10M,PT1H`.
struct RetryCycle {
  /// In all, the first included. An endless cycle has INT_MAX.
  int attempts = 1;
  /// When the attempt after failure number `failures` is due.
  Time next;
};
RetryCycle retry_cycle(std::string_view text, int failures, Time now);

}  // namespace sluice::definitions
